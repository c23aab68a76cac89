//! Truecast's side of the benchmark, through its public API alone. The method is in `README.md`.

mod caster;
mod swarm;

use std::io::ErrorKind::BrokenPipe;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use contest::{Answer, Pose, heap};
use harness::{Caster, Index, Model, Piece, Preset, Subject, Swarm};
use truecast::{Hit, Mesh, Vec3};

#[global_allocator]
static HEAP: heap::Counter = heap::Counter;

struct Truecast;

impl Subject for Truecast {
    fn describe(&self) -> String {
        format!(
            "Truecast with {} SIMD. A ratio above 1 means that Truecast is better.",
            truecast::simd_level()
        )
    }

    fn load(&self, path: &Path) -> Result<Model> {
        // Plain OBJ only, until `truecast-io` loads models.
        let (mut vertices, mut pieces) = (Vec::new(), vec![Piece::default()]);
        let mut local = std::collections::HashMap::new();
        for line in std::fs::read_to_string(path)?.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["v", x, y, z, ..] => vertices.push([x.parse()?, y.parse()?, z.parse()?]),
                ["o" | "g", ..] => {
                    pieces.push(Piece::default());
                    local.clear();
                }
                ["f", ref corners @ ..] => {
                    let (piece, mut face) = (pieces.last_mut().expect("there is a piece"), Vec::new());
                    for corner in corners {
                        let index: usize = corner.split('/').next().unwrap_or(corner).parse()?;
                        face.push(*local.entry(index).or_insert_with(|| {
                            piece.vertices.push(vertices[index - 1]);
                            piece.vertices.len() as u32 - 1
                        }));
                    }
                    piece.indices.extend((2..face.len()).map(|last| [face[0], face[last - 1], face[last]]));
                }
                _ => {}
            }
        }
        Model::new(pieces)
    }

    fn caster(&self, model: &Model, preset: Preset) -> Box<dyn Caster + Send> {
        Box::new(caster::Still::new(model, preset))
    }

    fn swarm(&self, model: &Model, poses: &[Pose]) -> Box<dyn Swarm> {
        Box::new(swarm::Instances::of_model(model, poses))
    }

    fn particles(&self, index: Index, radii: &[f32], poses: &[Pose]) -> Box<dyn Swarm> {
        Box::new(swarm::Instances::of_spheres(index, radii, poses))
    }
}

fn mesh(piece: &Piece) -> Mesh {
    Mesh::new(piece.vertices.clone(), piece.indices.clone()).expect("the model is valid")
}

fn narrow(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|x| x as f32)
}

/// `first_triangle` is the number, in the whole model, of the first triangle of the object that was hit.
fn answer(hit: &Hit, first_triangle: u32) -> Answer {
    Answer {
        distance: hit.distance as f32,
        triangle: first_triangle + hit.triangle.unwrap_or(0),
        barycentrics: hit.barycentrics.map(|weight| weight as f32),
        normal: narrow(hit.normal),
    }
}

fn main() -> ExitCode {
    let Err(error) = harness::run(&Truecast) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
