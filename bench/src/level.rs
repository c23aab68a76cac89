//! A still scene to walk in.

use contest::{Stand, Walks};
use harness::{Level, Model};
use truecast::motion::{WalkInput, Walker};
use truecast::{Filter, Object, Scene};

pub struct Walked {
    scene: Scene,
    stands: Vec<Stand>,
}

impl Walked {
    pub fn new(model: &Model) -> Self {
        let mut scene = Scene::new();
        let objects = model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece)));
        scene.add_all(objects).expect("the model is valid");
        Self { scene, stands: Vec::new() }
    }
}

impl Level for Walked {
    fn walk(&mut self, walks: Walks) {
        let (radius, step) = (f64::from(walks.shape.radius), f64::from(walks.step));
        let walker = Walker::new(radius, 2.0 * (radius + f64::from(walks.shape.half_axis)))
            .and_then(|walker| {
                walker.with_step_height(step)?.with_snap(step)?.with_gravity(walks.gravity.into())
            })
            .expect("the sizes are valid");
        let (filter, mut contacts) = (Filter::new(), Vec::new());
        self.stands.clear();
        for (start, strides) in walks.iter() {
            let mut state = walker.state_at(start);
            for stride in strides {
                let input = WalkInput::new([stride.velocity[0], 0.0, stride.velocity[1]])
                    .with_jump(stride.jump.into());
                let next = walker.step(&self.scene, &filter, &state, &input, walks.dt.into(), &mut contacts);
                state = next.expect("the walks are valid");
                self.stands.push(Stand { feet: state.position.to_array(), grounded: state.ground.is_some() });
            }
        }
    }

    fn stands(&self) -> &[Stand] {
        &self.stands
    }
}
