//! Hashes single and batched ray casts through scenes of meshes and primitives.

use truecast::{CrossingKind, Cull, Filter, Hit, Keep, Quat, Scene, Transform, Vec3};

use crate::Digest;
use crate::support::{Dice, all, bits, lone, placed, ray, rays, scenes, soups};

impl Digest {
    pub(crate) fn add_hit(&mut self, scene: &Scene, hit: Option<Hit>) {
        let position = hit.and_then(|hit| scene.iter().position(|(id, _)| id == hit.object));
        self.add([position.map_or(u64::MAX, |position| position as u64)]);
        self.add(hit.iter().flat_map(bits));
    }
}

pub(crate) fn singles(digest: &mut Digest) {
    for seed in 0..30 {
        let dice = &mut Dice::new(seed);
        let (mut scene, soup) = scenes::any(dice, 100);
        if dice.one_in(3) {
            let turn = Quat::from_axis_angle(dice.point(1.0), dice.between(-9.0, 9.0)).unwrap();
            scene.add(placed(scenes::primitive(dice), Transform::from_rotation(turn))).unwrap();
        }
        for _ in 0..50 {
            let ray = if dice.one_in(4) { rays::lattice(dice) } else { rays::aimed(dice, &soup, 1.0) };
            let filter =
                Filter::new().cull(dice.pick(&[Cull::None, Cull::None, Cull::Back])).solid(dice.one_in(4));
            let hit = scene.cast(&ray, &filter);
            digest.add_hit(&scene, hit);
            digest.add([scene.cast_any(&ray, &filter).into()]);
            for crossing in all(&scene, &ray, &filter, Keep::new()) {
                digest.add_hit(&scene, Some(crossing.hit));
                digest.add(
                    [CrossingKind::Enter, CrossingKind::Exit].map(|kind| (crossing.kind == kind).into()),
                );
            }
            let bounce = hit.map(|hit| hit.spawn(dice.lattice_direction(2)).unwrap());
            digest.add_hit(&scene, bounce.and_then(|bounce| scene.cast(&bounce, &filter)));
        }
    }
}

pub(crate) fn batches(digest: &mut Digest) {
    let (dice, mut hits, mut blocked) = (&mut Dice::new(0), Vec::new(), Vec::new());
    for offset in [0.0, 1e7] {
        let soup = soups::mapped(&soups::potato(dice, 4), |corner| corner + Vec3::splat(offset));
        let (scene, mut batch) = (lone(soups::mesh(&soup)), Vec::new());
        for _ in 0..24 {
            let to = rays::target(dice, &soup);
            let from = to + dice.lattice_direction(2) * 8.0;
            batch
                .extend(rays::tile(dice, (from, to), 1.0).into_iter().map(|(from, to)| ray(from, to - from)));
            batch.extend((0..64).map(|_| rays::aimed(dice, &soup, 1.0)));
        }
        scene.cast_batch(&batch, &Filter::new(), &mut hits);
        scene.cast_any_batch(&batch, &Filter::new(), &mut blocked);
        hits.iter().for_each(|&hit| digest.add_hit(&scene, hit));
        digest.add(blocked.iter().map(|&is_blocked| is_blocked.into()));
    }
}
