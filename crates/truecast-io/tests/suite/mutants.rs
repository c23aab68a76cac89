//! Damaged copies of drawings and images.

use std::path::Path;

use fastrand::Rng;

/// Gives `read` damaged copies of a file, some of which it must accept and some refuse, naming the file.
pub(crate) fn read_mutants(
    rounds: usize,
    mutant: impl Fn(&mut Rng) -> Vec<u8>,
    read: impl Fn(&Path) -> truecast_io::Result<()>,
) {
    let rounds = crate::mutation_rounds(rounds);
    let (folder, mut random, mut accepted) = (tempfile::tempdir().unwrap(), Rng::with_seed(8), 0);
    let path = folder.path().join("mutant");
    for _ in 0..rounds {
        std::fs::write(&path, mutant(&mut random)).unwrap();
        match read(&path) {
            Ok(()) => accepted += 1,
            Err(error) => assert!(error.file().is_some(), "{error}"),
        }
    }
    assert!(
        0 < accepted && accepted < rounds,
        "{accepted} of {rounds} mutants were read, so they test little"
    );
}

/// Returns the bytes with a few changed, inserted or removed. Changes favour both ends, where formats keep
/// their sizes and offsets.
pub(crate) fn damaged(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.u8(1..4) {
        let near = random.usize(..bytes.len().min(200));
        let at = [near, bytes.len() - 1 - near, random.usize(..bytes.len())][random.usize(..3)];
        match random.u8(..8) {
            0 => bytes.insert(at, random.u8(..)),
            1 => drop(bytes.remove(at)),
            2 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 255),
            3 => bytes[at] = random.u8(..5),
            4 | 5 => bytes[at] = random.u8(..),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

/// A file that the tests of the command line also read.
#[cfg(any(feature = "images", feature = "dwg"))]
pub(crate) fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../truecast-cli/tests/fixtures").join(name))
        .unwrap()
}
