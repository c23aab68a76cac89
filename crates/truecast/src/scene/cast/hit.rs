//! What a ray hit.

use crate::Error;
use crate::accel::PARAMETER_ERROR;
use crate::math::{ROUNDING, Ray, SpawnContact, Vec2, Vec3, is_supported};
use crate::scene::record::Record;
use crate::scene::{Candidate, ObjectId, Scene};
use crate::shape::{Mesh, PanelHit, ShapeHit};

/// A bound on the error of a triangle's unit normal, which may be that of its parameter in each component.
const NORMAL_ERROR: f64 = 16.0 * PARAMETER_ERROR;

/// Where a ray hits an object.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// From the ray's origin, in world units.
    pub distance: f64,
    /// The point hit, in the world.
    pub point: Vec3,
    /// The surface's outward normal there, of unit length, whichever side was hit.
    pub normal: Vec3,
    /// The weights of the triangle's second and third corners; zero on other shapes.
    pub barycentrics: [f64; 2],
    /// The object.
    pub object: ObjectId,
    /// The triangle's number within the object, on a mesh.
    pub triangle: Option<u32>,
    /// Whether the ray came from the side that the normal points to. Edge-on counts as front.
    pub front: bool,
    /// The ray began inside the object, under [`Filter::solid`](crate::Filter::solid). Then `point` is the
    /// ray's start, and `normal` is against the ray.
    pub started_inside: bool,
    pub(crate) stamp: u32,
}

/// Hits are equal if all that they say is, however their objects came to be where they are.
impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        let said = |hit: &Self| (hit.distance, hit.normal, hit.front, hit.started_inside, hit.candidate());
        said(self) == said(other)
    }
}

/// The least that says where a ray hits: under a third of a [`Hit`], with the same bits in these fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CompactHit {
    /// From the ray's origin, in world units.
    pub distance: f64,
    /// The object.
    pub object: ObjectId,
    /// The triangle's number within the object, on a mesh.
    pub triangle: Option<u32>,
}

impl From<Hit> for CompactHit {
    #[inline(always)]
    fn from(Hit { distance, object, triangle, .. }: Hit) -> Self {
        Self { distance, object, triangle }
    }
}

/// Everything in a [`Hit`], as public fields.
///
/// A hit also remembers which shape and pose its object had, so a program cannot write one down field by field. Use this
/// record to keep hits in your own arrays or to pass them through another language, and convert it back to
/// [spawn](Hit::spawn) a ray or to look up a [UV](Scene::uv). The fields mean what those of a `Hit` do.
///
/// ```
/// use truecast::{Filter, Hit, HitRecord, Object, Ray, Scene, Shape};
///
/// let mut scene = Scene::new();
/// scene.add(Object::new("ball", Shape::sphere(1.0)?))?;
/// let ray = Ray::new([0.0, 0.0, -5.0], [0.0, 0.0, 1.0])?;
/// let stored = HitRecord::from(scene.cast(&ray, &Filter::new()).expect("the ball is straight ahead"));
///
/// let onward = Hit::from(stored).spawn([0.0, 0.0, 1.0])?;
/// assert_eq!(scene.cast(&onward, &Filter::new()).map(|hit| hit.distance), Some(2.0));
/// # Ok::<(), truecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields of `Hit` describe them")]
pub struct HitRecord {
    pub distance: f64,
    pub point: Vec3,
    pub normal: Vec3,
    pub barycentrics: [f64; 2],
    pub object: ObjectId,
    pub triangle: Option<u32>,
    pub front: bool,
    pub started_inside: bool,
    /// Identifies the shape and the pose that the object had. It means something only to the scene that was hit, and
    /// should be handed back unchanged.
    pub stamp: u32,
}

impl From<Hit> for HitRecord {
    #[inline]
    fn from(hit: Hit) -> Self {
        let Hit { distance, point, normal, barycentrics, object, triangle, front, started_inside, stamp } =
            hit;
        Self { distance, point, normal, barycentrics, object, triangle, front, started_inside, stamp }
    }
}

impl From<HitRecord> for Hit {
    #[inline]
    fn from(record: HitRecord) -> Self {
        let HitRecord {
            distance,
            point,
            normal,
            barycentrics,
            object,
            triangle,
            front,
            started_inside,
            stamp,
        } = record;
        Self { distance, point, normal, barycentrics, object, triangle, front, started_inside, stamp }
    }
}

impl Hit {
    #[inline(always)]
    pub(super) fn new(hit: ShapeHit, record: &Record, simple: bool) -> Self {
        let (object, stamp) = (record.id, record.stamp(simple));
        let ShapeHit { distance, point, normal, front, triangle, barycentrics } = hit;
        Self { distance, point, normal, barycentrics, object, triangle, front, started_inside: false, stamp }
    }

    /// A ray that leaves this hit, for a bounce, a shadow or going straight on.
    ///
    /// It needs no offset. It never hits the contact that it left, but may hit the same object further on. No
    /// layer is too thin for it among meshes with the same transform; of other objects it skips only what is
    /// within the rounding of `point`. Cast it in the scene that the hit came from.
    ///
    /// A ray that bounces exactly in a corner leaves only the face that was hit, so the next wall can stop it.
    pub fn spawn(&self, direction: impl Into<Vec3>) -> Result<Ray, Error> {
        let ray = Ray::new(self.point, direction)?;
        if self.started_inside {
            return Ok(ray);
        }
        let rise = ray.direction().dot(self.normal);
        let part = self.triangle.unwrap_or(match (rise < 0.0, self.front) {
            (false, _) => SpawnContact::OUTWARD,
            (true, true) => SpawnContact::INWARD,
            (true, false) => SpawnContact::BACK_INSIDE,
        });
        // Beyond the normal's error, so that going straight on after an edge-on hit is never a bounce.
        let is_bounce = (if self.front { rise } else { -rise }) > NORMAL_ERROR * ray.direction().max_abs();
        let barycentrics = if is_bounce { off_the_edges(self.barycentrics) } else { self.barycentrics };
        Ok(ray.with_spawn_contact(SpawnContact {
            object: self.object.to_bits(),
            stamp: self.stamp,
            part,
            barycentrics,
        }))
    }

    /// The hit as a predicate sees it.
    pub fn candidate(&self) -> Candidate {
        Candidate {
            object: self.object,
            triangle: self.triangle,
            barycentrics: self.barycentrics,
            point: self.point,
        }
    }
}

/// Moves a point of an edge or a corner into its triangle, by the least that survives rounding.
#[inline]
fn off_the_edges([u, v]: [f64; 2]) -> [f64; 2] {
    const STEP: f64 = 8.0 * ROUNDING;
    let is_inside = u > 0.0 && v > 0.0 && u + v < 1.0;
    if is_inside { [u, v] } else { [u, v].map(|weight| weight * (1.0 - 3.0 * STEP) + STEP) }
}

impl Scene {
    /// The texture coordinates at a hit, if it is on a panel or its mesh has any.
    pub fn uv(&self, hit: &Hit) -> Option<Vec2> {
        let on_mesh = || self.mesh_of(hit)?.1.uv_at(hit.triangle?, hit.barycentrics);
        self.panel_hit(hit).map(|place| place.uv).or_else(on_mesh)
    }

    /// The local point, UV, pixel and widget of a hit, if it is on a panel.
    pub fn panel_hit(&self, hit: &Hit) -> Option<PanelHit> {
        let record = self.record(hit.object)?;
        let panel = record.shape(hit.stamp & 1 == 1).as_panel()?;
        Some(panel.locate(hit.point, record.pose.local_point(hit.point)))
    }

    /// The same for a point on a panel, as a sweep or a [nearest point](Self::nearest) gives: a fingertip's, say.
    pub fn panel_hit_at(&self, object: ObjectId, point: impl Into<Vec3>) -> Option<PanelHit> {
        let point = point.into();
        let record = self.record(object).filter(|it| !it.pose.is_collapsed() && is_supported(point))?;
        Some(record.object.shape().as_panel()?.locate(point, record.pose.local_point(point)))
    }

    /// The mesh's own normals interpolated at a hit, in the world and of unit length, if it has any there.
    pub fn smooth_normal(&self, hit: &Hit) -> Option<Vec3> {
        let (record, mesh) = self.mesh_of(hit)?;
        let normal = record.pose.world_normal(mesh.normal_at(hit.triangle?, hit.barycentrics)?);
        normal.is_finite().then_some(normal)
    }

    fn mesh_of(&self, hit: &Hit) -> Option<(&Record, &Mesh)> {
        let record = self.record(hit.object)?;
        Some((record, record.shape(hit.stamp & 1 == 1).as_mesh()?))
    }
}
