//! Exact, fast spatial queries.
