//! `truecast info` for a drawing: its bounds, its length, and the number of curves on each layer.

use serde_json::json;
use truecast::Vec2;
use truecast_io::drawing::Drawing;

use crate::console::{self, number, planar_point, printable};
use crate::{Result, wiring_report};

pub(super) fn print(drawing: &Drawing, as_json: bool) -> Result {
    let [curves, outlines] = [drawing.strokes(), drawing.outlines()].map(|strokes| {
        let mut counts = vec![0_usize; drawing.layers().len()];
        strokes.iter().for_each(|stroke| counts[stroke.layer] += 1);
        counts
    });
    if as_json {
        return console::print_json(&json!({
            "layers": drawing.layers(), "curves": curves, "outlines": outlines,
            "length": drawing.length(), "skipped": drawing.skipped(),
            "bounds": drawing.bounds().map(|corners| corners.map(Vec2::to_array)),
        }));
    }
    let corners = |[min, max]: [Vec2; 2]| format!("{} to {}", planar_point(min), planar_point(max));
    let mut facts = vec![
        ("bounds", drawing.bounds().map_or("none".to_owned(), corners)),
        ("length", number(drawing.length())),
    ];
    facts.extend(wiring_report::skipped(drawing));
    for ((name, curves), outlines) in drawing.layers().iter().zip(curves).zip(outlines) {
        let outlines = if outlines > 0 { format!(", {outlines} outlines") } else { String::new() };
        facts.push(("layer", format!("{} ({curves} curves{outlines})", printable(name))));
    }
    console::print_facts(facts)
}
