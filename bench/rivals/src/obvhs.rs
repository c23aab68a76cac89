//! Ray casts with obvhs's compressed wide BVH (CWBVH). The triangles are stored in the BVH's order, as its
//! examples advise.

use interface::{FirstHit, Rays, Triangles};
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

use crate::{RayCaster, span};

pub struct Tree {
    tree: CwBvh,
    triangles: Vec<RtTriangle>,
}

impl Tree {
    pub fn new(mesh: Triangles) -> Self {
        let corners = |indices: &[u32; 3]| {
            let [v0, v1, v2] = indices.map(|index| mesh.vertices.get()[index as usize].into());
            Triangle { v0, v1, v2 }
        };
        let source: Vec<_> = mesh.indices.get().iter().map(corners).collect();
        let tree = build_cwbvh_from_tris(&source, BvhBuildParams::medium_build(), &mut Default::default());
        let in_order = tree.primitive_indices.iter().map(|&index| source[index as usize]);
        let triangles = in_order.map(|t| RtTriangle::new(t.v0, t.v1, t.v2)).collect();
        Self { tree, triangles }
    }
}

impl RayCaster for Tree {
    fn first(&self, rays: Rays, answers: &mut [FirstHit]) {
        for ((origin, direction), answer) in rays.iter().zip(answers) {
            let ray = Ray::new_inf(origin.into(), direction.into());
            let mut hit = RayHit::none();
            *answer = if self.tree.ray_traverse(ray, &mut hit, |ray, at| self.triangles[at].intersect(ray)) {
                let triangle = &self.triangles[hit.primitive_id as usize];
                FirstHit {
                    distance: hit.t,
                    triangle: self.tree.primitive_indices[hit.primitive_id as usize],
                    barycentrics: triangle.compute_barycentric(&ray).into(),
                    normal: triangle.ng.into(),
                }
            } else {
                FirstHit::MISS
            };
        }
    }

    fn any(&self, segments: Rays, blocked: &mut [bool]) {
        for ((from, to), blocked) in segments.iter().zip(blocked) {
            let ray = Ray::new(from.into(), span(from, to).into(), 0.0, 1.0);
            *blocked = !self.tree.ray_traverse_miss(ray, |ray, at| self.triangles[at].intersect(ray));
        }
    }
}
