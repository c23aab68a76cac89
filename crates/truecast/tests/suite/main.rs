//! Tests of the public interface.

mod checks;
