//! The `truecast` command line.

fn main() {}
