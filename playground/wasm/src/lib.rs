//! The playground's private interface to Truecast.
//!
//! The page makes an instance for each file or demo that it opens. It writes a JSON request where [`reserve`] says,
//! runs [`call`], and reads the JSON at [`reply`]. Arrays to draw stay in memory until the next call, and the reply
//! gives their addresses. `src/engine.ts` is the other side.

#![allow(unsafe_code, reason = "`no_mangle` is the only use, and nothing else in the module has these names")]

mod demos;
mod frame;
mod input;
mod inspector;
mod layer;
mod solids;

use std::cell::RefCell;

use serde_json::{Value, json};
use truecast::ui::{Drag, Grip};

use demos::Running;
use frame::Frame;
use input::Input;
use inspector::{Files, Inspector};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static REPLY: RefCell<String> = RefCell::default();
    static STATE: RefCell<State> = RefCell::default();
}

/// Allocates the buffer for a request, and for the bytes of a file after it. Returns null if there is not enough
/// memory.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.clear();
        if request.try_reserve_exact(length).is_err() {
            return std::ptr::null_mut();
        }
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Answers the request whose JSON is this long. If it traps, the reply may say why.
#[unsafe(no_mangle)]
pub extern "C" fn call(json_length: usize) {
    REPLY.take();
    std::panic::set_hook(Box::new(|panic| REPLY.set(json!({ "error": panic.to_string() }).to_string())));
    let mut bytes = REQUEST.take();
    let request = serde_json::from_slice(bytes.drain(..json_length).as_slice());
    let answer = || STATE.with_borrow_mut(|state| state.answer(Input(&request?), bytes));
    let reply = answer().map_or_else(|error| json!({ "error": error.to_string() }), |it| json!({ "ok": it }));
    REPLY.set(reply.to_string());
}

/// Where the last reply starts.
#[unsafe(no_mangle)]
pub extern "C" fn reply() -> *const u8 {
    REPLY.with_borrow(|reply| reply.as_ptr())
}

/// Its length in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reply_length() -> usize {
    REPLY.with_borrow(String::len)
}

#[derive(Default)]
struct State {
    files: Files,
    inspector: Option<Inspector>,
    demo: Option<Running>,
    /// Owns the arrays that the last reply points to.
    frame: Frame,
}

impl State {
    fn answer(&mut self, request: Input<'_>, bytes: Vec<u8>) -> Result<Value> {
        self.frame = match request.text("op")? {
            "about" => return Ok(json!({ "simd": truecast::simd_level() })),
            "drag" => return drag(request),
            "file" => {
                self.files.insert(request.text("path")?, bytes);
                return Ok(Value::Null);
            }
            "open" => {
                let inspector = Inspector::open(std::mem::take(&mut self.files), request.text("path")?)?;
                return self.inspector.insert(inspector).describe();
            }
            "pick" => return self.inspector.as_ref().ok_or("no file is open")?.pick(request),
            "inspect" => self.inspector.as_mut().ok_or("no file is open")?.inspect(request)?,
            "start" => self.demo.insert(Running::start(request)?).advance(request)?,
            "advance" => self.demo.as_mut().ok_or("no demo has started")?.advance(request)?,
            other => return Err(format!("there is no request `{other}`").into()),
        };
        Ok(self.frame.to_json())
    }
}

/// Where a handle goes when the pointer moves between two pixels: along an axis, or else parallel to the screen.
fn drag(request: Input<'_>) -> Result<Value> {
    let (camera, origin) = (request.camera()?, request.point("origin")?);
    let mut drag = match request.optional("axis", Input::point)? {
        Some(axis) => Drag::along_axis(origin, axis)?,
        None => Drag::on_plane(origin, camera.forward())?,
    }
    .with_relative(true);
    drag.update(&camera.ray(request.numbers::<2>("grabbed")?)?);
    let place = drag.update(&camera.ray(request.numbers::<2>("pixel")?)?);
    Ok(json!((place.grip == Grip::Firm).then(|| place.point.to_array())))
}
