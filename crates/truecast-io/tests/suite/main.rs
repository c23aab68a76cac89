//! Tests of the public interface.

mod drawings;
mod gizmo_output;
#[cfg(feature = "images")]
mod images;
mod models;
mod mutants;
mod npy_tables;
mod output;
mod point_clouds;
mod table_columns;
mod text_tables;

/// How many mutants to try of each sample. Set `TRUECAST_MUTATIONS` for a longer run.
fn mutation_rounds(quick: usize) -> usize {
    std::env::var("TRUECAST_MUTATIONS").map_or(quick, |rounds| rounds.parse().unwrap())
}
