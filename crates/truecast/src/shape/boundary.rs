//! Whether a mesh has a boundary, found without allocating.

use super::Mesh;
use crate::math::Vec3;

/// Whether every edge is used as often in one direction as in the other, taking equal positions as one.
///
/// That is what makes winding numbers, and so "inside", well defined. Each directed edge adds a 128-bit
/// hash that its reverse takes away again. A mesh with a boundary passes with a chance of about 2^-64.
pub(super) fn is_absent(mesh: &Mesh) -> bool {
    let mut sum = 0u128;
    for triangle in 0..mesh.triangles().len() {
        let [a, b, c] = mesh.corners(triangle).map(hashes);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            sum = sum.wrapping_add(from.0 * to.1).wrapping_sub(from.1 * to.0);
        }
    }
    sum == 0
}

/// Two independent 64-bit hashes, by the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
fn hashes(position: Vec3) -> (u128, u128) {
    let mix = |state: u64, coordinate: f64| {
        let state = state.wrapping_add((coordinate + 0.0).to_bits()).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        state ^ state >> 31
    };
    let hash = |seed| position.to_array().into_iter().fold(seed, mix).into();
    (hash(1), hash(1 << 40))
}
