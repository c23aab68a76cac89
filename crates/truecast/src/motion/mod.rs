//! Things that move through a scene: a [`Walker`], a [`Slider`] and a rolling [`Ball`].
//!
//! Each is a set of settings with a pure `step`, from one state to the next. States are `Copy`, so a copy
//! replays with the same bits. Nothing here changes the scene, and movers do not see each other.
//!
//! ```
//! use truecast::motion::{WalkInput, Walker};
//! use truecast::{Filter, Object, Scene, Shape};
//!
//! let mut scene = Scene::new();
//! scene.add(Object::new("floor", Shape::plane()))?;
//!
//! let walker = Walker::new(0.3, 1.8)?;
//! let (mut state, mut contacts) = (walker.state_at([0.0, 0.0, 0.0]), Vec::new());
//! let input = WalkInput::new([2.0, 0.0, 0.0]);
//! state = walker.step(&scene, &Filter::new(), &state, &input, 0.5, &mut contacts)?;
//! assert!(state.ground.is_some() && (state.position.x - 1.0).abs() < 1e-12);
//! # Ok::<(), truecast::Error>(())
//! ```

mod body;
mod figure;
mod gizmos;
mod ground;
mod moving;
mod overlap;
mod planes;
mod walker;
mod world;

pub use body::{Ball, BallState, Slider, SliderState, Strike};
pub use ground::Ground;
pub use walker::{WalkInput, Walker, WalkerState};

/// The default pull of gravity, in metres and seconds.
const GRAVITY: f64 = 9.81;
