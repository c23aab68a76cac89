//! What a ray hit.

use crate::Error;
use crate::math::{Departure, Ray, Vec2, Vec3};
use crate::scene::record::Record;
use crate::scene::{Candidate, ObjectId, Scene};
use crate::shape::{Mesh, ShapeHit};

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
    pub(super) stamp: u32,
}

/// Hits are equal if all that they say is, however their objects came to be where they are.
impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        let said = |hit: &Self| (hit.distance, hit.normal, hit.front, hit.started_inside, hit.candidate());
        said(self) == said(other)
    }
}

impl Hit {
    #[inline(always)]
    pub(super) fn new(hit: ShapeHit, record: &Record, simple: bool) -> Self {
        let ShapeHit { distance, point, normal, front, triangle, barycentrics } = hit;
        let (object, stamp) = (record.id, record.stamp(simple));
        Self { distance, point, normal, barycentrics, object, triangle, front, started_inside: false, stamp }
    }

    /// A ray that leaves this hit, for a bounce, a shadow or going straight on.
    ///
    /// It needs no offset. It never hits the contact that it left, and it skips nothing else: not a layer
    /// however thin, nor the same object further on. Cast it in the scene that the hit came from.
    pub fn spawn(&self, direction: impl Into<Vec3>) -> Result<Ray, Error> {
        let ray = Ray::new(self.point, direction)?;
        if self.started_inside {
            return Ok(ray);
        }
        let part = self.triangle.unwrap_or_else(|| u32::from(ray.direction().dot(self.normal) < 0.0));
        Ok(ray.leaving(Departure {
            object: self.object.to_bits(),
            stamp: self.stamp,
            part,
            barycentrics: self.barycentrics,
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

impl Scene {
    /// The texture coordinates at a hit, if its mesh has any.
    pub fn uv(&self, hit: &Hit) -> Option<Vec2> {
        self.mesh_of(hit)?.1.uv_at(hit.triangle?, hit.barycentrics)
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
