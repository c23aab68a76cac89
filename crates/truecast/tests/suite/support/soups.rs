//! Generators of triangle soups. Most are full of degenerate cases, such as shared edges, coplanar faces and
//! slivers.

use truecast::{Mesh, Quality, Vec3};

use super::{Rng, rounded_to_f32};

pub(crate) type Triangle = [Vec3; 3];

pub(crate) const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Default, Quality::High];

/// A mesh with three separate vertices for each triangle. They are stored as `f32` if that is exact.
pub(crate) fn mesh(soup: &[Triangle]) -> Mesh {
    let triangles =
        (0..soup.len() as u32).map(|number| [0, 1, 2].map(|corner| 3 * number + corner)).collect();
    let vertices = vertices(soup);
    if soup.as_flattened().iter().all(|&vertex| vertex == rounded_to_f32(vertex)) {
        let vertices: Vec<_> = vertices.iter().map(|vertex| vertex.map(|value| value as f32)).collect();
        Mesh::new(vertices, triangles).unwrap()
    } else {
        Mesh::new(vertices, triangles).unwrap()
    }
}

pub(crate) fn vertices(soup: &[Triangle]) -> Vec<[f64; 3]> {
    soup.as_flattened().iter().map(|vertex| vertex.to_array()).collect()
}

pub(crate) fn mapped(soup: &[Triangle], map: impl Fn(Vec3) -> Vec3) -> Vec<Triangle> {
    soup.iter().map(|triangle| triangle.map(&map)).collect()
}

/// The boundary of a union of unit cubes, each given by its minimum corner.
pub(crate) fn cubes(cells: &[Vec3]) -> Vec<Triangle> {
    let (axes, mut soup) = ([Vec3::X, Vec3::Y, Vec3::Z], Vec::new());
    for (&cell, axis) in cells.iter().flat_map(|cell| [0, 1, 2].map(|axis| (cell, axis))) {
        let (out, u, v) = (axes[axis], axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
        for (neighbour, at, u, v) in [(cell + out, cell + out, u, v), (cell - out, cell, v, u)] {
            if !cells.contains(&neighbour) {
                soup.extend([[at, at + u, at + u + v], [at, at + u + v, at + v]]);
            }
        }
    }
    soup
}

/// The cube from -1 to 1.
pub(crate) fn cube() -> Vec<Triangle> {
    mapped(&cubes(&[Vec3::ZERO]), |corner| corner * 2.0 - Vec3::splat(1.0))
}

/// The surface `|x| + |y| + |z| = 1`, with each triangle subdivided into four, `levels` times over.
pub(crate) fn octahedron(levels: u32) -> Vec<Triangle> {
    let face = |octant: u32| {
        let axis = |bit: u32, axis: Vec3| if octant >> bit & 1 == 0 { axis } else { Vec3::ZERO - axis };
        let (x, y, z) = (axis(0, Vec3::X), axis(1, Vec3::Y), axis(2, Vec3::Z));
        if octant.count_ones().is_multiple_of(2) { [x, y, z] } else { [x, z, y] }
    };
    let quarters = |[a, b, c]: Triangle| {
        let (ab, bc, ca) = ((a + b) * 0.5, (b + c) * 0.5, (c + a) * 0.5);
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    (0..levels).fold((0..8).map(face).collect(), |soup, _| soup.into_iter().flat_map(quarters).collect())
}

/// A closed, bumpy sphere of `8 * 4^levels` triangles. Its vertices are 2 to 2.5 from the origin.
pub(crate) fn bumpy_sphere(rng: &mut Rng, levels: u32) -> Vec<Triangle> {
    let seed = rng.bits();
    mapped(&octahedron(levels), |corner| {
        let seed = corner.to_array().iter().fold(seed, |seed, value| Rng::new(seed ^ value.to_bits()).bits());
        corner * (Rng::new(seed).between(2.0, 2.5) / corner.length())
    })
}

/// Up to `tries` distinct lattice points.
pub(crate) fn cells(rng: &mut Rng, tries: usize, reach: usize) -> Vec<Vec3> {
    let mut cells = Vec::new();
    for _ in 0..tries {
        let cell = rng.lattice_point(reach);
        cells.extend((!cells.contains(&cell)).then_some(cell));
    }
    cells
}

/// The closed surface of random unit cubes, which may meet at faces, edges and corners.
pub(crate) fn voxels(rng: &mut Rng, tries: usize, reach: usize) -> Vec<Triangle> {
    cubes(&cells(rng, tries, reach))
}

/// About `count` triangles whose coordinates are small multiples of a half. They may intersect, be
/// duplicated, be flipped or have no area.
pub(crate) fn lattice(rng: &mut Rng, count: usize) -> Vec<Triangle> {
    let mut soup: Vec<Triangle> = match rng.below(4) {
        0 => voxels(rng, count / 10 + 1, 1 + count / 200),
        1 => mapped(&octahedron(1), |corner| corner * 2.0),
        2 => (0..count).map(|_| [(); 3].map(|()| rng.lattice_point(2))).collect(),
        _ => {
            let (u, v) = (rng.lattice_direction(1), rng.lattice_direction(1));
            (0..count).map(|_| [(); 3].map(|()| u * (rng.integer(3) / 2.0) + v * rng.integer(1))).collect()
        }
    };
    for _ in 0..rng.below(4) {
        let [a, b, c] = rng.pick(&soup);
        soup.push(rng.pick(&[[a, b, c], [b, c, a], [a, c, b], [a, a, a], [a, b, b], [a, (a + b) * 0.5, b]]));
    }
    rng.shuffle(&mut soup);
    soup
}

/// Needle-shaped and cap-shaped triangles that share vertices. Some are only a rounding error wide.
fn slivers(rng: &mut Rng, count: usize) -> Vec<Triangle> {
    let corners: Vec<_> = (0..8).map(|_| rng.point(2.0)).collect();
    let sliver = |_| {
        let (a, b, width) =
            (rng.pick(&corners), rng.pick(&corners), rng.pick(&[0.0, 1e-15, 1e-9, 1e-7, 1e-4]));
        [a, b, a + (b - a) * rng.pick(&[0.0, 0.3, 0.5, 1.0]) + rng.point(width)]
    };
    (0..count).map(sliver).collect()
}

/// Triangles that lie in one slanted plane, to within rounding or slightly more.
fn nearly_coplanar(rng: &mut Rng, count: usize) -> Vec<Triangle> {
    let (u, v, gap) = (rng.point(1.0), rng.point(1.0), rng.pick(&[0.0, 1e-12, 1e-7, 1e-6]));
    (0..count).map(|_| [(); 3].map(|()| u * rng.integer(2) + v * rng.integer(2) + rng.point(gap))).collect()
}

/// About `count` triangles from one of the other generators, within a few units of the origin.
pub(crate) fn any(rng: &mut Rng, count: usize) -> Vec<Triangle> {
    let soup = match rng.below(7) {
        0 | 1 => lattice(rng, count),
        2 => {
            let transform = rng.transform(1.0);
            mapped(&lattice(rng, count), |corner| transform.point(corner))
        }
        3 | 4 => bumpy_sphere(rng, (count.max(8) / 8).ilog(4)),
        5 => slivers(rng, count),
        _ => nearly_coplanar(rng, count),
    };
    if rng.one_in(2) { mapped(&soup, rounded_to_f32) } else { soup }
}
