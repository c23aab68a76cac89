//! Hashes shape casts, contacts and times of impact in scenes of meshes and primitives.

use truecast::{Feature, Filter, Flight, Motion, Mover, Shape, Sweep, Vec3};

use crate::Digest;
use crate::support::{Rng, scenes};

impl Digest {
    fn add_contact(
        &mut self,
        lengths: [f64; 2],
        vectors: [Vec3; 3],
        feature: Feature,
        triangle: Option<u32>,
    ) {
        self.add(lengths.into_iter().chain(vectors.into_iter().flat_map(Vec3::to_array)).map(f64::to_bits));
        self.add([feature as u64, triangle.map_or(u64::MAX, u64::from)]);
    }
}

pub(crate) fn queries(digest: &mut Digest) {
    let (filter, mut hits, mut contacts) = (Filter::new(), Vec::new(), Vec::new());
    for seed in 0..16 {
        let rng = &mut Rng::new(seed);
        let (mut scene, soup) = scenes::any(rng, 60);
        let (id, start) = scene.iter().next().map(|(id, object)| (id, *object.transform())).unwrap();
        scene
            .set_motion(id, Motion::from_velocity(start, rng.point(1.0), rng.point(0.5), 1.0).unwrap())
            .unwrap();
        let shapes = [
            Shape::sphere(0.25),
            Shape::capsule(0.125, 0.5),
            Shape::cuboid([0.25, 0.5, 0.125]),
            Shape::hull((0..7).map(|_| rng.point(0.25)).collect::<Vec<_>>()),
        ];
        for (index, shape) in shapes.map(Result::unwrap).iter().cycle().take(16).enumerate() {
            let direction = rng.lattice_direction(2) * 2.0;
            let mover = Mover::new(shape, rng.pick(&soup)[0] - direction).unwrap();
            let mover = if rng.one_in(2) { mover } else { mover.with_rotation(rng.rotation()) };
            let sweep = Sweep::new(mover, direction * 2.0).unwrap();
            scene.sweep_all(&sweep, &filter, &mut hits);
            for hit in hits.iter().chain(&scene.sweep(&sweep, &filter)) {
                digest.add_contact(
                    [hit.distance, hit.depth],
                    [hit.point, hit.normal, hit.face_normal],
                    hit.feature,
                    hit.triangle,
                );
            }
            let stopped = hits.first().map_or(mover, |hit| mover.at(hit.position).unwrap());
            scene.contacts(&stopped, 0.125, &filter, &mut contacts).unwrap();
            for it in &contacts {
                digest.add_contact(
                    [it.distance; 2],
                    [it.point, it.normal, it.face_normal],
                    it.feature,
                    it.triangle,
                );
            }
            let flight = Flight::new(mover, direction * 2.0, 1.0).unwrap().with_spin(rng.point(3.0)).unwrap();
            if let Some((_, it)) = (index < 4).then(|| scene.impact(&flight, &filter)).flatten() {
                digest.add_contact(
                    [it.time, it.depth],
                    [it.point, it.normal, it.position],
                    it.feature,
                    it.triangle,
                );
            }
        }
    }
}
