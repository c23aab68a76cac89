//! Has a module for the README and each page of `docs`, so that `cargo test` runs their Rust examples.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
