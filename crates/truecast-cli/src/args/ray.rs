//! The options that give one ray, or a table of rays.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use truecast::{Ray, Vec3};
use truecast_io::table::{Column, TableReader};

use super::table::{TableArgs, TextArgs};
use super::value;

const RAY_COLUMNS: [Column; 7] = [
    Column::required("ox"),
    Column::required("oy"),
    Column::required("oz"),
    Column::required("dx"),
    Column::required("dy"),
    Column::required("dz"),
    Column::optional("max", f64::INFINITY),
];

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Rays")]
#[command(group(ArgGroup::new("start").required(true).args(["from", "rays"])))]
#[command(mut_arg("columns", |columns| columns.requires("rays").conflicts_with("from")))]
#[command(group(ArgGroup::new("aim").args(["dir", "to"]).conflicts_with("rays")))]
pub(crate) struct RayArgs {
    /// Start at this point
    #[arg(long, value_name = "P", value_parser = value::vector, allow_hyphen_values = true, requires = "aim")]
    from: Option<Vec3>,

    /// Go in this direction, of any length
    #[arg(long, value_name = "V", value_parser = value::direction, allow_hyphen_values = true)]
    dir: Option<Vec3>,

    /// Go to this point and stop there
    #[arg(long, value_name = "P", value_parser = value::vector, allow_hyphen_values = true)]
    to: Option<Vec3>,

    /// Read rays from a CSV or .npy table of ox,oy,oz,dx,dy,dz[,max]; - is standard input
    #[arg(long, value_name = "FILE")]
    rays: Option<PathBuf>,

    #[command(flatten)]
    table: TableArgs,

    /// Pass through whatever is nearer than D
    #[arg(long, value_name = "D", value_parser = value::limit, allow_hyphen_values = true)]
    min: Option<f64>,

    /// Stop after the distance D
    #[arg(long, value_name = "D", value_parser = value::limit, allow_hyphen_values = true)]
    max: Option<f64>,

    /// Cast the whole line; hits behind the start have negative distances
    #[arg(long, conflicts_with = "to")]
    line: bool,
}

impl RayArgs {
    /// Returns the ray that the options give, or `None` if rays come from a table.
    pub(crate) fn single(&self) -> crate::Result<Option<Ray>> {
        self.limit(self.toward(Vec3::ZERO, Vec3::X)?, f64::INFINITY)
            .map_err(|cause| format!("--min, --max: {cause}"))?;
        let ray = match (self.from, self.dir, self.to) {
            (Some(from), Some(dir), _) => {
                self.toward(from, dir).map_err(|cause| format!("--from: {cause}"))?
            }
            (Some(from), _, Some(to)) => {
                Ray::segment(from, to).map_err(|cause| format!("--from, --to: {cause}"))?
            }
            _ => return Ok(None),
        };
        Ok(Some(self.limit(ray, f64::INFINITY)?))
    }

    /// As [`single`](Self::single), but `--to` may equal `--from`, which gives a ray of length zero.
    pub(crate) fn single_path(&self) -> crate::Result<Option<Ray>> {
        match self.from.filter(|_| self.from == self.to) {
            Some(from) => {
                Ok(Some(Ray::new(from, Vec3::X).map_err(|cause| format!("--from: {cause}"))?.with_max(0.0)?))
            }
            None => self.single(),
        }
    }

    /// The table of rays, if there is one.
    pub(crate) fn open_table(&self, text: &TextArgs) -> truecast_io::Result<Option<TableReader>> {
        self.rays.as_ref().map(|path| self.table.open(path, &RAY_COLUMNS, text)).transpose()
    }

    /// Makes the ray for a row of the table.
    pub(crate) fn of_row(&self, row: &[f64]) -> Result<Ray, truecast::Error> {
        let vector = |start: usize| Vec3::new(row[start], row[start + 1], row[start + 2]);
        self.limit(self.toward(vector(0), vector(3))?, row[6])
    }

    fn toward(&self, origin: Vec3, direction: Vec3) -> Result<Ray, truecast::Error> {
        if self.line { Ray::line(origin, direction) } else { Ray::new(origin, direction) }
    }

    fn limit(&self, ray: Ray, own_max: f64) -> Result<Ray, truecast::Error> {
        ray.with_range(self.min.unwrap_or(ray.range().0), self.max.map_or(own_max, |max| max.min(own_max)))
    }
}
