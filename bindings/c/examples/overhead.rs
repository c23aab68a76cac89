//! Measures what the C API adds to a raycast: `cargo run --release -p truecast-c --example overhead -- MODEL`.
//!
//! Both sides start from an origin and a direction, and validate them. The C side is called through a function
//! pointer, so that it is not inlined.

use std::ffi::CString;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Instant;

use truecast::{Filter, Ray, Summary, Vec3};
use truecast_c::files::tc_scene_load;
use truecast_c::ray::{tc_cast, tc_ray};
use truecast_c::status::tc_status;

const SIDE: usize = 64;
const REPEATS: usize = 10;

/// Returns the nanoseconds that each thread takes for one ray.
fn time(threads: usize, cast: impl Fn(usize) + Sync) -> f64 {
    let start = Instant::now();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| (0..REPEATS).for_each(|_| (0..SIDE * SIDE).for_each(&cast)));
        }
    });
    start.elapsed().as_secs_f64() * 1e9 / (REPEATS * SIDE * SIDE) as f64
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a model")?;
    let (scene, name, mut handle) = (truecast_io::load(&path)?, CString::new(path)?, MaybeUninit::new(0));
    // SAFETY: the name ends in NUL, and the handle has a value.
    let (_, handle) =
        unsafe { (tc_scene_load(name.as_ptr(), std::ptr::null(), Some(&mut handle)), handle.assume_init()) };
    let origin = Summary::of(&scene).bounds.center();
    let across = |step: usize| (step as f64 + 0.5) / SIDE as f64 - 0.5;
    let aims: Vec<_> =
        (0..SIDE * SIDE).map(|n| Vec3::new(across(n % SIDE), across(n / SIDE), -0.5)).collect();
    let rays =
        aims.iter().map(|&aim| Ray::new(origin, aim).map(tc_ray::from)).collect::<Result<Vec<_>, _>>()?;

    let in_rust = |n: usize| {
        black_box(Ray::new(origin, aims[n]).map(|ray| scene.cast(&ray, &Filter::new())).ok());
    };
    let in_c = |n: usize| {
        let status = black_box(tc_cast as extern "C" fn(_, _, _, _) -> _)(
            handle,
            Some(&rays[n]),
            None,
            Some(&mut MaybeUninit::uninit()),
        );
        assert!(matches!(status, tc_status::TcOk));
    };
    for threads in [1, std::thread::available_parallelism()?.get()] {
        let rounds = (0..25).map(|_| (time(threads, in_rust), time(threads, in_c)));
        let (rust, c) =
            rounds.fold((f64::MAX, f64::MAX), |best, round| (round.0.min(best.0), round.1.min(best.1)));
        println!("{threads} threads: Rust {rust:.0} ns, C {c:.0} ns, ratio {:.2}", c / rust);
    }
    Ok(())
}
