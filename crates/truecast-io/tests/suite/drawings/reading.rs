//! What entities draw, and what is refused.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use truecast_io::drawing::Drawing;

use super::{ascii, assert_at, binary, drawing, open, tags};

const LINE: &str = "0 LINE 8 0 10 1 20 0 11 2 21 0";

#[test]
fn an_arc_with_a_flipped_extrusion_lands_on_the_other_side_in_every_format() {
    let tags = tags("AC1009", "", "0 ARC 10 5 20 2 40 1 50 0 51 90 210 0 220 0 230 -1 1001 APP");
    let old_mac = String::from_utf8(ascii(&tags)).unwrap().replace('\n', "").into_bytes();
    for bytes in [ascii(&tags), old_mac, binary(&tags, 1), binary(&tags, 2)] {
        let arc = open(&bytes).unwrap().strokes()[0].path.pieces()[0];
        assert_at(arc.center().unwrap(), [-5.0, 2.0], 1e-15);
        for (along, expected) in
            [(0.0, [-6.0, 2.0]), (0.5, [-5.0 - FRAC_1_SQRT_2, 2.0 + FRAC_1_SQRT_2]), (1.0, [-5.0, 3.0])]
        {
            assert_at(arc.at(along), expected, 1e-14);
        }
    }
}

#[test]
fn a_positive_bulge_curves_to_the_right_unless_it_is_mirrored() {
    let light = "0 LWPOLYLINE 10 0 20 0 42 0.5 10 4 20 0";
    let old =
        "0 POLYLINE 10 0 20 0 0 VERTEX 10 0 20 0 42 0.5 0 VERTEX 10 9 20 9 70 16 0 VERTEX 10 4 20 0 0 SEQEND";
    for polyline in [light, old] {
        let drawing =
            drawing(&format!("0 BLOCK 2 B {polyline} 0 ENDBLK"), &format!("{polyline} 0 INSERT 2 b 42 -1"));
        assert_at(drawing.strokes()[0].path.at(0.5), [2.0, -1.0], 1e-15);
        assert_at(drawing.strokes()[1].path.at(0.5), [2.0, 1.0], 1e-15);
    }
}

#[test]
fn nested_arrays_turn_their_spacing_and_hand_down_their_layer() {
    let blocks =
        format!("0 BLOCK 2 IN 10 1 20 0 {LINE} 0 ENDBLK 0 BLOCK 2 OUT 0 INSERT 2 IN 8 0 41 2 43 0 0 ENDBLK");
    let drawing = drawing(&blocks, "0 INSERT 5 A1 8 Wires 2 OUT 10 10 20 0 41 -1 50 90 70 2 44 5 71 3 45 7");
    let last = &drawing.strokes()[5];
    assert_eq!([last.path.at(0.0), last.path.at(1.0)], [[-4.0, 5.0].into(), [-4.0, 3.0].into()]);
    assert_eq!((last.layer, drawing.handle(last)), (drawing.layer("WIRES").unwrap(), "A1".to_owned()));
}

#[test]
fn an_ellipse_a_squashed_circle_and_a_rational_spline_are_one_curve() {
    let spline = format!(
        "0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 {FRAC_1_SQRT_2} 41 1 10 2 20 0 10 2 20 1 10 0 20 1"
    );
    let entities = format!("0 ELLIPSE 11 2 21 0 40 0.5 41 0 42 {} 0 INSERT 2 Q 41 2 {spline}", PI / 2.0);
    let drawing = drawing("0 BLOCK 2 Q 0 ARC 40 1 50 0 51 90 0 ENDBLK", &entities);
    assert_eq!(drawing.strokes().len(), 3);
    for stroke in drawing.strokes() {
        assert!((stroke.path.length() - 2.422_112_055).abs() < 1e-6);
        assert!((0..16).all(|step| {
            stroke.path.nearest([2.0 * (0.1 * f64::from(step)).cos(), (0.1 * f64::from(step)).sin()]).distance
                < 3e-6
        }));
    }
}

#[test]
fn a_spline_passes_through_its_fit_points() {
    let points = "11 1 21 0 11 0 21 1 11 -1 21 0 11 0 21 -1";
    let drawing = drawing("", &format!("0 SPLINE 70 1 {points} 0 SPLINE 12 0 22 3 {points}"));
    let [closed, open] = [0, 1].map(|number| &drawing.strokes()[number].path);
    // The periodic cubic through four points of a circle passes 11/16 from both axes.
    assert!(closed.is_closed() && closed.nearest([0.6875, -0.6875]).distance < 3e-6);
    assert!(open.nearest([-1.0, 0.0]).distance < 1e-12);
    assert_at(open.pieces()[0].direction(0.0), [0.0, 1.0], 1e-3);
}

#[test]
fn a_spline_with_no_knots_runs_from_its_first_point_to_its_last() {
    let drawing = drawing("", "0 SPLINE 71 2 10 0 20 0 10 1 20 2 10 2 20 0");
    assert_at(drawing.bounds().unwrap()[1], [2.0, 1.0], 1e-5);
}

#[test]
fn a_chinese_layer_is_read_however_it_is_stored() {
    let stored: [(&str, &[u8]); 4] = [
        ("AC1015", b"\xb5\xe7"),
        ("AC1027", "电".as_bytes()),
        ("AC1015", br"\M+5B5E7"),
        ("AC1015", br"\U+7535"),
    ];
    for (version, name) in stored {
        let bytes =
            ascii(&tags(&format!("{version} 9 $DWGCODEPAGE 3 ANSI_936"), "", &LINE.replace("8 0", "8 ?")));
        let bytes = bytes.split(|byte| *byte == b'?').collect::<Vec<_>>().join(name);
        assert_eq!(open(&bytes).unwrap().layers(), ["电"]);
    }
}

#[test]
fn a_name_that_is_not_in_the_declared_encoding_is_refused_until_that_is_overruled() {
    let folder = tempfile::tempdir().unwrap();
    for (header, name, encoding) in [
        ("AC1015 9 $DWGCODEPAGE 3 ANSI_936", "电".as_bytes(), "utf-8"),
        ("AC1027 9 $DWGCODEPAGE 3 ANSI_936", b"\xb5\xe7", "gbk"),
        ("AC1015 9 $DWGCODEPAGE 3 UNDEFINED", b"\xb5\xe7", "ansi_936"),
    ] {
        let (bytes, path) = (ascii(&tags(header, "", "0 TEXT 8 ?")), folder.path().join("plan.dxf"));
        assert!(open(&bytes).unwrap().warnings().is_empty());
        std::fs::write(&path, bytes.split(|byte| *byte == b'?').collect::<Vec<_>>().join(name)).unwrap();
        let error = Drawing::load(&path).unwrap_err().to_string();
        assert!(error.contains("line 31") && error.contains("--encoding"), "{error}");
        assert_eq!(Drawing::load_with_encoding(&path, encoding).unwrap().layers(), ["电"]);
    }
}

#[test]
fn decimal_commas_blank_lines_and_old_lines_are_read() {
    for entities in [
        "0 LINE 10 0,5 20 -0,5 11 3,5 21 3,5e0",
        "0 TEXT 1 note ? 0 LINE ? ? 11 3 21 4",
        "0 TEXT 1 ? 0 LINE 11 5",
        "0 3DLINE 11 5",
    ] {
        for line_end in ["\n", " \r\n", "\r"] {
            let text = String::from_utf8(ascii(&tags("AC1009", "", entities))).unwrap();
            let drawing = open(text.replace('?', "").replace("\r\n", line_end).as_bytes()).unwrap();
            assert_eq!(drawing.length(), 5.0, "{entities}");
        }
    }
}

#[test]
fn the_entities_of_every_layout_are_counted_as_skipped() {
    let blocks = format!("0 BLOCK 2 *Paper_Space0 {LINE} 0 ENDBLK 0 BLOCK 2 *Model_Space {LINE} 0 ENDBLK");
    let drawing = drawing(&blocks, &format!("{LINE} 67 1"));
    assert_eq!(
        (drawing.skipped()["LINE (paper space)"], drawing.length(), drawing.warnings().len()),
        (2, 1.0, 0)
    );
}

#[test]
fn fit_points_are_spaced_as_the_spline_says_and_its_tangents_keep_their_lengths() {
    let fitted = |flags: u32, data: &str| {
        drawing("", &format!("0 SPLINE 70 {flags} {data}")).strokes()[0].path.clone()
    };
    // One span is the Bézier curve whose inner points are a third of the span's knots along the tangents.
    for (flags, height) in [(8, 1.0), (32, 3.0), (64, 1.5), (128, 0.75)] {
        assert_at(fitted(flags, "12 0 22 3 13 0 23 -3 11 0 21 0 11 4 21 0").bounds()[1], [4.0, height], 1e-4);
    }
    // With even knots and free ends, the middle of the first span is 13/32, 22/32 and -3/32 of the three points.
    let even = fitted(128, "11 0 21 0 11 1 21 1 11 9 21 0");
    assert!(even.nearest([(22.0 - 27.0) / 32.0, 22.0 / 32.0]).distance < 2e-5);
}

#[test]
fn what_is_skipped_is_counted_and_warned_of_if_it_may_be_geometry() {
    let drawing = drawing(
        "0 BLOCK 2 X 70 4 0 ENDBLK",
        "0 TEXT 0 TEXT 0 ACAD_PROXY_ENTITY 0 INSERT 2 X 0 SPLINE 10 0 0 LINE 67 1 11 5",
    );
    let counts: Vec<_> = drawing.skipped().iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    assert_eq!(
        counts,
        [
            "1 ACAD_PROXY_ENTITY",
            "1 INSERT (external reference)",
            "1 LINE (paper space)",
            "1 SPLINE (malformed)",
            "2 TEXT"
        ]
    );
    assert!(
        drawing.warnings()[0].contains("PROXY")
            && !drawing.warnings()[0].contains("TEXT")
            && drawing.bounds().is_none()
    );
}

#[test]
fn blanks_at_the_ends_of_lines_are_no_part_of_a_name() {
    let padded = String::from_utf8(ascii(&tags("AC1009", "", "0 TEXT 8 A"))).unwrap().replace('\r', " ");
    assert_eq!(open(padded.as_bytes()).unwrap().layers(), ["A"]);
}

#[test]
fn an_unknown_layer_lists_near_matches() {
    let error = drawing("", "0 TEXT 8 site$0$A-WALL 0 TEXT 8 E-WIRE").layer("A-WAL1").unwrap_err();
    assert!(error.cause().ends_with("did you mean `site$0$A-WALL`?"), "{error}");
}

#[test]
fn faults_are_named_with_their_place() {
    let refusal =
        |blocks: &str, entities| open(&ascii(&tags("AC1015", blocks, entities))).unwrap_err().to_string();
    assert!(
        refusal("", "0 LINE 10 1,5,0")
            .contains("plan.dxf: line 28: group 10 must be a finite number, but is `1,5,0`")
    );
    assert!(refusal("", "0 LINE 10 1e99").contains("line 25: LINE: vertex 0"));
    assert!(refusal("0 BLOCK 2 A 0 INSERT 2 A 0 ENDBLK", "0 INSERT 2 A").contains("holds itself"));
    assert!(refusal("0 BLOCK 2 A 0 ENDBLK", "0 INSERT 2 A 70 30000 71 30000 44 1 45 1").contains("limit"));
}

#[test]
fn limits_are_met_before_anything_is_placed() {
    let refusal = |blocks: &str, entities: &str| {
        open(&ascii(&tags("AC1015", blocks, entities))).unwrap_err().to_string()
    };
    let (circle, array) = ("0 BLOCK 2 A 0 CIRCLE 40 1 0 ENDBLK", "0 INSERT 2 A 70 3000 71 3000 44 1 45 1 ");
    assert!(refusal(circle, &array.repeat(2)).contains("limit"));
    assert!(refusal(circle, &format!("{array} 41 2")).contains("limit"));
    // Each block is first met near the top, where it is not yet too deep.
    let blocks: String =
        (0..120).map(|depth| format!("0 BLOCK 2 B{} 0 INSERT 2 B{depth} 0 ENDBLK ", depth + 1)).collect();
    let inserts: String = (0..120).map(|depth| format!("0 INSERT 2 B{depth} ")).collect();
    assert!(refusal(&blocks, &inserts).contains("100 deep"));
}
