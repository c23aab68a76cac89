//! A seeded random number generator whose values are the same on every platform. It is written here because a
//! crate's sequence may change between versions, and committed hashes depend on this one.

use truecast::{Quat, Transform, Vec3};

/// SplitMix64 (Steele, Lea and Flood, 2014).
pub(crate) struct Rng(u64);

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix_bits(self.0)
    }

    /// An integer from 0 to `count - 1`.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// An integer from `-reach` to `reach`, as a float.
    pub(crate) fn integer(&mut self, reach: usize) -> f64 {
        self.below(2 * reach + 1) as f64 - reach as f64
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// A point in the cube from `-reach` to `reach`.
    pub(crate) fn point(&mut self, reach: f64) -> Vec3 {
        [(); 3].map(|()| self.between(-reach, reach)).into()
    }

    /// A point with integer coordinates from `-reach` to `reach`.
    pub(crate) fn lattice_point(&mut self, reach: usize) -> Vec3 {
        [(); 3].map(|()| self.integer(reach)).into()
    }

    /// A [lattice point](Self::lattice_point) other than zero.
    pub(crate) fn lattice_direction(&mut self, reach: usize) -> Vec3 {
        std::iter::repeat_with(|| self.lattice_point(reach)).find(|&step| step != Vec3::ZERO).unwrap()
    }

    pub(crate) fn rotation(&mut self) -> Quat {
        let [x, y, z, w] = [(); 4].map(|()| self.between(-1.0, 1.0));
        Quat::from_xyzw(x, y, z, w).unwrap()
    }

    /// A general affine transform: rotated, scaled unevenly, sheared, possibly mirrored, and translated by up
    /// to `reach`.
    pub(crate) fn transform(&mut self, reach: f64) -> Transform {
        let scale = [(); 3].map(|()| self.between(0.4, 1.6) * self.pick(&[1.0, 1.0, -1.0]));
        Transform::from_parts(self.point(reach), self.rotation(), scale)
            * Transform::from_rotation(self.rotation())
    }

    /// A transform that maps lattice points without rounding, as does its inverse. It permutes and mirrors
    /// the axes, scales them by powers of two, and translates by integers.
    pub(crate) fn lattice_transform(&mut self) -> Transform {
        let mut axes = [Vec3::X, Vec3::Y, Vec3::Z];
        self.shuffle(&mut axes);
        let columns = axes.map(|axis| axis * self.pick(&[1.0, 1.0, -1.0, 2.0, -0.5]));
        Transform::from_columns(columns, self.lattice_point(1))
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// The output function of SplitMix64: a bijection in which every input bit affects every output bit.
fn mix_bits(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
