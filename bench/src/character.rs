//! Truecast's character controller in a static scene.

use harness::{CharacterScene, Model};
use interface::{TickState, Walks};
use truecast::motion::{WalkInput, Walker};
use truecast::{Filter, Object, Scene};

pub struct WalkerScene {
    scene: Scene,
    states: Vec<TickState>,
}

impl WalkerScene {
    pub fn new(model: &Model) -> Self {
        let mut scene = Scene::new();
        let objects = model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece)));
        scene.add_all(objects).expect("the model is valid");
        Self { scene, states: Vec::new() }
    }
}

impl CharacterScene for WalkerScene {
    fn walk(&mut self, walks: Walks) {
        let (radius, step) = (f64::from(walks.shape.radius), f64::from(walks.step));
        let walker = Walker::new(radius, 2.0 * (radius + f64::from(walks.shape.half_axis)))
            .and_then(|walker| {
                walker.with_step_height(step)?.with_snap(step)?.with_gravity(walks.gravity.into())
            })
            .expect("the sizes are valid");
        let (filter, mut contacts) = (Filter::new(), Vec::new());
        self.states.clear();
        for (start, inputs) in walks.iter() {
            let mut state = walker.state_at(start);
            for tick_input in inputs {
                let input = WalkInput::new([tick_input.velocity[0], 0.0, tick_input.velocity[1]])
                    .with_jump(tick_input.jump.into());
                let next = walker.step(&self.scene, &filter, &state, &input, walks.dt.into(), &mut contacts);
                state = next.expect("the walks are valid");
                self.states
                    .push(TickState { feet: state.position.to_array(), grounded: state.ground.is_some() });
            }
        }
    }

    fn states(&self) -> &[TickState] {
        &self.states
    }
}
