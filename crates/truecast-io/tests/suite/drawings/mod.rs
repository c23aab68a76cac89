//! Tests of drawings, which are written here as lists of DXF tags.

mod damage;
mod obstacles;
mod reading;
mod repairs;

use tempfile::TempDir;
use truecast::Vec2;
use truecast_io::drawing::Drawing;

/// The group codes and values of a drawing, separated by spaces.
fn tags(version: &str, blocks: &str, entities: &str) -> String {
    format!(
        "0 SECTION 2 HEADER 9 $ACADVER 1 {version} 9 $HANDSEED 5 FF 0 ENDSEC 0 SECTION 2 BLOCKS {blocks} 0 ENDSEC \
         0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF"
    )
}

fn ascii(tags: &str) -> Vec<u8> {
    tags.split_whitespace().flat_map(|word| [word, "\r\n"]).collect::<String>().into_bytes()
}

/// Encodes tags as binary DXF, with group codes of one byte as in R12 or of two bytes as in later versions.
fn binary(tags: &str, code_bytes: usize) -> Vec<u8> {
    let mut bytes = b"AutoCAD Binary DXF\r\n\x1a\0".to_vec();
    for pair in tags.split_whitespace().collect::<Vec<_>>().chunks(2) {
        let code: u16 = pair[0].parse().unwrap();
        let is_escaped = code_bytes == 1 && code > 254;
        bytes.extend(is_escaped.then_some(255));
        bytes.extend(&code.to_le_bytes()[..if is_escaped { 2 } else { code_bytes }]);
        match code {
            10..=59 | 210..=239 => bytes.extend(pair[1].parse::<f64>().unwrap().to_le_bytes()),
            60..=79 => bytes.extend(pair[1].parse::<i16>().unwrap().to_le_bytes()),
            _ => bytes.extend(pair[1].bytes().chain([0])),
        }
    }
    bytes
}

fn open(bytes: &[u8]) -> truecast_io::Result<Drawing> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("plan.dxf"), bytes).unwrap();
    Drawing::load(folder.path().join("plan.dxf"))
}

fn drawing(blocks: &str, entities: &str) -> Drawing {
    open(&ascii(&tags("AC1015", blocks, entities))).unwrap()
}

#[track_caller]
fn assert_at(point: Vec2, expected: [f64; 2], tolerance: f64) {
    assert!((point - expected.into()).length() <= tolerance, "{point} is not {expected:?}");
}
