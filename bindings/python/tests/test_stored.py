"""Pickles and scene files keep all that a query can see, and loading fails with an exception."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from bits import assert_same

from truecast import Material, Scene, Shape, transform

DOWN = [0, 0, -1]
SAIL = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 4 0\nvt 0 8\nvn 1 0 0\nf 1/1/1 2/2/1 3/3/1\n"


def pickled(scene: Scene, _: Path) -> Scene:
    again: Scene = pickle.loads(pickle.dumps(scene))
    return again


def saved(scene: Scene, folder: Path) -> Scene:
    scene.save(folder / "saved.toml")
    return Scene.load(folder / "saved.toml")


def test_a_pickle_of_version_1_is_whole() -> None:
    """The fixture was written by the first release, and must never be written again."""
    stored = pickle.loads((Path(__file__).parent / "fixtures" / "version-1.pickle").read_bytes())
    scene = stored["scene"]
    names = ["ball", "crate", "guard", "pillar", "pane", "rock", "hill", "sail", "twin"]
    assert [(it.id, it.name) for it in scene] == list(enumerate(names, 1))
    kinds = ["sphere", "cuboid", "capsule", "cylinder", "rectangle", "hull", "height_field", "mesh", "mesh"]
    assert [it.shape.kind for it in scene] == kinds
    ball = scene["ball"]
    assert (ball.material, ball.priority) == (Material(friction=0.1), -3)
    assert (ball.responses, ball.layers) == ({2: "overlap"}, 9)
    assert (list(ball.motion.velocity), list(scene["guard"].motion.velocity)) == ([2, 0, 0], [4, 0, 0])
    assert not scene["pillar"].enabled and scene["crate"].simple_shape.kind == "sphere"
    assert_same(scene.cast([[0, 0, 5], [10, 0, 5]], DOWN), stored["hits"])
    assert scene.add(Shape.plane()).id == 11
    assert stored["shape"].to_mesh()[0].tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0.1]]
    replay = stored["capture"].replay()
    assert replay.identical.all() and replay.distance.tolist() == [4.5, 3]


@pytest.mark.parametrize("again", [pickled, saved])
def test_uvs_and_normals_are_kept(tmp_path: Path, again: Callable[[Scene, Path], Scene]) -> None:
    (tmp_path / "sail.obj").write_text(SAIL)
    scene = Scene.load(tmp_path / "sail.obj")
    scene.add(pickle.loads(pickle.dumps(scene["sail"].shape)), "twin", transform([5, 0, 0]))
    scene = again(scene, tmp_path)
    surface = scene.surface(scene.cast([[0.25, 0.5, 1], [5.25, 0.5, 1]], DOWN))
    assert surface.uv.tolist() == [[1, 4]] * 2 and surface.smooth_normal.tolist() == [[1, 0, 0]] * 2


@pytest.mark.parametrize("again", [pickled, saved])
def test_instances_still_share_their_mesh(tmp_path: Path, again: Callable[[Scene, Path], Scene]) -> None:
    random, scene = np.random.default_rng(1), Scene()
    shape = Shape.mesh(random.random((3000, 3)), np.arange(3000).reshape(-1, 3))
    scene.add_all([shape] * 100, transforms=[transform([it, 0, 0]) for it in range(100)])
    assert len(pickle.dumps(again(scene, tmp_path))) < 2 * len(pickle.dumps(shape))


def test_names_are_read_in_the_encoding_given(tmp_path: Path) -> None:
    (tmp_path / "door.obj").write_bytes(f"o 门\n{SAIL}".encode("gbk"))
    with pytest.raises(ValueError, match="encoding"):
        Scene.load(tmp_path / "door.obj")
    assert "门" in Scene.load(tmp_path / "door.obj", encoding="gbk")


LOAD_UNDER_CAPS = """
import resource, sys, truecast
truecast.set_threads(2)
truecast.Scene.from_mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]] * 50_000)
for megabytes in range(10, 1000, 10):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), -1))
    try:
        print(len(truecast.Scene.load(sys.argv[1])))
        break
    except MemoryError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space as Linux does")
def test_a_file_that_is_too_large_for_memory_raises(tmp_path: Path) -> None:
    count = 500_000
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\nproperty float x\nproperty float y\n"
        f"property float z\nelement face {count}\nproperty list int int vertex_indices\nend_header\n"
    )
    vertices = np.cumsum(np.random.default_rng(1).random((count, 3)), 0).astype("<f4")
    faces = np.insert(np.minimum(np.arange(count)[:, None] + [0, 1, 2], count - 1), 0, 3, 1).astype("<i4")
    (tmp_path / "large.ply").write_bytes(header.encode() + vertices.tobytes() + faces.tobytes())
    command = [sys.executable, "-c", LOAD_UNDER_CAPS, str(tmp_path / "large.ply")]
    *refusals, objects = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert objects == "1" and refusals
    assert all("large.ply" in it and "not enough memory" in it for it in refusals)
