//! The flat sides of a piece, as other ways for a mover to lie against it.

use super::simplex::unit_normal;
use super::{Core, Pair};
use crate::math::Vec3;

/// A flat face of the target, or a rim of a sheet.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    /// Outward, and of unit length.
    pub(crate) normal: Vec3,
    /// Between the target and the mover, along `normal`.
    pub(crate) room: f64,
    pub(crate) is_rim: bool,
}

impl Pair<'_> {
    /// Visits each side of the target. Round shapes have none.
    pub(crate) fn for_each_side(&self, visit: &mut dyn FnMut(Side)) {
        let (target, [x, y, z]) = (self.target, self.target.axes);
        let mut both_ways = |normal: Vec3, is_rim: bool| {
            for normal in [normal, -normal] {
                visit(Side { normal, room: self.room_along(normal), is_rim });
            }
        };
        let mut of_sheet = |front: Vec3, edges: &[Vec3]| {
            both_ways(front, false);
            let rims = edges.iter().filter_map(|edge| edge.cross(front).try_normalize());
            rims.for_each(|rim| both_ways(rim, true));
        };
        match target.core {
            Core::Triangle(front) => of_sheet(front, &[y - x, z - y, x - z]),
            Core::Box(Some(front)) => of_sheet(front, &[x, y]),
            Core::Box(None) => (0..3).for_each(|axis| both_ways(target.side_normal(axis, x), false)),
            Core::Hull(mesh, _) => {
                let handedness = x.dot(y.cross(z)).signum();
                for triangle in 0..mesh.triangles().len() {
                    let [a, b, c] = mesh.corners(triangle).map(|corner| target.vector(corner));
                    if let Some(normal) = unit_normal([b - a, c - b, a - c]).map(|normal| normal * handedness)
                    {
                        let room = -self.mover.extent(-normal) - (target.center + a).dot(normal);
                        visit(Side { normal, room, is_rim: false });
                    }
                }
            }
            _ => {}
        }
    }
}
