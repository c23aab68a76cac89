//! Runs the tests that depend on the kernels again at each lower SIMD level, which a process picks only once.

use std::process::Command;

use truecast::simd_level;

/// Each level can run all that come before it.
const X86_LEVELS: [&str; 4] = ["baseline", "sse4.2", "avx2", "avx512"];

const KERNEL_TESTS: [&str; 3] = ["exactness::", "batches::", "simd_levels::the_level_asked_for"];

fn rerun_at(level: &str) {
    let rank = |name| X86_LEVELS.iter().position(|&level| level == name);
    if rank(level) >= rank(simd_level()) {
        return;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(KERNEL_TESTS).env("TRUECAST_SIMD", level).env("TRUECAST_EXPECTED_SIMD", level);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "at {level}:\n{report}{}", String::from_utf8_lossy(&output.stderr));
    for tests in KERNEL_TESTS {
        assert!(report.contains(tests), "nothing in {tests} ran at {level}:\n{report}");
    }
}

#[test]
fn the_level_asked_for_is_in_use() {
    match std::env::var("TRUECAST_EXPECTED_SIMD") {
        Ok(expected) => assert_eq!(simd_level(), expected),
        Err(_) => assert!(X86_LEVELS.iter().chain(&["neon", "wasm-simd"]).any(|&it| it == simd_level())),
    }
}

#[test]
fn baseline() {
    rerun_at("baseline");
}

#[test]
fn sse4_2() {
    rerun_at("sse4.2");
}

#[test]
fn avx2() {
    rerun_at("avx2");
}
