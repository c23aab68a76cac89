//! Finds the open meshes that close together, as the groups of one model often do.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::Error;
use crate::math::Vec3;
use crate::scene::record::Record;
use crate::shape::{LooseEdge, Mesh, bits};

/// An object whose mesh has a boundary.
pub(super) struct Piece<'a> {
    pub(super) record: &'a Record,
    pub(super) mesh: &'a Mesh,
    /// In the mesh's own space. Instances share them.
    pub(super) edges: Arc<[LooseEdge]>,
}

impl Piece<'_> {
    pub(super) fn is_mirrored(&self) -> bool {
        self.record.pose.transform().determinant() < 0.0
    }

    fn placed(&self, point: Vec3) -> Vec3 {
        self.record.pose.transform().point(point)
    }
}

/// Pieces that leave no hole between them.
pub(super) struct Assembly {
    /// In ascending order.
    pub(super) pieces: Vec<usize>,
    /// Whether all faces agree on which side is outside.
    pub(super) is_oriented: bool,
}

impl Assembly {
    /// One mesh in the world. Seams between transforms are exact only there.
    pub(super) fn joined(&self, pieces: &[Piece<'_>]) -> Result<Mesh, Error> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for piece in self.pieces.iter().map(|&piece| &pieces[piece]) {
            let (mut numbers, is_mirrored) = (HashMap::new(), piece.is_mirrored());
            for &[a, b, c] in piece.mesh.triangles() {
                triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| {
                    *numbers.entry(vertex).or_insert_with(|| {
                        vertices.push(piece.placed(piece.mesh.vertex(vertex as usize)).to_array());
                        vertices.len() as u32 - 1
                    })
                }));
            }
        }
        Mesh::new(vertices, triangles)
    }
}

/// One piece's surplus on one edge in the world.
struct Use {
    seam: usize,
    piece: usize,
    surplus: i64,
}

/// Which pieces share which loose edges.
struct Seams {
    /// Sorted by seam.
    uses: Vec<Use>,
    /// Where each seam's uses start, and where the last one's end.
    starts: Vec<usize>,
    of_piece: Vec<Vec<usize>>,
}

impl Seams {
    fn between(pieces: &[Piece<'_>]) -> Self {
        let (mut numbers, mut uses) = (HashMap::new(), Vec::new());
        let mut of_piece = vec![Vec::new(); pieces.len()];
        for (number, piece) in pieces.iter().enumerate() {
            let handedness = if piece.is_mirrored() { -1 } else { 1 };
            for edge in piece.edges.iter() {
                let [from, to] = edge.ends.map(|end| bits(piece.placed(end).to_array()));
                let next = numbers.len();
                let seam = *numbers.entry([from.min(to), from.max(to)]).or_insert(next);
                uses.push(Use {
                    seam,
                    piece: number,
                    surplus: edge.surplus * handedness * to.cmp(&from) as i64,
                });
                of_piece[number].push(seam);
            }
        }
        uses.sort_by_key(|used| used.seam);
        let is_start = |&at: &usize| at == 0 || uses[at - 1].seam != uses[at].seam;
        let starts = (0..uses.len()).filter(is_start).chain([uses.len()]).collect();
        Self { uses, starts, of_piece }
    }

    fn uses<'a>(&'a self, seam: usize, is_dropped: &'a [bool]) -> impl Iterator<Item = &'a Use> {
        self.uses[self.starts[seam]..self.starts[seam + 1]].iter().filter(|used| !is_dropped[used.piece])
    }

    /// Drops each piece that is alone at a hole, until none is. So a stray fin does not open the solid it is on.
    fn strays(&self) -> Vec<bool> {
        let mut is_dropped = vec![false; self.of_piece.len()];
        let mut users: Vec<_> = self.starts.windows(2).map(|range| range[1] - range[0]).collect();
        let mut pending: Vec<_> = (0..users.len()).filter(|&seam| users[seam] == 1).collect();
        while let Some(seam) = pending.pop() {
            let Some(&Use { piece, .. }) = self.uses(seam, &is_dropped).find(|used| used.surplus % 2 != 0)
            else {
                continue;
            };
            is_dropped[piece] = true;
            for &seam in &self.of_piece[piece] {
                users[seam] -= 1;
                pending.extend((users[seam] == 1).then_some(seam));
            }
        }
        is_dropped
    }
}

/// The sets of pieces that are joined by loose edges, and use each an even number of times.
pub(super) fn assemblies(pieces: &[Piece<'_>]) -> Vec<Assembly> {
    let seams = Seams::between(pieces);
    let is_dropped = seams.strays();
    let (mut is_reached, mut is_crossed) = (is_dropped.clone(), vec![false; seams.starts.len()]);
    let mut found = Vec::new();
    for first in 0..pieces.len() {
        if std::mem::replace(&mut is_reached[first], true) {
            continue;
        }
        let (mut members, mut next, mut surplus_bits) = (vec![first], 0, 0);
        while let Some(&piece) = members.get(next) {
            for &seam in &seams.of_piece[piece] {
                if !std::mem::replace(&mut is_crossed[seam], true) {
                    surplus_bits |= seams.uses(seam, &is_dropped).map(|used| used.surplus).sum::<i64>();
                    let joined = seams.uses(seam, &is_dropped).map(|used| used.piece);
                    members.extend(joined.filter(|&piece| !std::mem::replace(&mut is_reached[piece], true)));
                }
            }
            next += 1;
        }
        if surplus_bits % 2 == 0 {
            members.sort_unstable();
            found.push(Assembly { pieces: members, is_oriented: surplus_bits == 0 });
        }
    }
    found
}
