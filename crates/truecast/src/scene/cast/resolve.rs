//! Turns a tile's held triangles into hits together, so that the `f64` test runs in vectors.

use super::Hit;
use super::batch::Batch;
use super::grove::Grove;
use crate::accel::{TILE, Tile, vectorized};
use crate::math::Vec3;
use crate::shape::triangle::Plain;
use crate::shape::{ShapeHit, confine, without_minus_zero};

type Row = [f64; TILE];

/// A coordinate to a row, a ray to a column.
#[repr(C, align(64))]
pub(super) struct Resolver {
    corners: [[Row; 3]; 3],
    /// NaN where plain `f64` was not enough.
    distance: Row,
    point: [Row; 3],
    normal: [Row; 3],
    barycentrics: [Row; 2],
    front: [bool; TILE],
}

#[inline(always)]
fn column([x, y, z]: &[Row; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

#[inline(always)]
fn set_column([x, y, z]: &mut [Row; 3], lane: usize, value: Vec3) {
    (x[lane], y[lane], z[lane]) = (value.x, value.y, value.z);
}

impl Resolver {
    pub(super) const NEW: Self = Self {
        corners: [[[0.0; TILE]; 3]; 3],
        distance: [0.0; TILE],
        point: [[0.0; TILE]; 3],
        normal: [[0.0; TILE]; 3],
        barycentrics: [[0.0; TILE]; 2],
        front: [false; TILE],
    };

    /// Answers the rays of a tile that is in the world's space, and returns a bit for each that it could not.
    pub(super) fn resolve(
        &mut self,
        batch: &Batch<'_>,
        grove: &Grove<'_>,
        tile: &Tile,
        answers: &mut [Option<Hit>],
    ) -> u64 {
        if !grove.is_untransformed() {
            return u64::MAX;
        }
        vectorized(
            #[inline(always)]
            || self.resolve_untransformed(batch, grove, tile, answers),
        )
    }

    #[inline(always)]
    fn resolve_untransformed(
        &mut self,
        batch: &Batch<'_>,
        grove: &Grove<'_>,
        tile: &Tile,
        answers: &mut [Option<Hit>],
    ) -> u64 {
        let (simple, mut owners) = (batch.filter.simple, [None; TILE]);
        let mut any = false;
        for (lane, &held) in tile.held.iter().enumerate().filter(|(_, held)| held.is_some()) {
            owners[lane] = grove.owner_of(batch.scene, held);
            if let Some((record, triangle)) = owners[lane] {
                for (rows, corner) in
                    self.corners.iter_mut().zip(grove.corners(held, record, triangle, simple))
                {
                    set_column(rows, lane, corner);
                }
                any = true;
            }
        }
        if any {
            self.test(tile);
        }
        let mut unanswered = 0;
        for (lane, (answer, owner)) in answers.iter_mut().zip(owners).enumerate() {
            *answer = owner.map(|(record, triangle)| {
                unanswered |= u64::from(self.distance[lane].is_nan()) << lane;
                let hit = ShapeHit {
                    distance: self.distance[lane],
                    point: column(&self.point, lane),
                    normal: column(&self.normal, lane),
                    front: self.front[lane],
                    triangle: Some(triangle),
                    barycentrics: [self.barycentrics[0][lane], self.barycentrics[1][lane]],
                };
                Hit::new(hit, record, simple)
            });
        }
        unanswered
    }

    /// The steps of `Encounter::report` for a hit that is well within range. Unused lanes compute on stale data.
    #[inline(always)]
    fn test(&mut self, tile: &Tile) {
        for lane in 0..TILE {
            let (origin, direction) = (column(&tile.origin, lane), column(&tile.direction, lane));
            let corners = [
                column(&self.corners[0], lane),
                column(&self.corners[1], lane),
                column(&self.corners[2], lane),
            ];
            let plain = Plain::new(origin, direction, 0.0, corners);
            self.distance[lane] = if plain.is_hit { plain.t * direction.length() } else { f64::NAN };
            set_column(
                &mut self.point,
                lane,
                without_minus_zero(confine(origin + direction * plain.t, corners)),
            );
            set_column(&mut self.normal, lane, without_minus_zero(plain.normal));
            [self.barycentrics[0][lane], self.barycentrics[1][lane]] = plain.barycentrics;
            self.front[lane] = plain.is_front;
        }
    }
}
