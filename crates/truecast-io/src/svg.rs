//! A minimal SVG writer. All text goes through [`Escaped`], so names from a file cannot inject markup.

use std::fmt::{self, Display, Write as _};
use std::path::Path;

use truecast::Vec2;

use crate::Result;
use crate::output::write_whole;

/// Colours from the palette of Okabe and Ito, which stay distinct under the common kinds of colour blindness.
pub(crate) const BLUE: &str = "#0072b2";
pub(crate) const RED: &str = "#d55e00";
pub(crate) const GREEN: &str = "#009e73";
pub(crate) const ORANGE: &str = "#e69f00";
pub(crate) const PURPLE: &str = "#cc79a7";
pub(crate) const INK: &str = "#333333";
pub(crate) const FAINT: &str = "#d4d4d4";

pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            // XML cannot hold these at all.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}

/// An SVG document that is being written. Coordinates are pixels from the top left.
pub(crate) struct Svg(String);

impl Svg {
    pub(crate) fn new(size: Vec2, title: &str) -> Self {
        let (Vec2 { x, y }, title) = (size, Escaped(title));
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{x:.0}\" height=\"{y:.0}\" viewBox=\"0 0 {x:.0} {y:.0}\" \
             font-family=\"sans-serif\" font-size=\"14\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n\
             <title>{title}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        ))
    }

    /// Appends markup without escaping it, so it must not contain raw text from a file.
    pub(crate) fn add(&mut self, markup: impl Display) {
        _ = writeln!(self.0, "{markup}");
    }

    /// Adds a line of text. `anchor` is `start`, `middle` or `end`.
    pub(crate) fn text(&mut self, at: Vec2, anchor: &str, color: &str, text: &str) {
        let (Vec2 { x, y }, text) = (at, Escaped(text));
        self.add(format_args!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{color}\">{text}</text>"
        ));
    }

    /// Adds a polyline. `style` holds any further SVG attributes.
    pub(crate) fn line(&mut self, points: &[Vec2], color: &str, style: &str) {
        let points: Vec<_> = points.iter().map(|point| format!("{:.2},{:.2}", point.x, point.y)).collect();
        self.add(format_args!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{color}\" {style}/>",
            points.join(" ")
        ));
    }

    /// Saves the document. The file is replaced atomically.
    pub(crate) fn save(self, path: &Path) -> Result<()> {
        write_whole(path, (self.0 + "</svg>\n").as_bytes())
    }
}
