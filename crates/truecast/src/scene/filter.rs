//! What a query may hit.

use std::fmt;

use super::record::Record;
use super::{Channel, ObjectId, Response};
use crate::accel::ObjectFilter;
use crate::math::Vec3;

/// Which faces a query passes through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// Both faces are hit.
    #[default]
    None,
    /// Only front faces are hit: ways in.
    Back,
    /// Only back faces are hit: ways out.
    Front,
}

/// A hit that a [predicate](Filter::predicate) is asked about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The object.
    pub object: ObjectId,
    /// The triangle's number, on a mesh.
    pub triangle: Option<u32>,
    /// The weights of the triangle's second and third corners; zero on other shapes.
    pub barycentrics: [f64; 2],
    /// The point on the object, in the world.
    pub point: Vec3,
}

/// What a query may hit. The default lets it hit every face of every enabled object.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub(crate) cull: Cull,
    pub(crate) layers: Option<u32>,
    pub(crate) ignored: &'a [ObjectId],
    pub(crate) predicate: Option<&'a (dyn Fn(&Candidate) -> bool + Sync)>,
    /// Only objects with this response to this channel, which is `Block` or `Overlap`.
    pub(crate) channel: Option<(Channel, Response)>,
    pub(crate) simple: bool,
    pub(crate) solid: bool,
    /// Rays hit the backs of one-sided panels too. Only explanations ask for that.
    pub(crate) two_sided: bool,
}

/// What a [`Filter`] has been told. Each field is the argument of the method of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the methods describe them")]
pub struct FilterSettings<'a> {
    pub cull: Cull,
    pub layers: Option<u32>,
    pub ignore: &'a [ObjectId],
    pub channel: Option<Channel>,
    pub simple: bool,
    pub solid: bool,
    pub has_predicate: bool,
}

impl<'a> Filter<'a> {
    /// The filter that lets everything through.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes through front or back faces.
    pub fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Hits only objects on at least one of these layers.
    pub fn layers(self, mask: u32) -> Self {
        Self { layers: Some(mask), ..self }
    }

    /// Passes through these objects.
    pub fn ignore(self, objects: &'a [ObjectId]) -> Self {
        Self { ignored: objects, ..self }
    }

    /// Keeps only the hits for which `keep` is true.
    ///
    /// It is asked about real hits only, but in no set order and perhaps twice, so it should be pure.
    pub fn predicate(self, keep: &'a (dyn Fn(&Candidate) -> bool + Sync)) -> Self {
        Self { predicate: Some(keep), ..self }
    }

    /// Hits only objects that block this channel.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel: Some((channel, Response::Block)), ..self }
    }

    /// Uses each object's simple shape, where it has one.
    pub fn simple(self, simple: bool) -> Self {
        Self { simple, ..self }
    }

    /// Makes a ray that starts inside a shape hit it at once, rather than on its way out.
    ///
    /// Rectangles, and meshes that are open or inside out, have no inside.
    pub fn solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// What it has been told.
    pub fn settings(&self) -> FilterSettings<'a> {
        let Self { cull, layers, ignored: ignore, predicate, channel, simple, solid, two_sided: _ } = *self;
        let (channel, has_predicate) = (channel.map(|channel| channel.0), predicate.is_some());
        FilterSettings { cull, layers, ignore, channel, simple, solid, has_predicate }
    }

    /// The filter that meets every face, even of a one-sided panel.
    pub(crate) fn open() -> Self {
        Self { two_sided: true, ..Self::new() }
    }

    /// Its rules for whole objects.
    #[inline(always)]
    pub(super) fn objects(&self) -> ObjectFilter<'a> {
        let bit = |(channel, response): (Channel, _)| {
            1 << (channel.number() + 32 * u32::from(response == Response::Overlap))
        };
        ObjectFilter::new(self.layers, self.channel.map_or(0, bit), self.ignored)
    }

    #[inline(always)]
    pub(crate) fn admits(&self, record: &Record) -> bool {
        record.object.enabled && self.objects().admits(&record.label())
    }

    #[inline(always)]
    pub(crate) fn admits_face(&self, front: bool) -> bool {
        self.cull != if front { Cull::Front } else { Cull::Back }
    }

    /// Whether it may reject a hit on an object that it admits.
    #[inline(always)]
    pub(crate) fn picks_hits(&self) -> bool {
        (self.cull != Cull::None) | self.predicate.is_some()
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter")
            .field("cull", &self.cull)
            .field("layers", &self.layers)
            .field("ignored", &self.ignored)
            .field("predicate", &self.predicate.map(|_| ..))
            .field("channel", &self.channel.map(|channel| channel.0))
            .field("simple", &self.simple)
            .field("solid", &self.solid)
            .finish()
    }
}
