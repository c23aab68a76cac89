//! Tests of the public interface.

mod npy_tables;
mod output;
mod text_tables;
