//! Selects the SIMD instruction set, or *level*, at run time.
//!
//! Kernels are generic over `fearless_simd::Simd` and marked `#[inline(always)]`, so that `dispatch!`
//! compiles each once for every level. Kernels that only cull may round differently on different levels.
//! Kernels that compute hits do the same `f64` operations on all of them, so the level never changes an
//! answer.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

// Emulated vectors make functions that keep LLVM's wasm back end busy for many minutes.
#[cfg(all(target_family = "wasm", not(target_feature = "simd128")))]
compile_error!("Truecast needs SIMD on wasm: build with RUSTFLAGS=\"-C target-feature=+simd128\"");

static LEVEL: LazyLock<Level> =
    LazyLock::new(|| capped(Level::new(), std::env::var("TRUECAST_SIMD").ok().as_deref()));

/// The best level that this CPU has and `TRUECAST_SIMD` allows.
#[inline]
pub(crate) fn level() -> Level {
    *LEVEL
}

/// Evaluates `$work` with `$simd` bound to a token of `$level`, in code compiled for that level.
///
/// SSE4.2 gets the baseline's code. Few CPUs stop there, and a fourth copy of every kernel would slow every build.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            fearless_simd::Level::Avx512(token) => $crate::accel::dispatch!(@on token, $simd => $work),
            fearless_simd::Level::Avx2(token) => $crate::accel::dispatch!(@on token, $simd => $work),
            level => {
                let token = level.as_sse2().expect("x86-64 includes SSE2");
                $crate::accel::dispatch!(@on token, $simd => $work)
            }
        }
    };
    (@on $token:ident, $simd:ident => $work:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $work)
    }};
}
#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// Runs plain code compiled for the best level, so that its loops can be vectorised. The compiler never
/// fuses or reorders float operations, so the results keep their bits. Mark `work` `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(level(), _simd => work())
}

/// Evaluates `$work` with `$simd` bound to a token of the best level. Use it instead of `dispatch!` for a
/// kernel with a large stack frame (see [`outline_baseline`]).
macro_rules! on_best_level {
    ($simd:ident => $work:expr) => {
        $crate::accel::dispatch!($crate::accel::level(), $simd => $crate::accel::outline_baseline($simd, #[inline(always)] || $work))
    };
}
pub(crate) use on_best_level;

/// Runs `work` inline, except on the baseline level, where it becomes a separate function. Otherwise the
/// baseline's copy would be inlined into the dispatching function, which would then set up its stack frame
/// whichever level runs.
#[inline(always)]
pub(crate) fn outline_baseline<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    let is_baseline = std::mem::discriminant(&simd.level()) == std::mem::discriminant(&Level::baseline());
    if is_baseline { outlined(simd, work) } else { work() }
}

/// Runs `work`, which is marked `#[inline(always)]`, as a function of its own that is compiled for the token's level.
#[inline(never)]
pub(super) fn outlined<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Loads one `f64`, in a way that the compiler cannot merge into a wider load.
///
/// Callers often write a ray with scalar stores. A vector load of those values cannot be forwarded from the
/// store buffer, so it would wait for all earlier work to finish, including the previous ray's.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn load_scalar(value: &f64) -> f64 {
    // SAFETY: a reference is valid for reads.
    unsafe { std::ptr::read_volatile(value) }
}

fn capped(best: Level, cap: Option<&str>) -> Level {
    match cap {
        Some("baseline") => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Some("avx2") => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    }
}

/// The instruction set that queries use: `avx512`, `avx2`, `neon`, `wasm-simd` or `baseline`.
///
/// It is the best that the CPU has. The environment variable `TRUECAST_SIMD`, set to one of these names
/// before the first use, caps it. Answers are the same at every level.
pub fn simd_level() -> &'static str {
    match level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "avx512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "neon",
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        Level::WasmSimd128(_) => "wasm-simd",
        _ => "baseline",
    }
}
