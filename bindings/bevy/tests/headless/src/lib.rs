//! Bevy's own crates under the paths that the crate `bevy` gives them, and an app of them that needs no GPU.

use std::time::Duration;

pub use {
    bevy_app as app, bevy_asset as asset, bevy_camera as camera, bevy_ecs as ecs, bevy_gizmos as gizmos,
    bevy_log as log, bevy_math as math, bevy_mesh as mesh, bevy_picking as picking, bevy_time as time,
    bevy_transform as transform, bevy_window as window,
};

pub mod prelude {
    pub use crate::{
        app::prelude::*, asset::prelude::*, camera::prelude::*, ecs::prelude::*, gizmos::prelude::*,
        log::prelude::*, math::prelude::*, mesh::prelude::*, picking::prelude::*, time::prelude::*,
        transform::prelude::*, window::prelude::*,
    };
}

use prelude::*;

/// The viewport's width and height.
pub const PIXELS: u32 = 512;

/// Bevy's fixed step.
pub const TICK: Duration = Duration::from_micros(15_625);

/// Makes an app with a window, in which every frame but the first runs one fixed step.
pub fn headless() -> App {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        time::TimePlugin,
        TransformPlugin,
        AssetPlugin::default(),
        mesh::MeshPlugin,
        camera::CameraPlugin,
        PickingPlugin,
        InteractionPlugin,
        gizmos::GizmoPlugin,
    ))
    .insert_resource(time::TimeUpdateStrategy::ManualDuration(TICK));
    app.world_mut().spawn((Window::default(), window::PrimaryWindow));
    app
}

/// Makes a camera on that window, with the values that the renderer would compute for it.
pub fn camera(projection: Projection) -> impl Bundle {
    let mut camera = Camera::default();
    let mut projection = projection;
    projection.update(PIXELS as f32, PIXELS as f32);
    camera.computed.clip_from_view = projection.get_clip_from_view();
    camera.computed.target_info =
        Some(camera::RenderTargetInfo { physical_size: UVec2::splat(PIXELS), scale_factor: 1.0 });
    (camera, Camera3d::default(), projection)
}

/// Runs a headless app for a second.
pub fn run<M>(plugins: impl app::Plugins<M>) -> App {
    let mut app = headless();
    app.add_plugins(plugins).finish();
    (0..=64).for_each(|_| app.update());
    app
}
