//! The cases of the `cliffs` suite. Each function builds either the awkward case or its tidy counterpart, and returns
//! the measurement of it. `README.md` lists the pairs.

mod edits;
mod queries;
mod scenes;

use harness::{Cliff, Measurement, cpu_seconds};

pub fn all() -> Vec<Cliff> {
    let cliff = |name, prepare| Cliff { name, prepare };
    vec![
        cliff("stray-vertex", queries::stray_vertex),
        cliff("far-point", queries::far_point),
        cliff("many-add-all", queries::many_add_all),
        cliff("socket", queries::socket),
        cliff("lattice", queries::lattice),
        cliff("in-plane", queries::in_plane),
        cliff("large-box", queries::large_box),
        cliff("frustum", queries::frustum),
        cliff("explain-tube", queries::explain_tube),
        cliff("find", edits::find),
        cliff("moving-objects", edits::moving_objects),
        cliff("snapshot", edits::snapshot),
        cliff("worst-edit", edits::worst_edit),
    ]
}

/// Measures the mean time of `work` for each of the `inputs`.
fn mean_time<I: 'static, T>(inputs: Vec<I>, work: impl Fn(&I) -> T + 'static) -> Measurement {
    Box::new(move || {
        let run_all = || inputs.iter().for_each(|input| _ = std::hint::black_box(work(input)));
        cpu_seconds(run_all) / inputs.len() as f64
    })
}
