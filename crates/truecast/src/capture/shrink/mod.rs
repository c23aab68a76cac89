//! Cutting a scene down to what one query's finding depends on.
//!
//! Nothing here knows why a finding holds. Each smaller scene is explained anew, and kept if it says the same.

mod reduce;
mod sketch;
mod source;

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;
use reduce::reduce;
use sketch::{Cut, Part, Sketch};

use super::{Answer, Capture, Entry, Question, Rules, Step};
use crate::Error;
use crate::explain::{Explanation, Query, Reason, Remedy};
use crate::math::{Departure, Vec3};
use crate::scene::record::Record;
use crate::scene::{Candidate, Cull, Edit, Filter, ObjectId, Scene};

/// A small scene and a query in it, from [`Scene::shrink`].
pub struct Shrunk {
    scene: Scene,
    entry: Arc<Entry>,
    keeps: Box<dyn Fn(&Candidate) -> bool + Send + Sync>,
    explanation: Explanation,
}

impl Shrunk {
    /// The objects and triangles that matter, numbered anew. A name that was empty or repeated has a suffix.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The query. A spawned ray has become a plain one that starts a little way along, if that finds the same.
    pub fn query(&self) -> Query<'_> {
        self.entry.question.query()
    }

    /// What matters of the filter. A predicate repeats the verdicts of the real one.
    pub fn filter(&self) -> Filter<'_> {
        self.entry.rules.filter(&*self.keeps)
    }

    /// The explanation in this scene, with the object of its first finding expected.
    pub fn explanation(&self) -> &Explanation {
        &self.explanation
    }

    /// A capture of the one query. Unlike a scene file or a test, it can hold any.
    pub fn to_capture(&self) -> Capture {
        let objects = (0..self.scene.slot_count()).filter_map(|slot| self.scene.snapshot(slot));
        let edits = objects.map(|snapshot| Edit::Put(Arc::new(snapshot))).collect();
        Capture { first: 0, steps: vec![Step { edits, entry: self.entry.clone() }] }
    }

    /// A Rust test that builds the scene and asserts the finding. `None` if the ray is still a spawned one.
    pub fn to_rust_test(&self) -> Option<String> {
        (!self.query().is_spawned()).then(|| source::test(self))
    }
}

impl fmt::Debug for Shrunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shrunk").field("explanation", &self.explanation).finish_non_exhaustive()
    }
}

impl Scene {
    /// Keeps only the objects, triangles and filter settings that a query's explanation depends on.
    ///
    /// The arguments are those of [`explain`](Self::explain). The result has the same hit, and the same reasons
    /// and lengths for the first object spoken of. A finding that needs a closed mesh keeps all of it.
    pub fn shrink<'a>(
        &self,
        query: impl Into<Query<'a>>,
        filter: &Filter<'_>,
        expected: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Shrunk, Error> {
        let query = query.into();
        let subject = self.explain(query, filter, expected)?.findings.first().map(|main| main.object);
        let explanation = self.explain(query, filter, subject)?;
        let places = explanation.findings.iter().flat_map(|it| [it.on_object, it.on_query, it.on_other]);
        let places: Vec<_> = places.flatten().chain([query.origin()]).collect();

        let mut case = Case { query, filter: *filter, subject, facts: facts(&explanation, subject, |id| id) };
        let records = reduce(self.by_relevance(&explanation, &places), |records| case.holds(&parts(records)));
        let mut parts = parts(&records);
        case.drop_settings(&mut parts);
        case.cut_meshes(&mut parts, &places)?;
        case.unspawn(&parts);
        case.finish(&parts)
    }

    /// Every object: those that the explanation names, then the rest by how near they are to its places.
    fn by_relevance(&self, explanation: &Explanation, places: &[Vec3]) -> Vec<&Record> {
        let mut named = HashSet::new();
        for finding in &explanation.findings {
            named.extend(finding.other.into_iter().chain([finding.object]));
            if let Some(Remedy::Ignore(blockers)) = &finding.remedy {
                named.extend(blockers.iter().copied());
            }
        }
        let distance = |record: &Record| match record.world_bounds() {
            _ if named.contains(&record.id) => f64::NEG_INFINITY,
            Some(bounds) => places.iter().map(|&it| bounds.distance_to(it)).fold(f64::INFINITY, f64::min),
            None => 0.0,
        };
        let mut ranked: Vec<_> = self.records().map(|record| (distance(record), record)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, record)| record).collect()
    }
}

fn parts<'a>(records: &[&'a Record]) -> Vec<Part<'a>> {
    let mut parts: Vec<_> = records.iter().copied().map(Part::whole).collect();
    parts.sort_by_key(|part| part.record.id);
    parts
}

/// What must stay true of a finding, in the ids of the whole scene.
#[derive(Clone, Copy, PartialEq)]
struct Fact {
    object: ObjectId,
    other: Option<ObjectId>,
    reason: Reason,
    remedy: Option<std::mem::Discriminant<Remedy>>,
    by: Option<f64>,
}

fn facts(
    explanation: &Explanation,
    subject: Option<ObjectId>,
    old: impl Fn(ObjectId) -> ObjectId,
) -> Vec<Fact> {
    let facts = explanation.findings.iter().map(|it| Fact {
        object: old(it.object),
        other: it.other.map(&old),
        reason: it.reason,
        remedy: it.remedy.as_ref().map(std::mem::discriminant),
        by: it.by,
    });
    facts.filter(|fact| Some(fact.object) == subject || fact.reason == Reason::Hit).collect()
}

struct Case<'a> {
    query: Query<'a>,
    filter: Filter<'a>,
    subject: Option<ObjectId>,
    facts: Vec<Fact>,
}

impl<'a> Case<'a> {
    fn facts_in(&self, parts: &[Part<'_>]) -> Option<Vec<Fact>> {
        let sketch = Sketch::new(parts).ok()?;
        let (query, subject) = (sketch.query(self.query, self.filter.simple), sketch.new_id(self.subject?)?);
        let explanation =
            sketch.with_filter(&self.filter, |it| sketch.scene.explain(query, it, Some(subject)));
        Some(facts(&explanation.ok()?, self.subject, |id| sketch.old_id(id)))
    }

    fn holds(&self, parts: &[Part<'_>]) -> bool {
        self.facts_in(parts).unwrap_or_default() == self.facts
    }

    fn drop_settings(&mut self, parts: &mut [Part<'_>]) {
        let in_filter: [fn(&mut Filter<'a>); 7] = [
            |filter| filter.predicate = None,
            |filter| filter.ignored = &[],
            |filter| filter.layers = None,
            |filter| filter.channel = None,
            |filter| filter.cull = Cull::None,
            |filter| filter.simple = false,
            |filter| filter.solid = false,
        ];
        for drop in in_filter {
            let before = self.filter;
            drop(&mut self.filter);
            if !self.holds(parts) {
                self.filter = before;
            }
        }
        let in_part: [fn(&mut Part<'_>); 3] = [
            |part| part.has_simple_shape = false,
            |part| part.has_previous = false,
            |part| part.has_drawn = false,
        ];
        for (place, drop) in (0..parts.len()).flat_map(|place| in_part.map(|drop| (place, drop))) {
            let before = parts[place].clone();
            drop(&mut parts[place]);
            if !self.holds(parts) {
                parts[place] = before;
            }
        }
    }

    fn cut_meshes(&self, parts: &mut [Part<'_>], places: &[Vec3]) -> Result<(), Error> {
        for (place, form) in (0..parts.len()).flat_map(|place| [(place, 0), (place, 1)]) {
            let object = &parts[place].record.object;
            let shapes =
                [Some(object.shape()), object.simple_shape().filter(|_| parts[place].has_simple_shape)];
            // Some strips of a curved panel would have no pixels.
            let shape = shapes[form].filter(|shape| shape.as_panel().is_none());
            let Some(mesh) = shape.and_then(|shape| shape.as_mesh()) else { continue };
            // A hit on another pose of the object is near the same triangles as its point on the object.
            let kept = reduce(mesh.triangles_near(object.transform(), places, usize::MAX), |triangles| {
                parts[place].cuts[form] = Cut::new(mesh, triangles).ok();
                self.holds(parts)
            });
            parts[place].cuts[form] =
                (kept.len() < mesh.triangles().len()).then(|| Cut::new(mesh, &kept)).transpose()?;
        }
        Ok(())
    }

    /// Only a capture can hold a spawned ray. A plain one starts from a rounded point, so its lengths need
    /// agree only as `f32`, and its range starts where rounding no longer reaches in `f32` either.
    fn unspawn(&mut self, parts: &[Part<'_>]) {
        let Query::Ray(ray) = self.query else { return };
        if ray.departure().is_none() {
            return;
        }
        let coarse = |facts: &[Fact]| -> Vec<_> {
            facts.iter().map(|fact| Fact { by: fact.by.map(|by| f64::from(by as f32)), ..*fact }).collect()
        };
        let size = self.facts.iter().filter_map(|fact| fact.by).fold(ray.origin().max_abs(), f64::max);
        let (min, max) = ray.range();
        for start in [min, min.max(size * f64::from(f32::EPSILON))] {
            let Ok(plain) = ray.leaving(Departure::default()).with_range(start, max) else { continue };
            self.query = Query::Ray(plain);
            if self.facts_in(parts).is_some_and(|facts| coarse(&facts) == coarse(&self.facts)) {
                return;
            }
        }
        self.query = Query::Ray(ray);
    }

    fn finish(&self, parts: &[Part<'_>]) -> Result<Shrunk, Error> {
        let sketch = Sketch::new(parts)?;
        let query = sketch.query(self.query, self.filter.simple);
        let (scene, subject) = (&sketch.scene, self.subject.and_then(|id| sketch.new_id(id)));
        let ask = |it: &Filter<'_>| (Answer::of(scene, &query, it, false), scene.explain(query, it, subject));
        let (rules, (answer, explanation)) = sketch.with_filter(&self.filter, |it| Rules::watch(it, ask));
        let entry = Arc::new(Entry { question: Question::of(&query), rules, answer });
        let shared = entry.clone();
        let keeps = Box::new(move |candidate: &Candidate| shared.rules.keeps(candidate));
        Ok(Shrunk { scene: sketch.scene, entry, keeps, explanation: explanation? })
    }
}
