//! A part of a scene, and the query as it would be asked there.

use hashbrown::{HashMap, HashSet};

use crate::Error;
use crate::explain::Query;
use crate::math::Departure;
use crate::scene::record::Record;
use crate::scene::{Candidate, Filter, Object, ObjectId, Scene};
use crate::shape::{Mesh, Shape};

/// What is kept of an object.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub(super) record: &'a Record,
    /// Of the detailed and the simple shape.
    pub(super) cuts: [Option<Cut>; 2],
    pub(super) has_simple_shape: bool,
    pub(super) has_previous: bool,
    pub(super) has_drawn: bool,
}

/// Some of a mesh's triangles, in their old order so that ties go as they did.
#[derive(Clone)]
pub(super) struct Cut {
    triangles: Vec<u32>,
    shape: Shape,
}

impl Cut {
    pub(super) fn new(mesh: &Mesh, triangles: &[u32]) -> Result<Self, Error> {
        let mut triangles = triangles.to_vec();
        triangles.sort_unstable();
        let (mut numbers, mut vertices) = (HashMap::new(), Vec::new());
        let mut renumber = |vertex: u32| {
            *numbers.entry(vertex).or_insert_with(|| {
                vertices.push(mesh.vertex(vertex as usize));
                vertices.len() as u32 - 1
            })
        };
        let corners = triangles.iter().map(|&it| mesh.triangles()[it as usize].map(&mut renumber)).collect();
        Ok(Self { shape: Mesh::new(vertices, corners)?.into(), triangles })
    }
}

impl<'a> Part<'a> {
    pub(super) fn whole(record: &'a Record) -> Self {
        Self { record, cuts: [None, None], has_simple_shape: true, has_previous: true, has_drawn: true }
    }

    fn object(&self, name: String) -> Object {
        let old = &self.record.object;
        let shape = |cut: &Option<Cut>, whole: &Shape| cut.as_ref().map_or(whole, |cut| &cut.shape).clone();
        let mut object = old.clone().with_shape(shape(&self.cuts[0], old.shape()));
        let simple = old.simple_shape().filter(|_| self.has_simple_shape);
        object.name = name.into();
        object.simple_shape = simple.map(|simple| Box::new(shape(&self.cuts[1], simple)));
        object.previous_transform.take_if(|_| !self.has_previous);
        object.drawn_transform.take_if(|_| !self.has_drawn);
        object
    }

    /// The cut of the shape that a query sees.
    fn cut(&self, simple: bool) -> Option<&Cut> {
        let is_simple = simple && self.has_simple_shape && self.record.object.simple_shape().is_some();
        self.cuts[usize::from(is_simple)].as_ref()
    }
}

/// A scene of parts, whose objects have names of their own and are in the slots of their parts' places.
pub(super) struct Sketch<'a> {
    pub(super) scene: Scene,
    parts: &'a [Part<'a>],
    ids: Vec<ObjectId>,
}

impl<'a> Sketch<'a> {
    /// `parts` are in the order of their ids.
    pub(super) fn new(parts: &'a [Part<'a>]) -> Result<Self, Error> {
        let (mut scene, mut names) = (Scene::new(), HashSet::new());
        let add = |(place, part): (usize, &Part<'_>)| {
            let mut name = part.record.object.name().to_owned();
            while name.is_empty() || !names.insert(name.clone()) {
                name = format!("{name}#{place}");
            }
            scene.add(part.object(name))
        };
        let ids = parts.iter().enumerate().map(add).collect::<Result<_, _>>()?;
        Ok(Self { scene, parts, ids })
    }

    pub(super) fn new_id(&self, old: ObjectId) -> Option<ObjectId> {
        self.parts.binary_search_by_key(&old, |part| part.record.id).ok().map(|place| self.ids[place])
    }

    pub(super) fn old_id(&self, new: ObjectId) -> ObjectId {
        self.parts[new.slot()].record.id
    }

    /// A spawned ray leaves the same contact, if that is still there.
    pub(super) fn query<'q>(&self, query: Query<'q>, simple: bool) -> Query<'q> {
        let Query::Ray(ray) = query else { return query };
        let Some(&departure) = ray.departure() else { return query };
        let renumbered = || {
            let id = self.new_id(ObjectId::from_bits(departure.object)?)?;
            let part =
                Some(&self.parts[id.slot()]).filter(|it| it.record.stamp(simple) == departure.stamp)?;
            let number = match part.cut(simple) {
                Some(cut) => cut.triangles.binary_search(&departure.part).ok()? as u32,
                None => departure.part,
            };
            let stamp = self.scene.record(id)?.stamp(simple);
            Some(Departure { object: id.to_bits(), stamp, part: number, ..departure })
        };
        // No object of a new scene has this stamp, so the ray leaves one that has gone.
        Query::Ray(ray.leaving(renumbered().unwrap_or(Departure { stamp: u32::MAX, ..departure })))
    }

    /// Runs `ask` with the filter for this scene. The predicate still sees the old objects and triangles.
    pub(super) fn with_filter<T>(&self, filter: &Filter<'_>, ask: impl FnOnce(&Filter<'_>) -> T) -> T {
        let ignored: Vec<_> = filter.ignored.iter().filter_map(|&id| self.new_id(id)).collect();
        let keeps = |candidate: &Candidate| {
            let part = &self.parts[candidate.object.slot()];
            // An explanation also asks about the shape that the query does not see.
            let old =
                |new: u32| part.cut(filter.simple).and_then(|cut| cut.triangles.get(new as usize).copied());
            let triangle = candidate.triangle.map(|new| old(new).unwrap_or(new));
            filter
                .predicate
                .is_none_or(|keep| keep(&Candidate { object: part.record.id, triangle, ..*candidate }))
        };
        let filter = filter.ignore(&ignored);
        ask(&if filter.predicate.is_some() { filter.predicate(&keeps) } else { filter })
    }
}
