//! `truecast why`.

use clap::Args;
use truecast::{ObjectId, Query, Scene};

use crate::args::{FilterArgs, MoverArgs, RayArgs, SceneArgs, objects_named};
use crate::{Result, findings};

/// Say why a ray or a sweep misses, by how much, and what would make it hit
#[derive(Args)]
#[command(
    override_usage = "truecast why <SCENE> --from <P> <--dir <V>|--to <P>> [--expect <NAME>] [OPTIONS]"
)]
#[command(mut_arg("rays", |rays| rays.hide(true)))]
#[command(after_help = "Examples:
  truecast why level.glb --from 0,1.6,0 --dir -z --max 2 --expect Door
  truecast why level.glb --from -4,1,0 --to 4,1,0 --capsule 0.3,1.8 --json")]
pub(crate) struct Why {
    #[command(flatten)]
    scene: SceneArgs,

    /// The object that should be hit; without it, the likeliest are reported
    #[arg(long, value_name = "NAME")]
    expect: Option<String>,

    /// Print this after each length, such as m or mm
    #[arg(long, value_name = "NAME")]
    unit: Option<String>,

    /// Print one JSON document
    #[arg(long)]
    json: bool,

    /// Accepted so that a cast can be pasted; the first hit is what is explained
    #[arg(long, alias = "any", hide = true)]
    all: bool,

    #[command(flatten)]
    ray: RayArgs,

    #[command(flatten)]
    mover: MoverArgs,

    #[command(flatten)]
    filter: FilterArgs,
}

impl Why {
    pub(crate) fn run(self) -> Result {
        let ray = self.ray.single()?.ok_or("--rays: `why` explains one query; give it with --from")?;
        let query = self.mover.sweep(&ray)?.map_or(Query::Ray(ray), Query::Sweep);
        let scene = self.scene.load()?;
        let expected = self.expected(&scene)?;
        let explanation = self.filter.apply(&scene, |filter| Ok(scene.explain(query, filter, expected)?))?;
        findings::print(&scene, &explanation, self.unit.as_deref().unwrap_or_default(), self.json)
    }

    fn expected(&self, scene: &Scene) -> Result<Vec<ObjectId>> {
        let Some(name) = &self.expect else { return Ok(Vec::new()) };
        objects_named(scene, name).map_err(|cause| format!("--expect: {cause}").into())
    }
}
