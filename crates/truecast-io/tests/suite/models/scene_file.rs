//! Reading scene files.

use truecast::{Channel, Panel, Response, Summary, Vec2, Vec3, Widget};

use super::gltf_builder::Gltf;
use super::*;

pub(super) const SAMPLE: &str = include_str!("../../fixtures/scene-v1.toml");
pub(super) const WEDGE: &str = include_str!("../../fixtures/wedge.obj");

#[test]
fn the_version_1_fixture_means_what_it_did() {
    let folder = Folder::new();
    folder.write("wedge.obj", WEDGE);
    for bytes in resaved(SAMPLE).into_iter().chain([SAMPLE.into()]) {
        let scene = folder.load("a.TOML", bytes).unwrap().scene;
        let all = [
            "wedge/ramp",
            "wedge/base",
            "prop",
            "ball",
            "ground",
            "window",
            "sail",
            "crate",
            "guard",
            "pillar",
            "tile",
            "rock",
            "hill",
            "menu",
        ];
        assert_eq!(names(&scene), all);
        let (down, along) = ([0.0, -1.0, 0.0], [1.0, 0.0, 0.0]);
        for (origin, direction, name, distance) in [
            ([1.0, 2.0, 10.5], down, "wedge/ramp", 1.5),
            ([1.0, 2.0, 20.5], down, "prop", 1.5),
            ([-3.0, 1.0, 4.0], along, "ball", 2.0),
            ([-9.0, 0.0, 0.0], down, "ground", 5.0),
            ([9.0, 0.4, 0.9], along, "window", 1.0),
            ([20.0, 0.9, 0.4], along, "crate", 8.5),
            ([35.0, 0.0, 0.0], along, "guard", 4.0),
            ([50.9, 5.0, 0.0], down, "pillar", 2.0),
            ([60.2, 1.0, 0.2], down, "tile", 1.0),
            ([71.0, 8.0, 1.0], down, "rock", 6.0),
            ([82.0, 8.0, -1.0], down, "hill", 5.0),
            ([78.0, 8.0, 1.0], down, "hill", 4.0),
        ] {
            let hit = cast(&scene, origin, direction).unwrap();
            assert_eq!(scene.get(hit.object).unwrap().name(), name);
            assert!((hit.distance - distance).abs() < 1e-12, "{name} at {}", hit.distance);
        }
        let (ball, window) = (object(&scene, "ball"), object(&scene, "window"));
        assert_eq!(
            (ball.layers(), ball.priority(), object(&scene, "sail").is_enabled()),
            (0b1001, -2, false)
        );
        let responses = [0, 1, 2, 3, 31].map(|channel| window.response(Channel::new(channel).unwrap()));
        assert_eq!(
            responses,
            [Response::Block, Response::Overlap, Response::Ignore, Response::Block, Response::Ignore]
        );
        assert!((window.transform().vector(Vec3::Z) - Vec3::X).length() < 1e-15);
        let simple = scene.cast(&Ray::new([1.0, 2.0, 20.5], down).unwrap(), &Filter::new().simple(true));
        assert_eq!(simple.unwrap().distance, 1.0);
        let (rock, felt) = (object(&scene, "rock"), object(&scene, "hill").material().unwrap());
        assert_eq!(rock.previous_transform().unwrap().point(Vec3::X).x, 70.0);
        assert_eq!(rock.drawn_transform().unwrap().point(Vec3::X).x, 73.0);
        assert_eq!(
            [felt.friction(), felt.restitution(), felt.drag(), felt.rolling_resistance()],
            [0.1, 0.2, 0.3, 0.4]
        );
        let save = Widget::new("Save", [10.0, 20.0], [100.0, 40.0]).unwrap().with_priority(3);
        let menu = Panel::new([1.6, 0.6], [800.0, 300.0]).unwrap().with_radius(2.0).unwrap();
        assert_eq!(
            object(&scene, "menu").shape().as_panel(),
            Some(&menu.with_one_sided(true).with_widget(save))
        );
    }
}

#[test]
fn a_file_used_twice_is_shared() {
    let folder = Folder::new();
    folder.write("models/door.obj", obj::SAMPLE);
    let text = "version = 1\n[[object]]\nname = 'a'\nmesh = 'models/door.obj'\n[[object]]\nmesh = './models/door.obj'";
    let scene = folder.load("a.toml", text).unwrap().scene;
    assert!(std::ptr::eq(mesh(object(&scene, "a")).triangles(), mesh(object(&scene, "object1")).triangles()));
}

#[test]
fn a_joined_model_keeps_its_places_fronts_and_uvs() {
    let (folder, mut gltf) = (Folder::new(), Gltf::triangle());
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.accessor(&[0, 0, 4, 0, 0, 8], 5121, "VEC2", 3).into();
    gltf.primitive()["attributes"]["NORMAL"] = gltf.accessor(&[1, 0, 0].repeat(3), 5121, "VEC3", 3).into();
    let mirrored = gltf.push("nodes", serde_json::json!({ "mesh": 0, "scale": [-2, 1, 1] }));
    gltf.json["scenes"][0]["nodes"] = serde_json::json!([0, mirrored]);
    folder.write("a.glb", gltf.glb());
    let scene = folder
        .load("a.toml", "version = 1\n[[object]]\nmesh = 'a.glb'\nsimple.mesh = 'a.glb'")
        .unwrap()
        .scene;
    let hit = cast(&scene, [-0.5, 0.5, 1.0], DOWN_Z).unwrap();
    assert_eq!((scene.len(), Summary::of(&scene).area, hit.triangle, hit.front), (1, 1.5, Some(1), true));
    assert_eq!((scene.uv(&hit), scene.smooth_normal(&hit)), (Some(Vec2::new(1.0, 4.0)), Some(-Vec3::X)));
}

#[test]
fn faults_are_named_with_their_line() {
    for (lines, words) in [
        ("plane = {}\npostion = [0, 0, 0]", "line 4: unknown key `postion`; did you mean `position`?"),
        ("plane = {}\ntranslation = [0, 0, 0]", "did you mean `position`?"),
        ("Sphere = { radius = 1 }", "did you mean `sphere`?"),
        ("sphere = { raduis = 1 }", "line 3: unknown key `raduis`; did you mean `radius`?"),
        ("sphere = { zzz = 1 }", "the keys here are radius"),
        ("sphere = {}", "line 3: sphere: `radius` is missing"),
        ("sphere = { radius = -1 }", "line 3: sphere: "),
        ("sphere = { radius = nan }", "line 3: radius: expected a finite number, found `nan`"),
        ("hull = { points = [[0,0,0], [1,0,0], [0,1,0], [1,1,0]] }", "line 3: hull: a hull needs points"),
        ("height_field = { size = [1, 1], heights = [[0, 0],\n[0]] }", "line 4: heights: this row has 1"),
        ("height_field = { size = [1, 1], heights = [] }", "line 3: height_field: "),
        ("shape = 'absent'", "line 3: shape: `[shapes]` has none of this name"),
        ("plane = {}\nmotion = { end = {}, velocity = [1, 0, 0] }", "line 4: velocity: `end` already gives"),
        ("mesh = { vertices = [], triangles = [], uv_indices = [] }", "`uvs` is missing"),
        ("mesh = { vertices = [], triangles = [], uvs = [[0, 0]] }", "line 3: uvs: expected 0 values"),
        ("name = 'a'", "line 2: object: it needs a shape"),
        ("sphere = { radius = 1 }\nplane = {}", "line 4: plane: there is a `sphere` too"),
        ("plane = {}\nposition = [1, 2]", "line 4: position: expected 3 values, found 2"),
        ("plane = {}\nposition = [1e40, 0, 0]", "line 2: its transform holds 1e40"),
        ("plane = {}\nrotation = [0, 90, 0]", "line 4: rotation: write `{ axis"),
        ("plane = {}\nrotation = { axis = [0, 0, 0], degrees = 1 }", "line 4: rotation: "),
        ("plane = {}\nscale = 1\nmatrix = []", "line 4: scale: `matrix` already places"),
        (
            "plane = {}\nmatrix = [[1,0,0,0], [0,1,0,0], [0,0,1,0], [5,0,0,1]]",
            "line 4: matrix: expected three rows",
        ),
        ("plane = {}\nlayers = [32]", "line 4: layers: they run from 0 to 31"),
        ("plane = {}\nchannels = { ignore = [32] }", "line 4: ignore: "),
        ("plane = {}\nchannels = { block = [1], ignore = [1] }", "listed twice"),
        ("mesh = { vertices = [[0, 0, 0]], triangles = [[0, 0, 1]] }", "line 3: mesh: triangle 0"),
        ("mesh = 'absent.obj'", "line 3: cannot read `absent.obj`"),
        ("mesh = 'a.toml'", "line 3: mesh: a scene file cannot hold another"),
        ("plane = {}\nplane = {}", "line 4: not valid TOML"),
        ("plane =\u{a0}{}", "the line has U+00A0"),
    ] {
        refused("a.toml", format!("version = 1\n[[object]]\n{lines}\n"), words);
    }
    refused("a.toml", "version = 3\nnovelty = 1", "line 1: version: the file is version 3");
    refused("a.toml", "[[object]]\nplane = {}", "must start with `version = 2`");
    refused("a.toml", "version = 1\n[[objects]]", "did you mean `object`?");
    refused("a.toml", "version = 1\n[object]", "two brackets");
    refused("a.toml", format!("a = {}", "[".repeat(100_000)), "not valid TOML");
}

#[test]
fn a_fault_in_a_model_names_the_model() {
    let folder = Folder::new();
    folder.write("bad.obj", "v 0 0\n");
    assert_error(
        folder.load("a.toml", "version = 1\n[[object]]\nmesh = 'bad.obj'"),
        "bad.obj",
        "line 1: expected 3",
    );
}

#[test]
fn quarter_turns_are_exact() {
    let columns = |rotation: &str| {
        let text = format!("version = 1\n[[object]]\nname = 'a'\nplane = {{}}\nrotation = {{ {rotation} }}");
        object(&clean("a.toml", text), "a").transform().columns().map(|column| column.to_array())
    };
    for rotation in [
        "axis = [0, 1, 0], degrees = 90",
        "axis = [0, -2, 0], degrees = 630",
        "quaternion = [0, 0.707, 0, 0.707]",
    ] {
        assert_eq!(columns(rotation), [[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]], "{rotation}");
    }
    for (rotation, first) in [
        ("axis = [1, 1, 0], degrees = 90", 0.5),
        ("axis = [0, 1, 0], degrees = 60", 0.5),
        ("quaternion = [1, 1, 0, 1]", 1.0 / 3.0),
    ] {
        assert!((columns(rotation)[0][0] - first).abs() < 1e-15, "{rotation}");
    }
}

#[test]
fn an_object_that_is_flattened_but_still_visible_is_reported() {
    let scaled = |scale| {
        format!("version = 1\n[[object]]\nname = 'decal'\nsphere = {{ radius = 1 }}\nscale = {scale}\n")
    };
    warned("a.toml", scaled("[3, 3, 0]"), "`decal` is scaled to zero along one axis");
    clean("a.toml", scaled("[0, 0, 0]"));
}

#[test]
fn a_small_file_cannot_ask_for_endless_curved_panels() {
    let panel = "[[object]]\npanel = { size = [1, 1], pixels = [1e9, 1], radius = 1 }\n";
    refused("a.toml", format!("version = 1\n{}", panel.repeat(2000)), "triangles of curved panels are more");
}
