//! `truecast measure`, and its subcommands that fit a line or a circle to a table of points.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use truecast::Vec2;
use truecast::planar::measure::{FittedCircle, FittedLine, Outliers};
use truecast_io::table::Column;

use super::measure_cross::{Cross, inlier_count, plus_or_minus};
use crate::Result;
use crate::args::{TableArgs, TextArgs, value};
use crate::console::{self, number, planar_point};

/// Fit a line or a circle to points, or find a corner in an image
#[derive(Args)]
#[command(after_help = "Examples:
  truecast measure circle bore.csv --robust
  truecast measure cross --line 40,95,200,110 --line 60,20,50,180 --image part.png --overlay found.png")]
pub(crate) struct Measure {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Subcommand)]
enum Kind {
    /// Fit a line by orthogonal least squares
    #[command(after_help = "Examples:
  truecast measure line edge.csv
  truecast measure line edge.csv --max-distance 0.05 --json")]
    Line(Fit),
    /// Fit a circle by orthogonal least squares
    #[command(after_help = "Examples:
  truecast measure circle bore.csv
  truecast measure circle bore.csv --robust --json")]
    Circle(Fit),
    Cross(Cross),
}

#[derive(Args)]
struct Fit {
    /// A table with the columns x,y, or - for standard input
    #[arg(value_name = "POINTS")]
    path: PathBuf,

    #[command(flatten)]
    table: TableArgs,

    /// Leave out points that lie far from the rest; up to half may
    #[arg(long)]
    robust: bool,

    /// Leave out points further than D from the shape
    #[arg(long, value_name = "D", value_parser = value::positive, conflicts_with = "robust")]
    max_distance: Option<f64>,

    /// Print one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    text: TextArgs,
}

impl Measure {
    pub(crate) fn run(self) -> Result {
        match self.kind {
            Kind::Line(fit) => fit.line(),
            Kind::Circle(fit) => fit.circle(),
            Kind::Cross(cross) => cross.run(),
        }
    }
}

impl Fit {
    fn points(&self) -> Result<(Vec<Vec2>, Outliers)> {
        let mut table = self.table.open(&self.path, &["x", "y"].map(Column::required), &self.text)?;
        let mut points = Vec::new();
        while let Some(row) = table.next_row()? {
            points.push(Vec2::new(row[0], row[1]));
        }
        console::warn(table.take_warnings());
        let unlimited = if self.robust { Outliers::Reject } else { Outliers::Keep };
        Ok((points, self.max_distance.map_or(unlimited, Outliers::Beyond)))
    }

    fn in_file(&self, cause: impl std::fmt::Display) -> truecast_io::Error {
        truecast_io::Error::new(cause).in_file(&self.path)
    }

    fn line(&self) -> Result {
        let (points, outliers) = self.points()?;
        let fit = FittedLine::fit(&points, outliers).map_err(|cause| self.in_file(cause))?;
        let (angle, angle_uncertainty) =
            (fit.direction.y.atan2(fit.direction.x).to_degrees(), fit.angle_uncertainty.to_degrees());
        if self.json {
            return console::print_json(&json!({
                "point": fit.point.to_array(), "direction": fit.direction.to_array(), "rms": fit.rms, "angle": angle,
                "offset_uncertainty": fit.offset_uncertainty, "angle_uncertainty": angle_uncertainty,
                "points": points.len(), "outliers": fit.outliers,
            }));
        }
        console::print_facts(vec![
            ("point", planar_point(fit.point) + &plus_or_minus(fit.offset_uncertainty)),
            ("direction", planar_point(fit.direction)),
            ("angle", number(angle) + &plus_or_minus(angle_uncertainty)),
            ("rms", number(fit.rms)),
            ("points", inlier_count(points.len(), &fit.outliers)),
        ])
    }

    fn circle(&self) -> Result {
        let (points, outliers) = self.points()?;
        let fit = FittedCircle::fit(&points, outliers).map_err(|cause| self.in_file(cause))?;
        if self.json {
            return console::print_json(&json!({
                "center": fit.center.to_array(), "radius": fit.radius, "rms": fit.rms,
                "center_uncertainty": fit.center_uncertainty, "radius_uncertainty": fit.radius_uncertainty,
                "points": points.len(), "outliers": fit.outliers,
            }));
        }
        console::print_facts(vec![
            ("center", planar_point(fit.center) + &plus_or_minus(fit.center_uncertainty)),
            ("radius", number(fit.radius) + &plus_or_minus(fit.radius_uncertainty)),
            ("rms", number(fit.rms)),
            ("points", inlier_count(points.len(), &fit.outliers)),
        ])
    }
}
