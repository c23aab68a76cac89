//! Test-case reduction: cuts a scene down to what one query's explanation depends on.
//!
//! The reduction does not know why a finding holds. It explains the query again in each smaller scene, and
//! keeps that scene if the findings are the same. It removes objects first, then filter settings and extra
//! poses, and then triangles.

mod reduce;
mod rust_test;
mod subscene;

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;
use reduce::reduce;
use subscene::{KeptObject, Submesh, Subscene};

use super::entry::{Answer, OwnedQuery, RecordedFilter, RecordedQuery};
use super::history::{Capture, CaptureStep};
use crate::Error;
use crate::explain::{Explanation, Query, Reason, Remedy};
use crate::math::{SpawnContact, Vec3};
use crate::scene::record::Record;
use crate::scene::{Candidate, Cull, Edit, Filter, ObjectId, Scene};

/// A reduced scene and a query in it, from [`Scene::shrink`].
pub struct Shrunk {
    scene: Scene,
    entry: Arc<RecordedQuery>,
    keeps: Box<dyn Fn(&Candidate) -> bool + Send + Sync>,
    explanation: Explanation,
}

impl Shrunk {
    /// The objects and triangles that matter, renumbered. A name that was empty or repeated has a suffix
    /// added.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The query. A spawned ray is replaced by a plain ray that starts a little way along it, if that gives
    /// the same findings.
    pub fn query(&self) -> Query<'_> {
        self.entry.query.query()
    }

    /// The filter settings that matter. A predicate repeats the verdicts of the real one.
    pub fn filter(&self) -> Filter<'_> {
        self.entry.filter.filter(&*self.keeps)
    }

    /// The explanation in the reduced scene, with the object of the first finding as the expected one.
    pub fn explanation(&self) -> &Explanation {
        &self.explanation
    }

    /// A capture of this one query. Unlike a scene file or a Rust test, a capture can hold any query.
    pub fn to_capture(&self) -> Capture {
        let objects = (0..self.scene.slot_count()).filter_map(|slot| self.scene.snapshot(slot));
        let edits = objects.map(|snapshot| Edit::Put(Arc::new(snapshot))).collect();
        Capture { first: 0, steps: vec![CaptureStep { edits, entry: self.entry.clone() }] }
    }

    /// The source of a Rust test that builds the scene and asserts the finding. It is `None` if the query is
    /// still a spawned ray.
    pub fn to_rust_test(&self) -> Option<String> {
        (!self.query().is_spawned()).then(|| rust_test::generate(&self.scene, &self.entry, &self.explanation))
    }
}

impl fmt::Debug for Shrunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shrunk").field("explanation", &self.explanation).finish_non_exhaustive()
    }
}

impl Scene {
    /// Reduces the scene to the objects, triangles and filter settings that a query's explanation depends on.
    ///
    /// The arguments are those of [`explain`](Self::explain). The result has the same hit, and the same
    /// reasons and lengths for the object of the first finding. If a finding needs a mesh to be closed, all
    /// of the mesh is kept.
    #[doc(alias("minimize", "reduce", "delta debugging"))]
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

        let mut reduction =
            Reduction { query, filter: *filter, subject, facts: facts(&explanation, subject, |id| id) };
        let records = reduce(self.by_relevance(&explanation, &places), |records| {
            reduction.preserves_facts(&parts(records))
        });
        let mut parts = parts(&records);
        reduction.drop_settings(&mut parts);
        reduction.reduce_meshes(&mut parts, &places)?;
        reduction.unspawn(&parts);
        reduction.finish(&parts)
    }

    /// All objects, with those that the explanation names first, and the rest by their distance from
    /// `places`.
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

fn parts<'a>(records: &[&'a Record]) -> Vec<KeptObject<'a>> {
    let mut parts: Vec<_> = records.iter().copied().map(KeptObject::whole).collect();
    parts.sort_by_key(|part| part.record.id);
    parts
}

/// The parts of a finding that the reduction must preserve. The ids are those of the original scene.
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

/// The query that is being reduced, and the facts that every smaller scene must reproduce.
struct Reduction<'a> {
    query: Query<'a>,
    filter: Filter<'a>,
    subject: Option<ObjectId>,
    facts: Vec<Fact>,
}

impl<'a> Reduction<'a> {
    fn facts_in(&self, parts: &[KeptObject<'_>]) -> Option<Vec<Fact>> {
        let subscene = Subscene::new(parts).ok()?;
        let (query, subject) =
            (subscene.query(self.query, self.filter.simple), subscene.new_id(self.subject?)?);
        let explanation =
            subscene.with_filter(&self.filter, |it| subscene.scene.explain(query, it, Some(subject)));
        Some(facts(&explanation.ok()?, self.subject, |id| subscene.old_id(id)))
    }

    fn preserves_facts(&self, parts: &[KeptObject<'_>]) -> bool {
        self.facts_in(parts).unwrap_or_default() == self.facts
    }

    fn drop_settings(&mut self, parts: &mut [KeptObject<'_>]) {
        let in_filter: [fn(&mut Filter<'a>); 7] = [
            |filter| filter.predicate = None,
            |filter| filter.objects.ignored = &[],
            |filter| filter.objects.layers = None,
            |filter| filter.objects.responses = 0,
            |filter| filter.cull = Cull::None,
            |filter| filter.simple = false,
            |filter| filter.solid = false,
        ];
        for drop in in_filter {
            let before = self.filter;
            drop(&mut self.filter);
            if !self.preserves_facts(parts) {
                self.filter = before;
            }
        }
        let in_part: [fn(&mut KeptObject<'_>); 3] = [
            |part| part.has_simple_shape = false,
            |part| part.has_previous = false,
            |part| part.has_drawn = false,
        ];
        for (place, drop) in (0..parts.len()).flat_map(|place| in_part.map(|drop| (place, drop))) {
            let before = parts[place].clone();
            drop(&mut parts[place]);
            if !self.preserves_facts(parts) {
                parts[place] = before;
            }
        }
    }

    fn reduce_meshes(&self, parts: &mut [KeptObject<'_>], places: &[Vec3]) -> Result<(), Error> {
        for (place, shape_index) in (0..parts.len()).flat_map(|place| [(place, 0), (place, 1)]) {
            let object = &parts[place].record.object;
            let shapes =
                [Some(object.shape()), object.simple_shape().filter(|_| parts[place].has_simple_shape)];
            // A curved panel is kept whole, because a subset of its triangles would be a plain mesh with no
            // pixels.
            let shape = shapes[shape_index].filter(|shape| shape.as_panel().is_none());
            let Some(mesh) = shape.and_then(|shape| shape.as_mesh()) else { continue };
            // The triangles are ordered at the object's present pose only. A hit on another pose is on the
            // same triangles as the finding's point on the object.
            let kept = reduce(mesh.triangles_near(object.transform(), places, usize::MAX), |triangles| {
                parts[place].submeshes[shape_index] = Submesh::new(mesh, triangles).ok();
                self.preserves_facts(parts)
            });
            parts[place].submeshes[shape_index] =
                (kept.len() < mesh.triangles().len()).then(|| Submesh::new(mesh, &kept)).transpose()?;
        }
        Ok(())
    }

    /// Tries to replace a spawned ray, which only a capture can store, by a plain one. The plain ray starts
    /// from a rounded point, so its lengths need only agree as `f32`. If it fails with the original range,
    /// its range is made to start beyond the rounding error of `f32`.
    fn unspawn(&mut self, parts: &[KeptObject<'_>]) {
        let Query::Ray(ray) = self.query else { return };
        if ray.spawn_contact().is_none() {
            return;
        }
        let coarse = |facts: &[Fact]| -> Vec<_> {
            facts.iter().map(|fact| Fact { by: fact.by.map(|by| f64::from(by as f32)), ..*fact }).collect()
        };
        let size = self.facts.iter().filter_map(|fact| fact.by).fold(ray.origin().max_abs(), f64::max);
        let (min, max) = ray.range();
        for start in [min, min.max(size * f64::from(f32::EPSILON))] {
            let Ok(plain) = ray.with_spawn_contact(SpawnContact::default()).with_range(start, max) else {
                continue;
            };
            self.query = Query::Ray(plain);
            if self.facts_in(parts).is_some_and(|facts| coarse(&facts) == coarse(&self.facts)) {
                return;
            }
        }
        self.query = Query::Ray(ray);
    }

    fn finish(&self, parts: &[KeptObject<'_>]) -> Result<Shrunk, Error> {
        let subscene = Subscene::new(parts)?;
        let query = subscene.query(self.query, self.filter.simple);
        let (scene, subject) = (&subscene.scene, self.subject.and_then(|id| subscene.new_id(id)));
        let run_query =
            |it: &Filter<'_>| (Answer::of(scene, &query, it, false), scene.explain(query, it, subject));
        let (recorded_filter, (answer, explanation)) =
            subscene.with_filter(&self.filter, |it| RecordedFilter::record(it, run_query));
        let entry =
            Arc::new(RecordedQuery { query: OwnedQuery::of(&query), filter: recorded_filter, answer });
        let shared = entry.clone();
        let keeps = Box::new(move |candidate: &Candidate| shared.filter.keeps(candidate));
        Ok(Shrunk { scene: subscene.scene, entry, keeps, explanation: explanation? })
    }
}
