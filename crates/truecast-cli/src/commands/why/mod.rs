//! `truecast why`.

mod command;
mod files;
mod report;

use clap::Args;
use truecast::capture::Capture;
use truecast::{Explanation, Filter, ObjectId, Panel, Query, Ray, Reason, Remedy, Scene};

use crate::args::{FilterArgs, MoverArgs, RayArgs, SceneArgs, objects_named};
use crate::{CheckFailed, Result, console, memory};
use files::FileArgs;
use report::{Label, Report, Unit};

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

/// A query with all that it is asked under.
struct Case<'a> {
    scene: &'a Scene,
    query: Query<'a>,
    filter: &'a Filter<'a>,
    expected: &'a [ObjectId],
    /// What was typed for them, which may be a widget's name.
    name: Option<&'a str>,
    /// How far along its ray a sweep starts. The command line counts distances from the ray's origin.
    head_start: f64,
}

impl Case<'_> {
    fn explain(&self) -> Result<Explanation> {
        let mut explanation = self.scene.explain(self.query, self.filter, self.expected.iter().copied())?;
        if let Some(name) = self.name {
            explanation.expect_widget(self.scene, self.query, name);
        }
        for finding in &mut explanation.findings {
            if let (Reason::Hit, Some(distance), _) | (_, _, Some(Remedy::RaiseMax(distance))) =
                (finding.reason, &mut finding.by, &mut finding.remedy)
            {
                *distance += self.head_start;
            }
        }
        Ok(explanation)
    }
}

impl Why {
    pub(crate) fn run(self) -> Result {
        if truecast_io::is_capture(&self.scene.path) { self.replay() } else { self.ask() }
    }

    /// Explains the queries that the options describe.
    fn ask(&self) -> Result {
        if self.check {
            return Err("--check: only a capture has answers to compare with".into());
        }
        let swept = self.mover.swept()?;
        let single = if swept.is_some() { self.rays.single_path()? } else { self.rays.single()? };
        let rays = single.map_or_else(|| self.table(), |ray| Ok(vec![ray]))?;
        let numbers = self.chosen(0..rays.len() as u64)?;
        let scene = self.scene.load()?;
        let (expected, mut report) =
            (self.expected(&scene, |name| scene.objects_named(name))?, self.report());
        self.filter.apply(&scene, |filter| {
            for number in numbers.clone() {
                let ray = rays[number as usize];
                let (query, head_start) = match swept.as_ref().map(|swept| swept.along(&ray)).transpose()? {
                    None => (ray.into(), 0.0),
                    Some(Some((sweep, head_start))) => (sweep.into(), head_start),
                    Some(None) => return Err("--min: the shape would start beyond --to".into()),
                };
                let case = Case {
                    scene: &scene,
                    query,
                    filter,
                    expected: &expected,
                    name: self.expect.as_deref(),
                    head_start,
                };
                let label = single.is_none().then_some(Label { number, recorded: None });
                self.tell(&case, label, number + 1 == numbers.end, &mut report)?;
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
        let numbers = self.chosen(capture.numbers())?;
        self.check_name(&capture, numbers.clone())?;
        let (mut replay, mut report) = (capture.replay(), self.report());
        while let Some(call) = replay.next_call().filter(|call| call.number() < numbers.end) {
            let (number, scene) = (call.number(), call.scene());
            if number >= numbers.start {
                // Objects come and go, so some queries may not have seen the expected one.
                let (filter, expected) =
                    (&call.filter(), &self.expected_in_capture(scene).unwrap_or_default());
                let case = Case {
                    scene,
                    query: call.query(),
                    filter,
                    expected,
                    name: self.expect.as_deref(),
                    head_start: 0.0,
                };
                let label = Label { number, recorded: Some([*call.recorded(), call.answer()]) };
                self.tell(&case, Some(label), number + 1 == numbers.end, &mut report)?;
            }
        }
        let differing = report.differing();
        report.finish()?;
        if self.check && differing > 0 { Err(CheckFailed.into()) } else { Ok(()) }
    }

    /// Fails unless one of the queries saw the expected object.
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

    fn chosen(&self, all: std::ops::Range<u64>) -> Result<std::ops::Range<u64>> {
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

    /// A capture keeps no parents.
    fn expected_in_capture(&self, scene: &Scene) -> Result<Vec<ObjectId>> {
        self.expected(scene, |name| objects_named(scene, &[], name))
    }

    /// The objects that `named` finds, or else the panels that have a widget of that name.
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

    fn tell(&self, case: &Case<'_>, label: Option<Label>, is_last: bool, report: &mut Report<'_>) -> Result {
        let explanation = case.explain()?;
        if is_last {
            report.command = self.files.write(case, &explanation, self.unit(), self.mover.up)?;
        }
        report.add(case.scene, &explanation, label)
    }
}
