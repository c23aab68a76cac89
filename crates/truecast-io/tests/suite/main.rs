//! Tests of the public interface.

mod models;
mod npy_tables;
mod output;
mod text_tables;
