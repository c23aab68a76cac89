//! A mouse clicks a button on a sign that faces the camera: from screen to ray to panel to pixel.
//!
//! `cargo run -p truecast --example point_and_click`

use truecast::ui::{Billboard, Facing, Pointer, PointerSettings};
use truecast::{Camera, Error, Filter, Object, Panel, Scene, Vec3, Widget};

fn main() -> Result<(), Error> {
    let panel = Panel::new([1.0, 0.5], [400.0, 200.0])?.with_widget(Widget::new(
        "Save",
        [150.0, 80.0],
        [100.0, 40.0],
    )?);
    let mut billboard = Billboard::new(Facing::Upright, panel.size())?;
    let (mut scene, filter) = (Scene::new(), Filter::new());
    let sign = scene.add(Object::new("sign", panel))?;

    let camera = Camera::perspective([2.0, 0.5, 2.0], Vec3::ZERO, Vec3::Y, 1.0, [1280, 720])?;
    let mut mouse = Pointer::new(PointerSettings::MOUSE);
    for (x, is_down) in [(100.0, false), (550.0, false), (640.0, false), (640.0, true), (641.0, false)] {
        billboard.place(&mut scene, sign, &camera, Vec3::ZERO, &filter, 1.0 / 60.0)?;
        for event in mouse.update(&scene, camera.visible_ray([x, 360.0]), is_down, &filter) {
            let name = event.target.name(&scene).unwrap_or("what was removed");
            println!("{:?} {name} at pixel {:.0},{:.0}", event.kind, event.pixel.x, event.pixel.y);
        }
    }
    Ok(())
}
