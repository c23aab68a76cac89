//! Procedural scenes and meshes, so that the benchmark can run without any files.

use std::collections::HashMap;
use std::f32::consts::TAU;

use anyhow::{Result, bail};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::model::{MeshData, Model};
use crate::random::random_direction;

pub const PREFIX: &str = "generated:";
pub const DEFAULTS: [&str; 3] = ["generated:room", "generated:scan", "generated:large"];

pub fn model(name: &str) -> Result<Model> {
    Model::new(match name {
        "room" => hall(6, 10),
        "scan" => vec![rock(Vec3::ZERO, 1.0, 91, 7)],
        "large" => hall(12, 30),
        "huge" => hall(16, 57),
        _ => bail!("the generated scenes are room, scan, large and huge"),
    })
}

/// A closed hall with `side` by `side` tables, each with a rock on it. The walls, slats and legs have huge
/// and thin triangles, and the rocks have tiny ones.
fn hall(side: u32, detail: i32) -> Vec<MeshData> {
    let mut random = Rng::with_seed(1);
    let width = 2.0 * side as f32 + 2.0;
    let mut walls = block(vec3(0.0, 0.0, 0.0), vec3(width, 4.0, width));
    walls.indices.iter_mut().for_each(|corners| corners.reverse());
    let mut pieces = vec![walls];
    for cell in 0..side * side {
        let mut place = |index: u32| 2.0 * index as f32 + 1.6 + 0.8 * random.f32();
        let foot = vec3(place(cell % side), 0.0, place(cell / side));
        let (height, radius) = (0.5 + 0.7 * random.f32(), 0.25 + 0.25 * random.f32());
        pieces.push(table(foot, height));
        pieces.push(rock(foot + Vec3::Y * (height + radius), radius, detail, cell.into()));
    }
    for beam in 0..2 * side {
        let x = 0.5 + beam as f32;
        pieces.push(rod(vec3(x, 3.8, 0.0), vec3(x, 3.8, width), 0.04));
    }
    pieces
}

pub fn table(foot: Vec3, height: f32) -> MeshData {
    let mut table = MeshData::default();
    for slat in 0..8 {
        let corner = foot + vec3(0.15 * slat as f32 - 0.6, height - 0.03, -0.6);
        table.append(&block(corner, corner + vec3(0.12, 0.03, 1.2)));
    }
    for (x, z) in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)] {
        table.append(&rod(foot + 1.2 * vec3(x, 0.0, z), foot + vec3(x, height - 0.03, z), 0.03));
    }
    table
}

pub fn block(min: Vec3, max: Vec3) -> MeshData {
    cube_surface(1, |at| Vec3::select(at.cmpgt(Vec3::ZERO), max, min))
}

/// A tree about 1 high: a trunk, and a crown of 1,500 separate triangles.
pub fn tree() -> MeshData {
    let random = &mut Rng::with_seed(5);
    let mut tree = rod(Vec3::ZERO, 0.6 * Vec3::Y, 0.04);
    for _ in 0..1500 {
        let center = 0.7 * Vec3::Y + random_direction(random) * 0.3 * random.f32().cbrt();
        let vertices = (0..3).map(|_| (center + 0.04 * random_direction(random)).to_array()).collect();
        tree.append(&MeshData { vertices, indices: vec![[0, 1, 2]] });
    }
    tree
}

/// The side length of the [`terrain`].
pub const TERRAIN_SIDE: f32 = 200.0;

pub fn terrain_height(x: f32, z: f32) -> f32 {
    3.0 * (0.05 * x).sin() * (0.04 * z).cos() + 0.6 * (0.23 * x + 0.17 * z).sin()
}

/// Rolling hills of 80,000 triangles, centred on the origin.
pub fn terrain() -> MeshData {
    const CELLS: u32 = 200;
    let mut terrain = MeshData::default();
    for vertex in 0..(CELLS + 1) * (CELLS + 1) {
        let (column, row) = (vertex % (CELLS + 1), vertex / (CELLS + 1));
        let [x, z] = [column, row].map(|step| (step as f32 / CELLS as f32 - 0.5) * TERRAIN_SIDE);
        terrain.vertices.push([x, terrain_height(x, z), z]);
        if column < CELLS && row < CELLS {
            let next_row = vertex + CELLS + 1;
            terrain.indices.extend([[vertex, next_row, vertex + 1], [vertex + 1, next_row, next_row + 1]]);
        }
    }
    terrain
}

/// An open tube.
fn rod(from: Vec3, to: Vec3, radius: f32) -> MeshData {
    const SIDES: u32 = 32;
    let (u, v) = (to - from).normalize().any_orthonormal_pair();
    let mut rod = MeshData::default();
    for side in 0..SIDES {
        let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
        rod.vertices.extend([from, to].map(|end| (end + radius * (cos * u + sin * v)).to_array()));
        let (here, next) = (2 * side, 2 * ((side + 1) % SIDES));
        rod.indices.extend([[here, next, next + 1], [here, next + 1, here + 1]]);
    }
    rod
}

/// A closed, lumpy ball of `12 * detail * detail` triangles.
pub fn rock(center: Vec3, radius: f32, detail: i32, seed: u64) -> MeshData {
    let mut random = Rng::with_seed(seed);
    let waves = [3.0, 4.0, 7.0, 9.0, 15.0, 25.0, 45.0].map(|rate| (rate, random_direction(&mut random)));
    cube_surface(detail, |at| {
        let outward = at.normalize();
        let lumps: f32 =
            waves.iter().map(|&(rate, axis)| (rate * outward.dot(axis)).sin() * 0.4 / rate).sum();
        center + outward * radius * (1.0 + lumps)
    })
}

/// The surface of a cube around the origin, with `cells` by `cells` squares on each face. `place` maps each
/// vertex to its final position.
fn cube_surface(cells: i32, place: impl Fn(Vec3) -> Vec3) -> MeshData {
    let mut piece = MeshData::default();
    let mut ids = HashMap::new();
    for (axis, level) in [(0, 0), (0, cells), (1, 0), (1, cells), (2, 0), (2, cells)] {
        for (u, v) in (0..cells * cells).map(|square| (square % cells, square / cells)) {
            let mut square = [(u, v), (u + 1, v), (u + 1, v + 1), (u, v + 1)].map(|(u, v)| {
                let mut lattice = [level, u, v];
                lattice.rotate_right(axis);
                *ids.entry(lattice).or_insert_with(|| {
                    piece.vertices.push(place(lattice.map(|x| (2 * x - cells) as f32).into()).into());
                    piece.vertices.len() as u32 - 1
                })
            });
            if level == 0 {
                square.reverse();
            }
            let [a, b, c, d] = square;
            piece.indices.extend([[a, b, c], [a, c, d]]);
        }
    }
    piece
}
