//! Capture files: old ones, damaged ones and newer ones.

use truecast::capture::{Answer, Capture, Recorder};
use truecast::{Error, Filter, Geometry, Mesh, Object, Panel, Query, Ray, Scene, Shape, Transform, Widget};

use super::{replayed, through_bytes};

/// Together these files have every kind of record of version 1, except padding. Never regenerate them: they
/// prove that old files still open.
const VERSION_1: &[u8] = include_bytes!("../../fixtures/version-1.tcap");
const VERSION_1_PANEL: &[u8] = include_bytes!("../../fixtures/version-1-panel.tcap");
const VERSION_1_ATTRIBUTES: &[u8] = include_bytes!("../../fixtures/version-1-attributes.tcap");

/// The version 1 file after a change, with a correct length and checksum, as a faulty or newer writer would
/// produce.
fn altered(change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut file = VERSION_1[..VERSION_1.len() - 4].to_vec();
    change(&mut file);
    let length = file.len() as u64 + 4;
    file[12..20].copy_from_slice(&length.to_le_bytes());
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

fn record(kind: u8, contents: &[u8]) -> Vec<u8> {
    [&[kind][..], &(contents.len() as u64).to_le_bytes(), contents].concat()
}

fn refusal(file: &[u8]) -> String {
    Capture::from_bytes(file).unwrap_err().to_string()
}

#[test]
fn version_1_still_replays() {
    let capture = Capture::from_bytes(VERSION_1).unwrap();
    let distances: Vec<_> = replayed(&capture).iter().map(|answer| answer.distance()).collect();
    let shapes = [4.0, 4.5, 5.0, 4.75, 4.75, 4.5, 4.5, 5.0, 4.5].map(Some);
    let rest = [Some(2.0), Some(6.0), None, Some(3.75), None, None, Some(15.0)];
    assert_eq!(distances, [&shapes[..], &rest].concat());

    let mut replay = capture.replay();
    let call = replay.next_call().unwrap();
    let (_, ball) = call.scene().iter().next().unwrap();
    assert_eq!((ball.name(), ball.layers(), ball.priority()), ("bäll", 5, -2));
    assert!(matches!(ball.simple_shape().unwrap().geometry(), Geometry::Sphere { radius: 2.0, .. }));
    assert_eq!(ball.drawn_transform().unwrap().translation().x, 0.125);
    assert!(matches!(call.query(), Query::Ray(ray) if ray.origin().y == 5.0));
}

#[test]
fn a_panel_of_version_1_is_whole() {
    let capture = Capture::from_bytes(VERSION_1_PANEL).unwrap();
    let mut replay = capture.replay();
    let call = replay.next_call().unwrap();
    let save = Widget::new("Save", [10.0, 20.0], [100.0, 40.0]).unwrap().with_priority(3);
    let menu = Panel::new([1.6, 0.6], [800.0, 300.0]).unwrap().with_radius(2.0).unwrap();
    let (_, object) = call.scene().iter().next().unwrap();
    assert_eq!(object.shape().as_panel(), Some(&menu.with_one_sided(true).with_widget(save)));
    assert!((call.answer().distance().unwrap() - 2.0).abs() < 1e-3);
}

#[test]
fn a_recorder_that_saw_nothing_gives_an_empty_capture() {
    let capture = Capture::from_bytes(&Recorder::new(0).capture().to_bytes()).unwrap();
    assert!(capture.numbers().is_empty() && capture.replay().next_call().is_none());
}

#[test]
fn any_cut_or_flipped_bit_is_refused_as_damage() {
    for place in 0..VERSION_1.len() {
        assert!(refusal(&VERSION_1[..place]).contains("cut off"), "{place}");
        let mut file = VERSION_1.to_vec();
        file[place] ^= 1 << (place % 8);
        assert!(matches!(Capture::from_bytes(&file), Err(Error::DamagedCapture { .. })), "{place}");
    }
    assert!(refusal(&[VERSION_1, b"\n"].concat()).contains("too long"));
    assert!(refusal(b"version = 1\n").contains("another kind of file"));
}

#[test]
fn what_is_newer_is_refused_as_that_unless_it_is_a_remark() {
    let message = refusal(&altered(|file| file[8] = 2));
    assert_eq!(
        message,
        "the capture needs a newer Truecast: it is version 2, and this one reads up to version 1"
    );
    let message = refusal(&altered(|file| file.extend(record(63, b"torus"))));
    assert!(message.contains("newer Truecast") && message.contains("kind 63"), "{message}");
    let remarked = Capture::from_bytes(&altered(|file| file.extend(record(200, b"frame 7")))).unwrap();
    assert_eq!(replayed(&remarked).len(), 16);
}

#[test]
fn a_faulty_record_is_refused_with_its_place_and_cause() {
    let endless_mesh = [&[1][..], &u64::MAX.to_le_bytes()].concat();
    let faults = [
        (record(16, &(-1f64).to_le_bytes()), "radius must be positive"),
        (record(17, &[0]), "1 bytes are left over"),
        (record(22, &endless_mesh), "it needs 4 more bytes"),
        (record(225, &[0; 9]), "must follow their mesh"),
        (record(66, &[99, 0, 0, 0]), "there is no shape 99"),
    ];
    for (record, cause) in faults {
        let message = refusal(&altered(|file| file.extend(record)));
        assert!(
            message.contains(cause) && message.contains(&format!("byte {}", VERSION_1.len() - 4)),
            "{message}"
        );
    }
    let name = VERSION_1.windows(5).position(|bytes| bytes == "bäll".as_bytes()).unwrap();
    assert!(refusal(&altered(|file| file[name - 14] = 0xff)).contains("may be empty"));
}

#[test]
fn a_small_file_cannot_ask_for_endless_curved_panels() {
    let sizes = [1.0, 1.0, 1e9, 1.0f64].map(f64::to_le_bytes).concat();
    let panel = record(25, &[&sizes[..], &[1], &1f64.to_le_bytes(), &[0; 9]].concat());
    assert!(Capture::from_bytes(&altered(|file| file.extend(panel.repeat(3)))).is_ok());
    assert!(refusal(&altered(|file| file.extend(panel.repeat(1000)))).contains("curved panels have more"));
}

#[test]
fn a_long_name_is_not_copied_for_each_property() {
    const NAME_BYTES: usize = 100_000;
    let (id_and_stamp, name, shape_and_pose) = ([0; 16], vec![b'a'; NAME_BYTES], [0; 100]);
    let object = [&id_and_stamp[..], &(NAME_BYTES as u64).to_le_bytes(), &name, &shape_and_pose].concat();
    let file = altered(|file| file.extend([record(2, &object), record(129, &[]).repeat(200)].concat()));
    let used = allocation_counter::measure(|| assert!(Capture::from_bytes(&file).is_ok()));
    assert!(used.bytes_total < 20 * NAME_BYTES as u64, "{used:?}");
}

#[test]
fn wrong_values_under_a_right_checksum_are_refused_or_replayed_and_never_panic() {
    let (mut refused, mut differing) = (0, 0);
    for place in 20..VERSION_1.len() - 4 {
        let value = [0, 1, 0x7f, 0xff, 0xf0][place % 5];
        let Ok(capture) = Capture::from_bytes(&altered(|file| file[place] = value)) else {
            refused += 1;
            continue;
        };
        let mut replay = capture.replay();
        while let Some(call) = replay.next_call() {
            differing += usize::from(!call.answer().is_identical(call.recorded()));
        }
    }
    assert!(refused > 300 && differing > 300, "{refused} refused, {differing} differ");
}

#[test]
fn answers_differ_by_a_single_bit() {
    let Answer::Cast(Some(mut hit)) = replayed(&Capture::from_bytes(VERSION_1).unwrap())[0] else { panic!() };
    let before = Answer::Cast(Some(hit));
    hit.normal.x = -hit.normal.x;
    assert!(Answer::Cast(Some(hit)) == before && !Answer::Cast(Some(hit)).is_identical(&before));
    assert!(!Answer::Cast(None).is_identical(&Answer::Any(false)));
}

fn capture_of(scene: &Scene) -> Capture {
    let recorder = Recorder::new(0);
    recorder.cast(scene, &Ray::new([0.25, 0.5, 5.0], [0.0, 0.0, -1.0]).unwrap(), &Filter::new());
    recorder.capture()
}

#[test]
fn uvs_and_normals_are_kept_with_a_mesh_that_stays_shared() {
    let mesh =
        Mesh::new(vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0f32]], vec![[0, 1, 2]]).unwrap();
    let mesh = mesh.with_normals(vec![[1.0, 0.0, 0.0]], Some(vec![[0; 3]])).unwrap();
    let mesh = mesh.with_uvs(vec![[0.0, 0.0], [4.0, 0.0], [0.0, 8.0]], None).unwrap();
    let mut scene = Scene::new();
    scene.add(Object::new("sail", mesh.clone())).unwrap();
    let behind = Transform::from_translation([0.0, 0.0, -1.0]);
    scene
        .add(
            Object::new("ball", Shape::sphere(0.1).unwrap())
                .with_simple_shape(mesh.clone())
                .with_transform(behind),
        )
        .unwrap();
    for capture in [through_bytes(&capture_of(&scene)), Capture::from_bytes(VERSION_1_ATTRIBUTES).unwrap()] {
        let mut replay = capture.replay();
        let call = replay.next_call().unwrap();
        let (scene, Answer::Cast(Some(hit))) = (call.scene(), call.answer()) else { panic!("it missed") };
        assert_eq!(scene.uv(&hit), Some([1.0, 4.0].into()));
        assert_eq!(scene.smooth_normal(&hit), Some([1.0, 0.0, 0.0].into()));
        let [sail, ball] = ["sail", "ball"].map(|name| scene.get(scene.find(name).unwrap()).unwrap());
        let [one, other] = [sail.shape(), ball.simple_shape().unwrap()].map(|it| it.as_mesh().unwrap());
        assert!(std::ptr::eq(one.triangles(), other.triangles()));
    }
}

#[test]
fn a_scene_that_once_held_over_a_million_objects_is_read_back() {
    // A capture of such a scene holds only the objects that are left, so one object in a high slot is enough.
    let (slot, plane) = (1_200_000_u32, record(17, &[]));
    let id = [&u64::from(slot).to_le_bytes()[..], &slot.to_le_bytes()].concat();
    let pose = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0f64].map(f64::to_le_bytes).concat();
    let object = record(2, &[&id[..], &[0; 16], &pose].concat());
    let query = capture_of(&Scene::new()).to_bytes();
    let file = |padding: usize| {
        altered(|file| {
            file.truncate(20);
            file.extend(
                [&plane, &object, &query[20..query.len() - 4], &record(255, &vec![0; padding])].concat(),
            );
        })
    };
    assert!(refusal(&file(0)).contains("may be empty"));
    let capture = through_bytes(&Capture::from_bytes(&file(200_000)).unwrap());
    assert_eq!(capture.numbers(), 0..1);
}

#[test]
fn a_scene_of_many_curved_panels_is_read_back() {
    let mut scene = Scene::new();
    let mut triangles = 0;
    while triangles < 4_700_000 {
        let panel: Shape = Panel::new([1.0, 1.0], [1e9, 1.0]).unwrap().with_radius(1.0).unwrap().into();
        triangles += panel.as_mesh().unwrap().triangles().len();
        scene.add(Object::new("menu", panel).with_enabled(false)).unwrap();
    }
    assert_eq!(through_bytes(&capture_of(&scene)).numbers(), 0..1);
}
