//! Tests of the public interface.

mod drawings;
mod models;
mod npy_tables;
mod output;
mod showing;
mod text_tables;
