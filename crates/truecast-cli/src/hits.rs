//! Hits as they are shown to people, as JSON and as rows of a table.

use std::path::Path;

use serde::Serialize;
use truecast::{CrossingKind, Hit, Object, Scene};
use truecast_io::table::{Cell, Field, TableWriter};

use crate::Result;
use crate::console::{self, number, printable, vector};
use crate::stream::{self, JsonList};

/// A hit with everything that is shown of it. The field names are the JSON keys.
#[derive(Serialize)]
pub(crate) struct Report<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    ray: Option<usize>,
    distance: f64,
    point: [f64; 3],
    normal: [f64; 3],
    front: bool,
    object: &'a str,
    triangle: Option<u32>,
    barycentrics: Option<[f64; 2]>,
    started_inside: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(scene: &'a Scene, hit: &Hit, kind: Option<CrossingKind>) -> Self {
        Self {
            ray: None,
            distance: hit.distance,
            point: hit.point.to_array(),
            normal: hit.normal.to_array(),
            front: hit.front,
            object: scene.get(hit.object).map_or("", Object::name),
            triangle: hit.triangle,
            barycentrics: hit.triangle.map(|_| hit.barycentrics),
            started_inside: hit.started_inside,
            kind: kind.map(|kind| match kind {
                CrossingKind::Enter => "enter",
                CrossingKind::Exit => "exit",
                _ => "touch",
            }),
        }
    }

    pub(crate) fn with_kind(self, kind: &'static str) -> Self {
        Self { kind: Some(kind), ..self }
    }
}

/// Prints the hits of one ray.
pub(crate) fn print(hits: &[Report<'_>], as_json: bool) -> Result {
    #[derive(Serialize)]
    struct Document<'a> {
        hits: &'a [Report<'a>],
    }
    if as_json {
        return console::print_json(&Document { hits });
    }
    let Some(first) = hits.first() else { return console::print("no hit\n") };
    let kind = if first.kind.is_some() { "kind" } else { "" };
    let titles = ["distance", "object", "triangle", "point", "normal", "side", kind].map(str::to_owned);
    let row = |hit: &Report<'_>| {
        vec![
            number(hit.distance),
            printable(hit.object),
            hit.triangle.map_or("-".to_owned(), |triangle| triangle.to_string()),
            vector(hit.point.into()),
            vector(hit.normal.into()),
            if hit.front { "front" } else { "back" }.to_owned(),
            hit.kind.unwrap_or_default().to_owned(),
        ]
    };
    console::print_aligned(&std::iter::once(titles.to_vec()).chain(hits.iter().map(row)).collect::<Vec<_>>())
}

/// Where the hits of many rays go.
pub(crate) enum Sink {
    Table {
        writer: TableWriter<'static>,
        width: usize,
    },
    /// The same document as for one ray, in which each hit names its ray.
    Json(JsonList),
}

impl Sink {
    pub(crate) fn json() -> Self {
        Self::Json(JsonList::new("hits"))
    }

    /// A table at `path`, or else CSV on standard output.
    pub(crate) fn table(scene: &Scene, path: Option<&Path>, has_kind: bool) -> Result<Self> {
        let mut fields = vec![Field::integer("ray"), Field::flag("hit")];
        fields.extend(["distance", "x", "y", "z", "nx", "ny", "nz"].map(Field::number));
        fields.extend([Field::flag("front"), stream::object_field(scene), Field::integer("triangle")]);
        fields.extend(has_kind.then(|| Field::text("kind", "overlap".len())));
        Ok(Self::Table { writer: stream::table_writer(path, &fields)?, width: fields.len() })
    }

    /// Adds a hit of ray number `ray`, or its miss.
    pub(crate) fn write(&mut self, ray: usize, hit: Option<Report<'_>>) -> Result {
        match (self, hit) {
            (Self::Table { writer, width }, hit) => writer.write_row(&cells(ray, hit)[..*width])?,
            (Self::Json(_), None) => {}
            (Self::Json(list), Some(hit)) => list.push(&Report { ray: Some(ray), ..hit })?,
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result {
        match self {
            Self::Table { writer, .. } => Ok(writer.finish()?),
            Self::Json(list) => list.finish(),
        }
    }
}

fn cells(ray: usize, hit: Option<Report<'_>>) -> [Cell<'_>; 13] {
    let mut cells = [Cell::Missing; 13];
    cells[..2].copy_from_slice(&[Cell::Integer(ray as i64), Cell::Flag(hit.is_some())]);
    if let Some(hit) = hit {
        let ([x, y, z], [nx, ny, nz]) = (hit.point, hit.normal);
        cells[2..9].copy_from_slice(&[hit.distance, x, y, z, nx, ny, nz].map(Cell::Number));
        cells[9..].copy_from_slice(&[
            Cell::Flag(hit.front),
            Cell::Text(hit.object),
            hit.triangle.map_or(Cell::Missing, |triangle| Cell::Integer(triangle.into())),
            hit.kind.map_or(Cell::Missing, Cell::Text),
        ]);
    }
    cells
}
