//! Tests of the public interface.

mod checks;
mod hulls;
