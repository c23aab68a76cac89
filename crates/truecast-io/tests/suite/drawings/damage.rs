//! A damaged drawing is refused, or is read, repaired and read again. It never panics.

use std::path::Path;

use fastrand::Rng;
use truecast_io::drawing::{Drawing, Wiring};

use super::{ascii, binary, open, tags};
use crate::mutants::{damaged, read_mutants};

fn sample() -> String {
    let blocks = "0 BLOCK 2 B 10 1 0 ARC 8 W 10 1 40 2 50 10 51 200 230 -1 \
                  0 LWPOLYLINE 8 D 10 0 20 0 40 1 42 1 10 4 20 1 0 ENDBLK";
    let entities = "0 INSERT 2 B 10 1 41 1 50 30 70 2 44 9 0 ELLIPSE 8 O 11 3 40 0.5 41 1 42 2 \
                    0 LINE 5 A 8 W 10 -9 20 1 30 2 11 9 21 2 0 CIRCLE 8 D 10 -5 20 1 40 1 \
                    0 SPLINE 8 O 71 2 40 0 40 0 40 0 40 1 40 1 40 1 10 2 20 0 10 3 20 0.1 10 4 20 0 \
                    0 POLYLINE 8 W 70 1 0 VERTEX 10 -5 40 1 42 0.3 0 VERTEX 10 -5 20 5 0 VERTEX 10 -8 0 SEQEND \
                    0 HATCH 8 D 91 2 92 2 10 6 20 0 42 1 10 7 20 3 92 1 72 3 10 4 11 2 40 0.5 50 9 51 99 73 0 75 0 \
                    0 MLINE 8 D 71 1 11 2 13 1 74 2 41 1 41 0 11 2 21 4 13 1 74 2 41 1 41 0 0 SOLID 8 D 11 1 22 3";
    tags("AC1015", blocks, entities)
}

/// The sample with a few tags changed, repeated or left out.
fn with_odd_tags(random: &mut Rng) -> Vec<u8> {
    const VALUES: [&str; 9] = ["0", "-1", "3", "360", "1e-300", "1e-12", "1e9", "1e25", "1e308"];
    let sample = sample();
    let words: Vec<_> = sample.split_whitespace().collect();
    let mut tags = words.as_chunks::<2>().0.to_vec();
    for _ in 0..random.u8(1..5) {
        let (at, other) = (random.usize(..tags.len()), tags[random.usize(..tags.len())]);
        match random.u8(..5) {
            0 => tags.insert(at, other),
            1 => drop(tags.remove(at)),
            _ => tags[at][1] = VALUES[random.usize(..VALUES.len())],
        }
    }
    ascii(&tags.concat().join(" "))
}

fn repair(path: &Path) -> truecast_io::Result<()> {
    let drawing = Drawing::load(path)?;
    let wiring = Wiring::new(&drawing, &["W"], &["D", "W"], 1e-6)?;
    let (plan, copy) = (wiring.plan(), path.with_extension("dxf"));
    assert!(drawing.length().is_finite() && plan.reroute(0.1).is_ok() && plan.break_crossings(0.1).is_ok());
    wiring.save(&plan.hop_crossings(0.1).unwrap(), &copy).unwrap();
    assert!(Drawing::load(copy).unwrap().length().is_finite());
    Ok(())
}

#[test]
fn a_file_cut_short_is_refused() {
    for bytes in [ascii(&sample()), binary(&sample(), 2)] {
        (0..bytes.len() - 16).step_by(5).for_each(|at| assert!(open(&bytes[..at]).is_err(), "{at}"));
    }
}

#[test]
fn a_mutated_dxf_never_panics() {
    read_mutants(60, with_odd_tags, repair);
    for bytes in [ascii(&sample()), binary(&sample(), 1), binary(&sample(), 2)] {
        read_mutants(60, |random| damaged(&bytes, random), repair);
    }
}

#[cfg(feature = "dwg")]
#[test]
fn a_mutated_dwg_never_panics() {
    for name in ["flat.dwg", "flat-2000.dwg"] {
        let bytes = crate::mutants::fixture(name);
        read_mutants(25, |random| damaged(&bytes, random), |path| Drawing::load(path).map(drop));
    }
}
