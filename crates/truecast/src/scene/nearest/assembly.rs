//! Finds sets of open meshes that together form a closed surface, as the material groups of one model often do.
//!
//! Meshes are connected where their boundary edges coincide exactly in world space. Such a shared edge is called a
//! *seam*. A connected set is closed if each of its seams is used an even number of times.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::Error;
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::shape::{BoundaryEdge, Mesh, position_key};

/// An object whose mesh has a boundary.
pub(super) struct OpenMesh<'a> {
    pub(super) record: &'a Record,
    pub(super) mesh: &'a Mesh,
    /// The boundary edges, in the mesh's local space. Instances of one mesh share the list.
    pub(super) edges: Arc<[BoundaryEdge]>,
}

impl OpenMesh<'_> {
    pub(super) fn is_mirrored(&self) -> bool {
        self.record.pose.transform().determinant() < 0.0
    }

    fn placed(&self, point: Vec3) -> Vec3 {
        self.record.pose.transform().point(point)
    }
}

/// A set of open meshes that together leave no hole.
pub(super) struct Assembly {
    /// Indices into the list of open meshes, in ascending order.
    pub(super) open_meshes: Vec<usize>,
    /// Whether all faces agree on which side is outside.
    pub(super) is_oriented: bool,
}

impl Assembly {
    /// Joins the meshes into one, in world space. Seams between different transforms match exactly only in that
    /// space.
    pub(super) fn joined(&self, open_meshes: &[OpenMesh<'_>]) -> Result<Mesh, Error> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for open_mesh in self.open_meshes.iter().map(|&open_mesh| &open_meshes[open_mesh]) {
            let (mut numbers, is_mirrored) = (HashMap::new(), open_mesh.is_mirrored());
            for &[a, b, c] in open_mesh.mesh.triangles() {
                triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| {
                    *numbers.entry(vertex).or_insert_with(|| {
                        vertices.push(open_mesh.placed(open_mesh.mesh.vertex(vertex as usize)).to_array());
                        vertices.len() as u32 - 1
                    })
                }));
            }
        }
        Mesh::new(vertices, triangles)
    }
}

/// One mesh's net number of uses of one seam.
struct SeamUse {
    seam: usize,
    open_mesh: usize,
    net_uses: i64,
}

/// The graph of which meshes share which boundary edges.
struct Seams {
    /// Sorted by seam.
    uses: Vec<SeamUse>,
    /// For each seam, the index of its first entry in `uses`, followed by the length of `uses`.
    starts: Vec<usize>,
    /// For each mesh, its seams.
    of_mesh: Vec<Vec<usize>>,
}

impl Seams {
    fn between(open_meshes: &[OpenMesh<'_>]) -> Self {
        let (mut numbers, mut uses) = (HashMap::new(), Vec::new());
        let mut of_mesh = vec![Vec::new(); open_meshes.len()];
        for (number, open_mesh) in open_meshes.iter().enumerate() {
            let handedness = if open_mesh.is_mirrored() { -1 } else { 1 };
            for edge in open_mesh.edges.iter() {
                let [from, to] = edge.ends.map(|end| position_key(open_mesh.placed(end).to_array()));
                let next = numbers.len();
                let seam = *numbers.entry([from.min(to), from.max(to)]).or_insert(next);
                uses.push(SeamUse {
                    seam,
                    open_mesh: number,
                    net_uses: edge.net_uses * handedness * to.cmp(&from) as i64,
                });
                of_mesh[number].push(seam);
            }
        }
        uses.sort_by_key(|used| used.seam);
        let is_start = |&at: &usize| at == 0 || uses[at - 1].seam != uses[at].seam;
        let starts = (0..uses.len()).filter(is_start).chain([uses.len()]).collect();
        Self { uses, starts, of_mesh }
    }

    fn uses<'a>(&'a self, seam: usize, is_dropped: &'a [bool]) -> impl Iterator<Item = &'a SeamUse> {
        self.uses[self.starts[seam]..self.starts[seam + 1]].iter().filter(|used| !is_dropped[used.open_mesh])
    }

    /// Repeatedly drops any mesh with an open edge that no remaining mesh shares, and returns which were dropped.
    /// That way, a stray fin attached to a solid does not make the solid count as open.
    fn drop_dangling(&self) -> Vec<bool> {
        let mut is_dropped = vec![false; self.of_mesh.len()];
        let mut users: Vec<_> = self.starts.windows(2).map(|range| range[1] - range[0]).collect();
        let mut pending: Vec<_> = (0..users.len()).filter(|&seam| users[seam] == 1).collect();
        while let Some(seam) = pending.pop() {
            let Some(&SeamUse { open_mesh, .. }) =
                self.uses(seam, &is_dropped).find(|used| used.net_uses % 2 != 0)
            else {
                continue;
            };
            is_dropped[open_mesh] = true;
            for &seam in &self.of_mesh[open_mesh] {
                users[seam] -= 1;
                pending.extend((users[seam] == 1).then_some(seam));
            }
        }
        is_dropped
    }
}

/// Finds the connected sets of meshes in which every seam is used an even number of times.
pub(super) fn assemblies(open_meshes: &[OpenMesh<'_>]) -> Vec<Assembly> {
    let seams = Seams::between(open_meshes);
    let is_dropped = seams.drop_dangling();
    let (mut is_reached, mut is_crossed) = (is_dropped.clone(), vec![false; seams.starts.len()]);
    let mut found = Vec::new();
    for first in 0..open_meshes.len() {
        if std::mem::replace(&mut is_reached[first], true) {
            continue;
        }
        // `net_use_bits` is the bitwise OR of every seam's net uses. It is even if they all are, and zero if they
        // all are.
        let (mut members, mut next, mut net_use_bits) = (vec![first], 0, 0);
        while let Some(&open_mesh) = members.get(next) {
            for &seam in &seams.of_mesh[open_mesh] {
                if !std::mem::replace(&mut is_crossed[seam], true) {
                    net_use_bits |= seams.uses(seam, &is_dropped).map(|used| used.net_uses).sum::<i64>();
                    let joined = seams.uses(seam, &is_dropped).map(|used| used.open_mesh);
                    members.extend(
                        joined.filter(|&open_mesh| !std::mem::replace(&mut is_reached[open_mesh], true)),
                    );
                }
            }
            next += 1;
        }
        if net_use_bits % 2 == 0 {
            members.sort_unstable();
            found.push(Assembly { open_meshes: members, is_oriented: net_use_bits == 0 });
        }
    }
    found
}
