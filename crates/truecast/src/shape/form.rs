//! The shapes that objects can have.

use std::mem::discriminant;
use std::sync::Arc;

use super::round::Round;
use super::{Encounter, Line, Mesh, Panel, Vertices, height_field, hull, slab};
use crate::Error;
use crate::accel::{Blas, Primitive, Surface};
use crate::math::{Bounds, Vec2, Vec3, check_size};

/// A primitive or a mesh, in its own space. Clones share a mesh's data, so many objects can use one.
#[derive(Clone, Debug)]
pub struct Shape(Form);

#[derive(Clone, Debug)]
enum Form {
    /// A box, a rectangle or a plane.
    Slab(Bounds),
    /// A sphere, a capsule or a cylinder, and the height that it was given.
    Round(Round, Option<f64>),
    Mesh(Mesh, Source),
    /// A flat panel, which is a rectangle to queries. A curved one is a mesh.
    Panel(Arc<Panel>),
}

/// What a mesh was made from.
#[derive(Clone, Debug)]
enum Source {
    Triangles,
    /// The mesh's vertices.
    Hull(Arc<[Vec3]>),
    Panel(Arc<Panel>),
    HeightField {
        columns: usize,
        size: Vec2,
    },
}

/// What a [`Shape`] is made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the arguments of the `Shape` function of its name")]
pub enum Geometry<'a> {
    #[non_exhaustive]
    Sphere {
        radius: f64,
    },
    Plane,
    #[non_exhaustive]
    Rectangle {
        size: Vec2,
    },
    #[non_exhaustive]
    Cuboid {
        size: Vec3,
    },
    #[non_exhaustive]
    Capsule {
        radius: f64,
        height: f64,
    },
    #[non_exhaustive]
    Cylinder {
        radius: f64,
        height: f64,
    },
    Mesh(&'a Mesh),
    /// A closed mesh that faces outward, whose vertices are the hull's corners.
    Hull(&'a Mesh),
    /// The heights are the `y` of the mesh's vertices, in order.
    HeightField {
        mesh: &'a Mesh,
        columns: usize,
        size: Vec2,
    },
}

impl Shape {
    /// A sphere about the origin.
    pub fn sphere(radius: f64) -> Result<Self, Error> {
        let radius = check_size("the sphere's radius", radius)?;
        Ok(Self(Form::Round(Round { radius, half: 0.0, flat_ends: false }, None)))
    }

    /// The endless plane `y = 0`, facing +Y. All below it is its inside.
    pub fn plane() -> Self {
        let far = f64::INFINITY;
        Self(Form::Slab(Bounds { min: Vec3::splat(-far), max: Vec3::new(far, 0.0, far) }))
    }

    /// A rectangle of this width and height, centred in the XY plane and facing +Z.
    pub fn rectangle(size: impl Into<Vec2>) -> Result<Self, Error> {
        let Vec2 { x: width, y: height } = size.into();
        let size = Vec3::new(
            check_size("the rectangle's width", width)?,
            check_size("the rectangle's height", height)?,
            0.0,
        );
        Ok(Self(Form::Slab(Bounds::around(Vec3::ZERO, size * 0.5))))
    }

    /// A mesh of one triangle. Its front is the side from which the corners run anticlockwise.
    pub fn triangle(a: impl Into<Vec3>, b: impl Into<Vec3>, c: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Mesh::new([a.into(), b.into(), c.into()].map(Vec3::to_array).to_vec(), vec![[0, 1, 2]])?.into())
    }

    /// A box about the origin, with the given full length along each axis.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, Error> {
        let size = size.into();
        for length in size.to_array() {
            check_size("each side of the box", length)?;
        }
        Ok(Self(Form::Slab(Bounds::around(Vec3::ZERO, size * 0.5))))
    }

    /// A capsule about the origin, along Y. `height` is from tip to tip, so it is at least twice the radius.
    pub fn capsule(radius: f64, height: f64) -> Result<Self, Error> {
        let what = "the capsule's height";
        let (radius, height) = (check_size("the capsule's radius", radius)?, check_size(what, height)?);
        if height < 2.0 * radius {
            return Err(Error::Invalid {
                what,
                rule: "at least twice its radius, as it includes both ends",
                value: height,
            });
        }
        Ok(Self(Form::Round(Round { radius, half: height / 2.0 - radius, flat_ends: false }, Some(height))))
    }

    /// A cylinder about the origin, along Y.
    pub fn cylinder(radius: f64, height: f64) -> Result<Self, Error> {
        let (radius, height) =
            (check_size("the cylinder's radius", radius)?, check_size("the cylinder's height", height)?);
        Ok(Self(Form::Round(Round { radius, half: height / 2.0, flat_ends: true }, Some(height))))
    }

    /// The smallest convex solid around `points`, found exactly.
    ///
    /// Points may be repeated, or lie within a face, an edge or the solid: only the corners are kept. Points
    /// that all lie in one plane are refused.
    pub fn hull(points: impl Into<Vertices>) -> Result<Self, Error> {
        let mesh = hull::of(points.into())?;
        let corners = (0..mesh.vertex_count()).map(|vertex| mesh.vertex(vertex)).collect();
        Ok(Self(Form::Mesh(mesh, Source::Hull(corners))))
    }

    /// A surface over a grid centred in the XZ plane, facing +Y. `size` is its full length along X and Z.
    ///
    /// `heights` holds rows of `columns` values each. A row runs from -X to +X, and the first is at -Z. Cell
    /// `n`, in the same order, is triangles `2 n` and `2 n + 1`, split from its +X -Z corner to its -X +Z one.
    /// It is open, so it has no inside.
    pub fn height_field(
        heights: impl IntoIterator<Item = impl Into<f64>>,
        columns: usize,
        size: impl Into<Vec2>,
    ) -> Result<Self, Error> {
        let (heights, size): (Vec<_>, _) = (heights.into_iter().map(Into::into).collect(), size.into());
        let mesh = height_field::mesh(&heights, columns, size)?;
        Ok(Self(Form::Mesh(mesh, Source::HeightField { columns, size })))
    }

    /// What the shape is made of. A [panel](Self::as_panel) is a rectangle, or a mesh if it is curved.
    pub fn geometry(&self) -> Geometry<'_> {
        match self.0 {
            Form::Slab(bounds) if !bounds.min.is_finite() => Geometry::Plane,
            Form::Slab(bounds) => match bounds.size() {
                Vec3 { x, y, z: 0.0 } => Geometry::Rectangle { size: Vec2::new(x, y) },
                size => Geometry::Cuboid { size },
            },
            Form::Round(Round { radius, .. }, None) => Geometry::Sphere { radius },
            Form::Round(Round { radius, flat_ends: false, .. }, Some(height)) => {
                Geometry::Capsule { radius, height }
            }
            Form::Round(Round { radius, flat_ends: true, .. }, Some(height)) => {
                Geometry::Cylinder { radius, height }
            }
            Form::Panel(ref panel) => Geometry::Rectangle { size: panel.size() },
            Form::Mesh(ref mesh, Source::Triangles | Source::Panel(_)) => Geometry::Mesh(mesh),
            Form::Mesh(ref mesh, Source::Hull(_)) => Geometry::Hull(mesh),
            Form::Mesh(ref mesh, Source::HeightField { columns, size }) => {
                Geometry::HeightField { mesh, columns, size }
            }
        }
    }

    /// The box around the shape in its own space. A plane's is endless, and an empty mesh's is empty.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        match &self.0 {
            Form::Slab(bounds) => *bounds,
            Form::Panel(panel) => panel.flat_bounds(),
            Form::Round(round, _) => round.bounds(),
            Form::Mesh(mesh, _) => mesh.bounds(),
        }
    }

    /// The triangles of a mesh, a hull or a height field.
    #[inline(always)]
    pub fn as_mesh(&self) -> Option<&Mesh> {
        if let Form::Mesh(mesh, _) = &self.0 { Some(mesh) } else { None }
    }

    /// The panel that it was made from, if any.
    pub fn as_panel(&self) -> Option<&Panel> {
        if let Form::Panel(panel) | Form::Mesh(_, Source::Panel(panel)) = &self.0 {
            Some(panel)
        } else {
            None
        }
    }

    /// A hull, a height field or a curved panel becomes a plain mesh, as its vertices may now go anywhere.
    pub(crate) fn as_mesh_mut(&mut self) -> Option<&mut Mesh> {
        let Form::Mesh(mesh, source) = &mut self.0 else { return None };
        *source = Source::Triangles;
        Some(mesh)
    }

    /// A hull's corners, numbered as its mesh's vertices are.
    #[inline]
    pub(crate) fn hull_points(&self) -> Option<&[Vec3]> {
        if let Form::Mesh(_, Source::Hull(points)) = &self.0 { Some(points) } else { None }
    }

    /// Whether they are the same primitive, or share a mesh.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        // Every field is named, so that a new one cannot be forgotten.
        match (&self.0, &other.0) {
            (Form::Slab(own), Form::Slab(other)) => own == other,
            (Form::Round(Round { radius, half: _, flat_ends }, height), Form::Round(other, other_height)) => {
                (*radius, *flat_ends, height) == (other.radius, other.flat_ends, other_height)
            }
            (Form::Mesh(own, source), Form::Mesh(other, other_source)) => {
                own.identity() == other.identity() && discriminant(source) == discriminant(other_source)
            }
            (Form::Panel(own), Form::Panel(other)) => Arc::ptr_eq(own, other) || own == other,
            (Form::Slab(_) | Form::Round(..) | Form::Mesh(..) | Form::Panel(_), _) => false,
        }
    }

    /// Whether the surface has an inside.
    pub(crate) fn is_solid(&self) -> bool {
        match &self.0 {
            Form::Slab(bounds) => bounds.min.z != bounds.max.z,
            Form::Round(..) => true,
            Form::Panel(_) => false,
            Form::Mesh(mesh, _) => mesh.has_no_boundary(),
        }
    }

    /// The shape as ray traversal takes it. A mesh builds its BVH now, if it has none.
    pub(crate) fn surface(&self) -> Surface {
        let is_one_sided = self.is_one_sided();
        Surface::Primitive(match self.0 {
            Form::Mesh(ref mesh, _) => {
                return Surface::Blas(Blas { bvh: mesh.bvh().clone(), members: None, is_one_sided });
            }
            Form::Round(Round { radius, half, flat_ends: true }, _) => Primitive::Cylinder { radius, half },
            Form::Round(Round { radius, half, flat_ends: false }, _) => Primitive::Capsule { radius, half },
            Form::Slab(bounds) if !bounds.min.is_finite() => Primitive::Plane,
            Form::Slab(_) | Form::Panel(_) => match self.bounds().max {
                Vec3 { x, y, z: 0.0 } => Primitive::Rectangle { half: [x, y], is_one_sided },
                half => Primitive::Cuboid(half),
            },
        })
    }

    /// Where a whole line, which has no anchor, meets a primitive. A mesh gives nothing.
    #[inline(always)]
    pub(crate) fn primitive_encounters<'a>(
        &self,
        line: Line<'a>,
    ) -> impl Iterator<Item = Encounter<'a>> + use<'a> {
        let [first, second] = match &self.0 {
            Form::Slab(_) | Form::Panel(_) => slab::meet(&line, self.bounds()),
            Form::Round(round, _) => round.meet(&line),
            Form::Mesh(..) => [None, None],
        };
        let points = self.witness_points(None);
        first.into_iter().chain(second).map(move |meeting| Encounter {
            meeting,
            line,
            points,
            triangle: None,
        })
    }

    /// The points that the loci of meetings with this shape, or one of its triangles, refer to.
    pub(crate) fn witness_points(&self, triangle: Option<u32>) -> [Vec3; 3] {
        match (&self.0, triangle) {
            (Form::Slab(_) | Form::Panel(_), _) => slab::witness_points(self.bounds()),
            (Form::Mesh(mesh, _), Some(triangle)) => mesh.corners(triangle as usize),
            _ => [Vec3::ZERO; 3],
        }
    }

    /// The point of a primitive's surface nearest to `point`, which is close to it.
    pub(crate) fn snap(&self, point: Vec3) -> Vec3 {
        match &self.0 {
            Form::Slab(_) | Form::Panel(_) => slab::snap(self.bounds(), point),
            Form::Round(round, _) => round.snap(point),
            Form::Mesh(..) => point,
        }
    }
}

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self(Form::Mesh(mesh, Source::Triangles))
    }
}

impl From<Panel> for Shape {
    fn from(panel: Panel) -> Self {
        Self(match panel.mesh() {
            Some(mesh) => Form::Mesh(mesh, Source::Panel(panel.into())),
            None => Form::Panel(panel.into()),
        })
    }
}
