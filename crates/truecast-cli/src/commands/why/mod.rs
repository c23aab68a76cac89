//! `truecast why`: explains why a ray or a sweep misses, and replays captures.

mod case;
mod command;
mod files;
mod report;

use clap::Args;
use truecast::capture::Capture;
use truecast::{ObjectId, Panel, Ray, Scene};

use crate::args::{FilterArgs, MoverArgs, RayArgs, SceneArgs, objects_named};
use crate::{CheckFailed, Result, console, memory};
use case::Case;
use files::FileArgs;
use report::{QueryLabel, Report, Unit};

/// Say why a ray or a sweep misses, by how much, and what would make it hit
#[derive(Args)]
#[command(
    override_usage = "truecast why <SCENE> --from <P> <--dir <V>|--to <P>> [--expect <NAME>] [OPTIONS]\n       \
                      truecast why <CAPTURE> [--query <N>] [--expect <NAME>] [OPTIONS]"
)]
#[command(mut_group("start", |group| group.required(false)))]
#[command(mut_arg("path", |path| path.help("A model, a TOML scene file, or a .tcap capture")))]
#[command(after_help = "Examples:
  truecast why level.glb --from 0,1.6,0 --dir -z --max 2 --expect Door --png door.png
  truecast why level.glb --from -4,1,0 --to 4,1,0 --capsule 0.3,1.8 --json
  truecast why miss.tcap --query -1 --shrink bug.toml")]
pub(crate) struct Why {
    #[command(flatten)]
    scene: SceneArgs,

    /// The object or widget that should be hit; without it, the likeliest are reported
    #[arg(long, value_name = "NAME")]
    expect: Option<String>,

    /// Explain only this query of a capture or a table; -1 is the last
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    query: Option<i64>,

    /// Exit with 1 if an answer differs from the one in the capture
    #[arg(long)]
    check: bool,

    /// Print this after each measured length, such as m; mm:1000 also multiplies it by 1000
    #[arg(long, value_name = "NAME[:FACTOR]", value_parser = Unit::parse)]
    unit: Option<Unit>,

    /// Print one JSON document
    #[arg(long)]
    json: bool,

    /// Accepted so that a cast can be pasted; the first hit is what is explained
    #[arg(long, aliases = ["any", "per-object"], hide = true)]
    all: bool,

    #[command(flatten)]
    files: FileArgs,

    #[command(flatten)]
    rays: RayArgs,

    #[command(flatten)]
    mover: MoverArgs,

    #[command(flatten)]
    filter: FilterArgs,
}

impl Why {
    pub(crate) fn run(self) -> Result {
        if truecast_io::is_capture(&self.scene.path) { self.replay() } else { self.explain_options() }
    }

    /// Explains the queries that the options describe.
    fn explain_options(&self) -> Result {
        if self.check {
            return Err("--check: only a capture has answers to compare with".into());
        }
        let swept = self.mover.swept()?;
        let single = if swept.is_some() { self.rays.single_path()? } else { self.rays.single()? };
        let rays = single.map_or_else(|| self.table(), |ray| Ok(vec![ray]))?;
        let numbers = self.selected_queries(0..rays.len() as u64)?;
        let scene = self.scene.load()?;
        let (expected, mut report) =
            (self.expected(&scene, |name| scene.objects_named(name))?, self.report());
        self.filter.apply(&scene, |filter| {
            for number in numbers.clone() {
                let ray = rays[number as usize];
                let (query, start_distance) =
                    match swept.as_ref().map(|swept| swept.along(&ray)).transpose()? {
                        None => (ray.into(), 0.0),
                        Some(Some((sweep, start_distance))) => (sweep.into(), start_distance),
                        Some(None) => return Err("--min: the shape would start beyond --to".into()),
                    };
                let case = Case {
                    scene: &scene,
                    query,
                    filter,
                    expected: &expected,
                    name: self.expect.as_deref(),
                    start_distance,
                };
                let label = single.is_none().then_some(QueryLabel { number, recorded: None });
                self.explain_case(&case, label, number + 1 == numbers.end, &mut report)?;
            }
            report.finish()
        })
    }

    fn table(&self) -> Result<Vec<Ray>> {
        let table = self.rays.open_table(&self.scene.text)?;
        let (mut table, mut rays) =
            (table.ok_or("give the query with --from, and --dir or --to")?, Vec::new());
        while let Some(row) = table.next_row()? {
            rays.push(self.rays.of_row(row).map_err(|cause| table.error(cause))?);
        }
        console::warn(table.take_warnings());
        Ok(rays)
    }

    /// Explains the queries of a capture, and compares their answers with the recorded ones.
    fn replay(&self) -> Result {
        if self.rays != RayArgs::default()
            || self.filter != FilterArgs::default()
            || self.mover.swept()?.is_some()
            || self.scene.changes_geometry()
        {
            return Err(
                "a capture is replayed as it was recorded, so it takes no ray, shape, filter, pose or --weld; \
                        --shrink FILE.toml gives a scene that does"
                    .into(),
            );
        }
        let capture =
            memory::while_reading(&self.scene.path, || truecast_io::load_capture(&self.scene.path))?;
        let numbers = self.selected_queries(capture.numbers())?;
        self.check_name(&capture, numbers.clone())?;
        let (mut replay, mut report) = (capture.replay(), self.report());
        while let Some(call) = replay.next_call().filter(|call| call.number() < numbers.end) {
            let (number, scene) = (call.number(), call.scene());
            if number >= numbers.start {
                // Objects may be added and removed during a capture, so the expected one may not exist for
                // this query.
                let (filter, expected) =
                    (&call.filter(), &self.expected_in_capture(scene).unwrap_or_default());
                let case = Case {
                    scene,
                    query: call.query(),
                    filter,
                    expected,
                    name: self.expect.as_deref(),
                    start_distance: 0.0,
                };
                let label = QueryLabel { number, recorded: Some([*call.recorded(), call.answer()]) };
                self.explain_case(&case, Some(label), number + 1 == numbers.end, &mut report)?;
            }
        }
        let differing = report.differing();
        report.finish()?;
        if self.check && differing > 0 { Err(CheckFailed.into()) } else { Ok(()) }
    }

    /// Fails unless the expected object exists for at least one of the selected queries.
    fn check_name(&self, capture: &Capture, numbers: std::ops::Range<u64>) -> Result {
        let mut replay = capture.replay();
        while let Some(call) = replay.next_call().filter(|_| self.expect.is_some()) {
            if call.number() >= numbers.start
                && let outcome = self.expected_in_capture(call.scene())
                && (outcome.is_ok() || call.number() + 1 == numbers.end)
            {
                return outcome.map(drop);
            }
        }
        Ok(())
    }

    /// Returns the query numbers that `--query` selects from `all`.
    fn selected_queries(&self, all: std::ops::Range<u64>) -> Result<std::ops::Range<u64>> {
        if all.is_empty() && (self.query.is_some() || self.files.are_wanted()) {
            return Err("there is no query to explain".into());
        }
        let Some(query) = self.query else { return Ok(all) };
        match u64::try_from(query).ok().or(all.end.checked_add_signed(query)).filter(|it| all.contains(it)) {
            Some(number) => Ok(number..number + 1),
            None => {
                Err(format!("--query: the queries are numbered from {} to {}", all.start, all.end - 1).into())
            }
        }
    }

    /// Finds the expected objects by their own names, since a capture does not store parents.
    fn expected_in_capture(&self, scene: &Scene) -> Result<Vec<ObjectId>> {
        self.expected(scene, |name| objects_named(scene, &[], name))
    }

    /// Returns the objects that `named` finds for `--expect`, or else the panels that have a widget of that
    /// name.
    fn expected(
        &self,
        scene: &Scene,
        named: impl Fn(&str) -> Result<Vec<ObjectId>>,
    ) -> Result<Vec<ObjectId>> {
        let Some(name) = &self.expect else { return Ok(Vec::new()) };
        named(name).or_else(|cause| {
            let has_it = |panel: &Panel| panel.widgets().iter().any(|widget| widget.name() == name);
            let panels = scene.iter().filter(|(_, object)| object.shape().as_panel().is_some_and(has_it));
            let ids: Vec<_> = panels.map(|(id, _)| id).collect();
            if ids.is_empty() { Err(format!("--expect: {cause}").into()) } else { Ok(ids) }
        })
    }

    fn report(&self) -> Report<'_> {
        Report::new(self.unit(), self.json)
    }

    fn unit(&self) -> &Unit {
        static NONE: Unit = Unit { name: String::new(), factor: 1.0 };
        self.unit.as_ref().unwrap_or(&NONE)
    }

    /// Explains one query and adds it to the report. The files are written for the last query only.
    fn explain_case(
        &self,
        case: &Case<'_>,
        label: Option<QueryLabel>,
        is_last: bool,
        report: &mut Report<'_>,
    ) -> Result {
        let explanation = case.explain()?;
        if is_last {
            report.command = self.files.write(case, &explanation, self.unit(), self.mover.up)?;
        }
        report.add(case.scene, &explanation, label)
    }
}
