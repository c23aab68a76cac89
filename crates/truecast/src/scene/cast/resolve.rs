//! Turns deferred hits into reported ones by plain `f64`: one at a time, or all of a tile's on one instance in vectors.
//!
//! It reads the instance table, and an object's own record only for vertices that the BVH does not hold exactly. What
//! plain `f64` does not settle, and round primitives, are left to `RayContext::intersect`, which gives the same bits.

use std::cell::RefCell;

use super::{CompactHit, Hit};
use crate::accel::{
    Blas, BlasInstance, Gathered, HitRef, InstanceKey, InstanceTransform, Quad, Simd, Surface, TILE, Tile,
    TriangleRef, Wide, WideKernel, WorldRay, dispatch, lanes, level, prefetch, prefetch_all, run_wide,
    vectorized, vectors_with,
};
use crate::math::{Bounds, Vec3};
use crate::scene::{ObjectId, Scene};
use crate::shape::{CertainHit, certain_triangle_hit};

/// Fewer of a tile's hits on one instance than this are resolved faster one at a time.
const FEWEST_IN_VECTORS: u32 = 6;

/// A form in which batches report hits.
pub(super) trait Resolved: From<Hit> + Copy + Send {
    /// Whether it has more of a hit's numbers than the distance.
    const IS_FULL: bool;
}

impl Resolved for Hit {
    const IS_FULL: bool = true;
}

impl Resolved for CompactHit {
    const IS_FULL: bool = false;
}

/// The distance, the point, the normal and the barycentrics, in the order that a [`Hit`] has them.
type Numbers = ([f64; 8], f64);

#[inline(always)]
fn hit(
    ([distance, x, y, z, nx, ny, nz, u], v): Numbers,
    front: bool,
    (object, stamp): (ObjectId, u32),
    triangle: Option<u32>,
) -> Hit {
    let (point, normal) = (Vec3::new(x, y, z), Vec3::new(nx, ny, nz));
    Hit {
        distance,
        point,
        normal,
        barycentrics: [u, v],
        object,
        triangle,
        front,
        started_inside: false,
        stamp,
    }
}

impl Scene {
    /// The deferred hit of a ray that was not spawned, if plain `f64` settles it.
    #[inline(always)]
    pub(super) fn resolve<S: Simd>(
        &self,
        simd: S,
        line: &WorldRay<f64>,
        deferred: HitRef,
        simple: bool,
    ) -> Option<Hit> {
        let (key, instance) = (deferred.instance(), self.bvh.instance(deferred.instance()));
        match instance.surface(simple) {
            Surface::Blas(blas) => self.resolve_triangle(
                simd,
                line,
                BlasInstance { key, instance, blas },
                deferred.triangle(),
                simple,
            ),
            Surface::Primitive(primitive) => {
                let plain = CertainHit::on_box(
                    line,
                    &instance.transform,
                    &primitive.as_box()?,
                    deferred.is_on_back_face(),
                );
                settled(&plain, instance.identity(simple)?, None)
            }
            Surface::Empty => None,
        }
    }

    #[inline(always)]
    pub(super) fn resolve_triangle<S: Simd>(
        &self,
        simd: S,
        line: &WorldRay<f64>,
        BlasInstance { key, instance, blas }: BlasInstance<'_>,
        triangle: TriangleRef,
        simple: bool,
    ) -> Option<Hit> {
        let (slot, number) = blas.owner(key, blas.bvh.id(triangle))?;
        let corners = if blas.is_verbatim() {
            blas.bvh.corners_in_lanes(simd, triangle)
        } else {
            let [a, b, c] = self.record_at(slot)?.shape(simple).as_mesh()?.corners(number as usize);
            [Quad::of(simd, a), Quad::of(simd, b), Quad::of(simd, c)]
        };
        let owner =
            if blas.members.is_some() { self.bvh.instance(InstanceKey::object(slot)) } else { instance };
        settled(
            &certain_triangle_hit(simd, line, &owner.transform, corners),
            owner.identity(simple)?,
            Some(number),
        )
    }
}

#[inline(always)]
fn settled(plain: &CertainHit<f64>, identity: (ObjectId, u32), triangle: Option<u32>) -> Option<Hit> {
    let ([x, y, z], [nx, ny, nz], [u, v]) = (plain.point.0, plain.normal.0, plain.barycentrics);
    let numbers = ([plain.distance, x, y, z, nx, ny, nz, u], v);
    plain.is_settled.then(|| hit(numbers, plain.is_front, identity, triangle))
}

type Row = [f64; TILE];

/// Working memory: a coordinate to a row, a ray to a lane.
#[repr(C, align(64))]
struct Rows {
    gathered: Gathered,
    /// Only used where the leaves do not hold the true corners.
    corners: [[Row; 3]; 3],
    /// Each ray's [`Numbers`].
    first_numbers: [[f64; 8]; TILE],
    last_number: Row,
}

thread_local! {
    static ROWS: RefCell<Box<Rows>> = RefCell::new(Box::new(Rows {
        gathered: Gathered::NEW,
        corners: [[[0.0; TILE]; 3]; 3],
        first_numbers: [[0.0; 8]; TILE],
        last_number: [0.0; TILE],
    }));
}

/// Answers the rays of a tile from their deferred hits, and returns a bit for each hit that it could not resolve.
pub(super) fn tile<H: Resolved>(scene: &Scene, simple: bool, tile: &Tile, answers: &mut [Option<H>]) -> u64 {
    let deferred = tile.with_deferred_hits();
    lanes(!deferred & u64::MAX >> (TILE - answers.len())).for_each(|lane| answers[lane] = None);
    let resolved = ROWS.try_with(|rows| {
        let (mut remaining, mut resolved) = (deferred, 0);
        let mut resolver = Resolver { scene, simple, tile, rows: &mut rows.borrow_mut(), answers };
        while let Some(first) = lanes(remaining).next().and_then(|lane| tile.deferred(lane)) {
            let rays = tile.deferred_on(first.instance());
            resolved |= resolver.instance(first.instance(), rays);
            remaining &= !rays;
        }
        resolved
    });
    deferred & !resolved.unwrap_or(0)
}

/// Its methods take a bit for each ray to answer, and return one for each that they have answered.
struct Resolver<'a, H> {
    scene: &'a Scene,
    simple: bool,
    tile: &'a Tile,
    rows: &'a mut Rows,
    answers: &'a mut [Option<H>],
}

impl<H: Resolved> Resolver<'_, H> {
    fn instance(&mut self, key: InstanceKey, rays: u64) -> u64 {
        let instance = self.scene.bvh.instance(key);
        let surface = instance.surface(self.simple);
        if self.has_spawned_rays() && !matches!(surface, Surface::Blas(_)) {
            return 0;
        } else if !self.has_spawned_rays() && rays.count_ones() < FEWEST_IN_VECTORS {
            return self.one_by_one(rays);
        }
        match surface {
            Surface::Blas(blas) => self.blas(key, blas, rays),
            Surface::Primitive(primitive) => {
                primitive.as_box().zip(instance.identity(self.simple)).map_or(0, |(bounds, identity)| {
                    let target = Target::Box(bounds, self.tile.on_back_faces());
                    self.in_vectors(rays, &instance.transform, target, |_, _| Some((identity, None)))
                })
            }
            Surface::Empty => 0,
        }
    }

    /// A spawned ray may have an exact origin of its own in an object's space. The tile has it only for a mesh with no
    /// transform, and then within its `origin_error`.
    fn has_spawned_rays(&self) -> bool {
        self.tile.origin_error > 0.0
    }

    fn one_by_one(&mut self, rays: u64) -> u64 {
        dispatch!(level(), simd => {
            let mut resolved = 0;
            for lane in lanes(rays) {
                if let Some(deferred) = self.tile.deferred(lane)
                    && let Some(hit) = self.scene.resolve(simd, &self.tile.line(lane), deferred, self.simple)
                {
                    self.answers[lane] = Some(hit.into());
                    resolved |= 1 << lane;
                }
            }
            resolved
        })
    }

    fn blas(&mut self, key: InstanceKey, blas: &Blas, rays: u64) -> u64 {
        let (bvh, simple, instance) = (&self.scene.bvh, self.simple, self.scene.bvh.instance(key));
        if self.has_spawned_rays() && !instance.transform.is_identity() {
            return 0;
        }
        self.rows.gathered.fetch(&blas.bvh, self.tile, rays);
        if !blas.is_verbatim() {
            self.fetch_from_meshes(key, blas, rays);
        }
        let Some(members) = &blas.members else {
            let identity = instance.identity(simple);
            return self.in_vectors(rays, &instance.transform, Target::Triangles(blas), |rows, lane| {
                Some((identity?, Some(rows.gathered.ids[lane])))
            });
        };
        let name = |rows: &Rows, lane: usize| {
            let (slot, number) = members.owner(rows.gathered.ids[lane])?;
            Some((bvh.instance(InstanceKey::object(slot)).identity(false)?, Some(number)))
        };
        let (mut remaining, mut resolved) = (rays, 0);
        while let Some(first) = lanes(remaining).next() {
            let ids = &self.rows.gathered.ids;
            let Some((slot, _)) = members.owner(ids[first]) else { break };
            let is_sibling = |lane: usize| members.split(ids[lane]).0 == members.split(ids[first]).0;
            let under_transform = match members.is_untransformed {
                true => remaining,
                false => {
                    remaining & (0..TILE).fold(0, |bits, lane| bits | u64::from(is_sibling(lane)) << lane)
                }
            };
            let transform = &bvh.instance(InstanceKey::object(slot)).transform;
            if transform.is_identity() || !self.has_spawned_rays() {
                resolved |= self.in_vectors(under_transform, transform, Target::Triangles(blas), name);
            }
            remaining &= !under_transform;
        }
        resolved
    }

    /// `name` gives the object and the triangle of a lane's hit.
    #[inline(always)]
    fn in_vectors(
        &mut self,
        rays: u64,
        transform: &InstanceTransform,
        target: Target<'_>,
        name: impl Fn(&Rows, usize) -> Option<((ObjectId, u32), Option<u32>)>,
    ) -> u64 {
        let (mut settled, fronts) =
            Test { rows: self.rows, tile: self.tile, rays, transform, target, answers: self.answers }
                .dispatch();
        let (rows, answers) = (&*self.rows, &mut *self.answers);
        vectorized(
            #[inline(always)]
            || {
                for lane in lanes(settled) {
                    let Some((identity, triangle)) = name(rows, lane) else {
                        settled &= !(1 << lane);
                        continue;
                    };
                    let last = rows.last_number[lane];
                    let numbers = if H::IS_FULL { rows.first_numbers[lane] } else { [last; 8] };
                    answers[lane] =
                        Some(hit((numbers, last), fronts >> lane & 1 == 1, identity, triangle).into());
                }
            },
        );
        settled
    }

    /// A triangle's indices and then its vertices are each a cache miss. Each is prefetched for the whole tile first.
    fn fetch_from_meshes(&mut self, key: InstanceKey, blas: &Blas, rays: u64) {
        let ids = &self.rows.gathered.ids;
        // Neighbours in a packet often hit one triangle, and only the first of them fetches it.
        let repeats = (1..TILE).fold(0, |bits, lane| bits | u64::from(ids[lane] == ids[lane - 1]) << lane);
        let fetching = rays & !(repeats & rays << 1);
        let mut owners = [None; TILE];
        for lane in lanes(fetching) {
            owners[lane] = blas.owner(key, ids[lane]).and_then(|(slot, triangle)| {
                let mesh = self.scene.record_at(slot)?.shape(self.simple).as_mesh()?;
                let indices = &mesh.triangles()[triangle as usize];
                prefetch(indices.as_ptr().cast());
                Some((mesh, indices))
            });
        }
        for (mesh, indices) in lanes(fetching).filter_map(|lane| owners[lane]) {
            mesh.prefetch_vertices(*indices);
        }
        let mut corners = [Vec3::ZERO; 3];
        for lane in lanes(rays) {
            if let Some((mesh, &[a, b, c])) = owners[lane] {
                corners = [mesh.vertex(a as usize), mesh.vertex(b as usize), mesh.vertex(c as usize)];
            }
            for ([x, y, z], corner) in self.rows.corners.iter_mut().zip(corners) {
                (x[lane], y[lane], z[lane]) = (corner.x, corner.y, corner.z);
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Target<'a> {
    /// They have been fetched into the rows.
    Triangles(&'a Blas),
    /// With a bit for each ray that hits a back face.
    Box(Bounds, u64),
}

/// Fills the rows' numbers, or only the last with the distance if that is all that is wanted. It gives a bit for each
/// ray that plain `f64` settled, and one for each that hit a front face.
struct Test<'a, H> {
    rows: &'a mut Rows,
    tile: &'a Tile,
    rays: u64,
    transform: &'a InstanceTransform,
    target: Target<'a>,
    /// Not yet written. Fetching them now hides the wait behind arithmetic.
    answers: &'a [Option<H>],
}

impl<H: Resolved> Test<'_, H> {
    #[inline(never)]
    fn dispatch(self) -> (u64, u64) {
        run_wide(self)
    }
}

impl<H: Resolved> WideKernel for Test<'_, H> {
    type Output = (u64, u64);

    #[inline(always)]
    fn run<W: Wide>(self, zero: W) -> (u64, u64) {
        let Self { rows, tile, rays, transform, target, answers } = self;
        let (mut settled, mut fronts) = (0, 0);
        for start in vectors_with(rays, W::LANES) {
            prefetch_all(answers.get(start..start + W::LANES).unwrap_or(&[]));
            let lines = tile.lines(zero, start);
            let plain = match target {
                Target::Box(bounds, backs) => {
                    CertainHit::on_box(&lines, transform, &bounds, zero.mask(backs >> start))
                }
                Target::Triangles(blas) => {
                    let ([a, b, c], gathered, bvh) = (&rows.corners, &rows.gathered, &*blas.bvh);
                    let corners = if blas.is_verbatim() {
                        [
                            gathered.corner(zero, bvh, 0, start),
                            gathered.corner(zero, bvh, 1, start),
                            gathered.corner(zero, bvh, 2, start),
                        ]
                    } else {
                        [zero.load_rows(a, start), zero.load_rows(b, start), zero.load_rows(c, start)]
                    };
                    CertainHit::on_triangle(&lines, tile.origin_error, transform, corners)
                }
            };
            let ([x, y, z], [nx, ny, nz], [u, v]) = (plain.point.0, plain.normal.0, plain.barycentrics);
            if H::IS_FULL {
                W::store_records([plain.distance, x, y, z, nx, ny, nz, u], &mut rows.first_numbers, start);
            }
            (if H::IS_FULL { v } else { plain.distance }).store(&mut rows.last_number, start);
            settled |= W::bits(plain.is_settled) << start;
            fronts |= W::bits(plain.is_front) << start;
        }
        (settled & rays, fronts)
    }
}
