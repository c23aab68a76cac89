//! `truecast info` for a drawing.

use serde_json::json;
use truecast::Vec2;
use truecast_io::drawing::Drawing;

use crate::console::{self, number, planar_point, printable};
use crate::{Result, wiring_report};

pub(super) fn print(drawing: &Drawing, as_json: bool) -> Result {
    let mut curves = vec![0_usize; drawing.layers().len()];
    drawing.strokes().iter().for_each(|stroke| curves[stroke.layer] += 1);
    if as_json {
        return console::print_json(&json!({
            "layers": drawing.layers(), "curves": curves, "length": drawing.length(), "skipped": drawing.skipped(),
            "bounds": drawing.bounds().map(|corners| corners.map(Vec2::to_array)),
        }));
    }
    let corners = |[min, max]: [Vec2; 2]| format!("{} to {}", planar_point(min), planar_point(max));
    let mut facts = vec![
        ("bounds", drawing.bounds().map_or("none".to_owned(), corners)),
        ("length", number(drawing.length())),
    ];
    facts.extend(wiring_report::skipped(drawing));
    let layer =
        |(name, curves): (&String, usize)| ("layer", format!("{} ({curves} curves)", printable(name)));
    facts.extend(drawing.layers().iter().zip(curves).map(layer));
    console::print_facts(facts)
}
