//! Draws text on a picture with a bitmap font.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::Picture;

const HEIGHT: RasterHeight = RasterHeight::Size20;
pub(super) const LINE_HEIGHT: u32 = HEIGHT.val() as u32 + 2;
pub(super) const LETTER_WIDTH: u32 = get_raster_width(FontWeight::Regular, HEIGHT) as u32;

/// Draws one line of text, given its top left corner. The font covers Latin-1, and other characters are drawn
/// as `?`.
pub(super) fn write(picture: &mut Picture, [left, top]: [u32; 2], text: &str, color: [u8; 3]) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, HEIGHT);
    let glyphs = text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?')));
    for (left, glyph) in (left..).step_by(LETTER_WIDTH as usize).zip(glyphs) {
        for (row, inks) in (top..).zip(glyph.rows()) {
            for (column, &ink) in (left..).zip(inks) {
                picture.blend([column, row], color, f64::from(ink) / 255.0);
            }
        }
    }
}

/// Breaks text between words into lines of at most `columns` letters. A longer word has a line to itself.
pub(super) fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < columns => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
