//! SIMD lane permutation and compaction (left-packing), which traversal uses to order and filter a node's
//! children. Each uses a native instruction where the CPU has one, and a portable fallback elsewhere.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

/// Lane `i` of the result is lane `lanes[i] % 8` of `values`.
#[inline(always)]
pub(super) fn permute<S: Simd>(values: u32x8<S>, lanes: u32x8<S>) -> u32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn across_halves(avx2: Avx2, values: [u32; 8], lanes: [u32; 8]) -> [u32; 8] {
                let (values, lanes) = (u32x8::load_array(avx2, values), u32x8::load_array(avx2, lanes));
                let permuted = std::arch::x86_64::_mm256_permutevar8x32_epi32(values.into(), lanes.into());
                u32x8::simd_from(avx2, permuted).to_array()
            }
        );
        return u32x8::load_array(values.simd, across_halves(avx2, values.to_array(), lanes.to_array()));
    }
    if !has_byte_shuffle(values.simd) {
        // Without a byte shuffle instruction, `swizzle_dyn` would be emulated one byte at a time.
        let (array, lanes) = (values.to_array(), lanes.to_array());
        return u32x8::from_fn(
            values.simd,
            #[inline(always)]
            |lane| array[lanes[lane] as usize % 8],
        );
    }
    // Each lane's index becomes the indices of its four bytes.
    let bytes = (lanes & 7) * 0x0404_0404 + 0x0302_0100;
    values.swizzle_dyn(bytes.to_bytes())
}

/// Whether the instruction set can shuffle bytes by indices in a register.
#[inline(always)]
fn has_byte_shuffle<S: Simd>(_simd: S) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return _simd.level().as_sse4_2().is_some();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return cfg!(any(target_feature = "neon", target_feature = "simd128"));
}

/// Whether the instruction set compacts lanes in one instruction, as AVX-512 does.
#[inline(always)]
pub(super) fn has_compress_instruction<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}

/// For each 8-bit mask, the indices of its set bits in ascending order, packed at four bits each.
static KEPT_LANES: [u32; 256] = {
    let mut table = [0; 256];
    let mut mask = 1usize;
    while mask < table.len() {
        table[mask] = table[mask & (mask - 1)] << 4 | mask.trailing_zeros();
        mask += 1;
    }
    table
};

/// Moves the lanes selected by `keep` to the front of both vectors, in order. The remaining lanes are
/// unspecified.
#[inline(always)]
pub(super) fn compact_lanes<S: Simd>(
    children: u32x8<S>,
    entries: f32x8<S>,
    keep: mask32x8<S>,
) -> (u32x8<S>, f32x8<S>) {
    let simd = children.simd;
    if has_compress_instruction(simd) {
        return (children.compress(keep), entries.compress(keep));
    }
    let lanes = u32x8::splat(simd, KEPT_LANES[keep.to_bitmask() as usize % 256])
        >> u32x8::load_array(simd, [0, 4, 8, 12, 16, 20, 24, 28]);
    (permute(children, lanes), f32x8::from_bits(permute(entries.to_bits(), lanes)))
}

/// The greater of two absolute values, which AVX-512 finds in one instruction.
#[inline(always)]
pub(super) fn greater_magnitude<S: Simd, V: SimdFloat<S, Element = f32>>(a: V, b: V) -> V {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.token().level().as_avx512() {
        use std::arch::x86_64::{_mm256_range_ps, _mm512_range_ps};

        use fearless_simd::f32x16;
        const GREATER_MAGNITUDE_WITHOUT_SIGN: i32 = 0b1011;
        fearless_simd::kernel!(
            #[inline(always)]
            fn of_8(avx512: Avx512, a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
                let (a, b) = (f32x8::load_array(avx512, a).into(), f32x8::load_array(avx512, b).into());
                f32x8::simd_from(avx512, _mm256_range_ps::<GREATER_MAGNITUDE_WITHOUT_SIGN>(a, b)).to_array()
            }
        );
        fearless_simd::kernel!(
            #[inline(always)]
            fn of_16(avx512: Avx512, a: [f32; 16], b: [f32; 16]) -> [f32; 16] {
                let (a, b) = (f32x16::load_array(avx512, a).into(), f32x16::load_array(avx512, b).into());
                f32x16::simd_from(avx512, _mm512_range_ps::<GREATER_MAGNITUDE_WITHOUT_SIGN>(a, b)).to_array()
            }
        );
        if let (Ok(x), Ok(y)) = (a.as_slice().try_into(), b.as_slice().try_into()) {
            return V::from_slice(a.token(), &of_8(avx512, x, y));
        } else if let (Ok(x), Ok(y)) = (a.as_slice().try_into(), b.as_slice().try_into()) {
            return V::from_slice(a.token(), &of_16(avx512, x, y));
        }
    }
    a.abs().max(b.abs())
}
