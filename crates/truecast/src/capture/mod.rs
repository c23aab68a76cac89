//! Records queries while a program runs, and replays them elsewhere with bit-identical results.
//!
//! ```
//! use truecast::capture::{Capture, Recorder};
//! use truecast::{Filter, Object, Ray, Scene, Shape};
//!
//! let mut scene = Scene::new();
//! scene.add(Object::new("ball", Shape::sphere(1.0)?))?;
//! let recorder = Recorder::new(8 << 20);
//! let hit = recorder.cast(&scene, &Ray::new([0.0, 1.5, 5.0], [0.0, 0.0, -1.0])?, &Filter::new());
//! assert_eq!(hit, None);
//! let bytes = recorder.capture().to_bytes();
//!
//! let capture = Capture::from_bytes(&bytes)?;
//! let mut replay = capture.replay();
//! while let Some(call) = replay.next_call() {
//!     assert!(call.answer().is_identical(call.recorded()));
//! }
//! # Ok::<(), truecast::Error>(())
//! ```

mod entry;
mod format;
mod history;
mod journal;
mod recorder;
mod replay;
mod shrink;

pub use entry::Answer;
pub use history::Capture;
pub use recorder::Recorder;
pub use replay::{Call, Replay};
pub use shrink::Shrunk;
