//! Draws a drawing as SVG, with the findings and the repairs of its wiring check.

use std::fmt::Write;
use std::path::Path;

use truecast::Vec2;
use truecast::planar::Polyline;
use truecast::planar::wiring::{Meeting, Meetings, Repair, TooClose};

use super::document::bounds;
use super::wiring::Wiring;
use crate::Result;
use crate::svg::{BLUE, Escaped, FAINT, GREEN, INK, ORANGE, PURPLE, RED, Svg};

/// The greatest size of the drawing, in pixels.
const CANVAS: Vec2 = Vec2::new(1560.0, 1100.0);
const MARGIN: f64 = 20.0;
const ROW: f64 = 22.0;

/// The mapping from drawing coordinates to pixels. It is applied here and not with an SVG transform, because viewers
/// compute in `f32` and would distort a drawing that is far from its origin.
struct View {
    corner: Vec2,
    scale: f64,
    offset: Vec2,
}

impl View {
    fn pixel(&self, point: Vec2) -> Vec2 {
        Vec2::new(point.x - self.corner.x, self.corner.y - point.y) * self.scale + self.offset
    }

    fn path(&self, path: &Polyline) -> String {
        let (vertices, start) = (path.vertices(), self.pixel(path.at(0.0)));
        let mut data = format!("M{:.3} {:.3}", start.x, start.y);
        let ends = vertices.iter().skip(1).chain(vertices.first().filter(|_| path.is_closed()));
        for (&(from, bulge), &(to, _)) in vertices.iter().zip(ends) {
            let (chord, Vec2 { x, y }) = ((to - from).length() * self.scale, self.pixel(to));
            let radius = chord * (1.0 + bulge * bulge) / (4.0 * bulge.abs());
            let (large, clockwise) = (u8::from(bulge.abs() > 1.0), u8::from(bulge < 0.0));
            _ = match chord * bulge.abs() < 0.002 {
                true => write!(data, "L{x:.3} {y:.3}"),
                false => write!(data, "A{radius:.3} {radius:.3} 0 {large} {clockwise} {x:.3} {y:.3}"),
            };
        }
        data
    }

    fn group<'a>(&self, svg: &mut Svg, paths: impl Iterator<Item = &'a Polyline>, color: &str, style: &str) {
        svg.add(format_args!("<g fill=\"none\" stroke=\"{color}\" {style}>"));
        paths.for_each(|path| svg.add(format_args!("<path d=\"{}\"/>", self.path(path))));
        svg.add("</g>");
    }
}

fn ring(svg: &mut Svg, at: Vec2, color: &str, note: &str) {
    let (Vec2 { x, y }, note) = (at, Escaped(note));
    svg.add(format_args!(
        "<circle cx=\"{x:.3}\" cy=\"{y:.3}\" r=\"5\" fill=\"none\" stroke=\"{color}\" stroke-width=\"1.2\" \
         pointer-events=\"all\"><title>{note}</title></circle>"
    ));
}

impl Wiring<'_> {
    /// Saves an SVG picture of the wires and the obstacles on top of the other layers, with the repairs drawn in and
    /// a ring around each finding. Pointing at a ring shows the handles of its entities.
    pub fn save_svg(
        &self,
        meetings: &Meetings,
        too_close: &[TooClose],
        repairs: &[Repair],
        path: impl AsRef<Path>,
    ) -> Result<()> {
        let (drawing, items) = (self.drawing, self.plan().items());
        let names = |layers: &[usize]| {
            layers.iter().map(|&layer| drawing.layers[layer].as_str()).collect::<Vec<_>>().join(", ")
        };
        let parts = || repairs.iter().flat_map(|repair| repair.outcome.iter().flatten());
        let failed: Vec<_> = repairs
            .iter()
            .filter(|repair| repair.outcome.is_err())
            .map(|repair| &items[repair.wire].path)
            .collect();
        let mut lines = vec![
            (BLUE, format!("wires: {}", names(&self.layers[0]))),
            (INK, format!("against: {}", names(&self.layers[1]))),
        ];
        let counted = [
            (GREEN, "repaired, from the dotted course", repairs.len() - failed.len()),
            (RED, "not repaired", failed.len()),
        ];
        lines.extend(
            counted
                .into_iter()
                .filter(|row| row.2 > 0)
                .map(|(color, name, count)| (color, format!("{name}: {count}"))),
        );
        let places = |meetings: &[Meeting]| {
            meetings.iter().map(|one| (one.intersection.point, [one.wire, one.other])).collect()
        };
        let rings: [(_, _, Vec<_>); 4] = [
            (RED, "crossings", places(&meetings.crossings)),
            (GREEN, "hopped", places(&meetings.hopped)),
            (PURPLE, "touches", places(&meetings.touches)),
            (
                ORANGE,
                "too close",
                too_close.iter().map(|near| (near.gap.points[0], [near.wire, near.other])).collect(),
            ),
        ];

        let [min, max] = bounds(items.iter().map(|item| &item.path).chain(parts()))
            .or(drawing.bounds())
            .unwrap_or_default();
        let scale =
            Some((CANVAS.x / (max - min).x).min(CANVAS.y / (max - min).y)).filter(|scale| scale.is_finite());
        let (scale, legend) = (scale.unwrap_or(1.0), MARGIN + ROW * 4.0);
        let size = Vec2::new(CANVAS.x, (max - min).y * scale + legend) + Vec2::splat(2.0 * MARGIN);
        let offset = Vec2::new((size.x - (max - min).x * scale) / 2.0, legend + MARGIN);
        let view = View { corner: Vec2::new(min.x, max.y), scale, offset };

        let mut svg = Svg::new(size, &drawing.path.file_name().unwrap_or_default().to_string_lossy());
        let others = drawing
            .strokes
            .iter()
            .filter(|stroke| !self.layers.iter().any(|layers| layers.contains(&stroke.layer)));
        view.group(&mut svg, others.map(|stroke| &stroke.path), FAINT, "stroke-width=\"0.5\"");
        for item in items.iter().filter(|item| !item.area.is_empty()) {
            view.group(&mut svg, item.area.iter(), INK, "stroke-width=\"0.4\"");
        }
        let of_role = |is_wire| items.iter().enumerate().filter(move |(_, item)| item.is_wire == is_wire);
        view.group(&mut svg, of_role(false).map(|(_, item)| &item.path), INK, "stroke-width=\"0.7\"");
        let touched: std::collections::HashSet<_> = repairs.iter().map(|repair| repair.wire).collect();
        let untouched = of_role(true).filter(|(number, _)| !touched.contains(number));
        view.group(&mut svg, untouched.map(|(_, item)| &item.path), BLUE, "stroke-width=\"1.2\"");
        let replaced =
            repairs.iter().filter(|repair| repair.outcome.is_ok()).map(|repair| &items[repair.wire].path);
        view.group(&mut svg, replaced, BLUE, "stroke-width=\"0.7\" stroke-dasharray=\"2 5\"");
        view.group(&mut svg, failed.into_iter(), RED, "stroke-width=\"1.2\"");
        view.group(&mut svg, parts(), GREEN, "stroke-width=\"1.2\"");
        let stretches: Vec<_> = too_close
            .iter()
            .filter_map(|near| items[near.wire].path.part(near.stretch[0], near.stretch[1]))
            .collect();
        view.group(&mut svg, stretches.iter(), ORANGE, "stroke-width=\"4\" opacity=\"0.5\"");

        svg.add(format_args!("<rect width=\"100%\" height=\"{legend}\" fill=\"white\"/>"));
        let row = |column: f64, row: usize| Vec2::new(MARGIN + column, MARGIN + ROW * (row as f64 + 0.25));
        for (number, (color, name, places)) in
            rings.iter().filter(|ring| ring.0 == RED || !ring.2.is_empty()).enumerate()
        {
            for (point, [wire, other]) in places {
                let [wire, other] = [wire, other].map(|&item| self.stroke(item));
                let (wire, layer, other) =
                    (drawing.handle(wire), &drawing.layers[other.layer], drawing.handle(other));
                ring(
                    &mut svg,
                    view.pixel(*point),
                    color,
                    &format!("{name}: wire {wire} and {other} on {layer}, at {point}"),
                );
            }
            ring(&mut svg, row(5.0, number), color, name);
            svg.text(
                row(20.0, number) + Vec2::new(0.0, 5.0),
                "start",
                INK,
                &format!("{name}: {}", places.len()),
            );
        }
        for (number, (color, label)) in lines.iter().enumerate() {
            svg.line(&[row(200.0, number), row(224.0, number)], color, "stroke-width=\"2\"");
            svg.text(row(234.0, number) + Vec2::new(0.0, 5.0), "start", INK, label);
        }
        svg.save(path.as_ref())
    }
}
