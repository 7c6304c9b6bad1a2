import csv
import io
import json

import numpy as np
import pytest

import seint_core as sc
from pages.collection.study import Study
from seint_core.cli import main
from seint_core.collection.distances import DISTANCES
from seint_core.collection.reading.catalogue import catalogue
from seint_core.collection.reading.sweep import Sweep
from seint_core.polar import Options
from tests.geometry import as_trimesh, posed, remeshed, rotation


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two exports of a rook, a taller rook, a torus and a broken file."""
    root, rng = tmp_path_factory.mktemp("shapes"), np.random.default_rng(0)
    rook = sc.gallery.get("rook")
    shapes = {
        "chess/=1+1.stl": rook,
        "chess/again.obj": posed(remeshed(rook, rng), rng),
        "chess/tall.ply": sc.Shape(rook.vertices * [1, 1, 1.06], rook.faces),
        "rings/torus.off": sc.gallery.get("torus"),
    }
    for name, shape in shapes.items():
        (root / name).parent.mkdir(exist_ok=True)
        as_trimesh(shape).export(root / name)
    (root / "rings/broken.stl").write_bytes(b"solid nothing")
    return root


@pytest.mark.parametrize("distance", ["seint", "likeness"])
def test_a_folder_is_measured_past_a_bad_file(folder, distance):
    found = sc.compare_all(folder, distance=distance)
    assert list(found.failures) == ["rings/broken.stl"]
    assert found.labels == ("chess", "chess", "chess", "rings")
    assert [name for name, _ in found.nearest("chess/again.obj", 2)] == ["chess/=1+1.stl", "chess/tall.ply"]
    assert found.duplicates() == [("chess/=1+1.stl", "chess/again.obj")]
    assert found.odd_ones(1)[0][0] == "rings/torus.off"
    assert found.agreement == 0.75


def test_the_matrix_is_that_of_the_files(folder):
    found = sc.compare_all(folder, reduce="mean", samples=300)
    assert found.title == "ISEINT"
    assert found.matrix == pytest.approx(
        sc.distance_matrix([folder / n for n in found.names], reduce="mean", samples=300), rel=1e-4
    )


@pytest.mark.parametrize("distance", DISTANCES)
def test_every_distance_gives_a_map(rng, distance):
    clouds = [rng.normal(size=(24, 3)) * rng.uniform(0.3, 2, 3) for _ in range(3)]
    found = sc.compare_all(clouds, distance=distance)
    assert (found.matrix + np.eye(3) > 0).all() and found.map().stress < 0.5


def test_clouds_used_whole_are_duplicates_after_rounding(rng):
    cloud = rng.normal(size=(60, 3))
    shapes = [cloud, rng.normal(size=(60, 3)), (cloud @ rotation(rng)).round(4), cloud * [1, 1, 1.02]]
    assert sc.compare_all(shapes).duplicates() == [("shape 1", "shape 3")]


def test_an_option_without_bearing_is_refused(folder):
    with pytest.raises(sc.OptionError, match="power has no bearing"):
        sc.compare_all(folder, distance="likeness", power=2)


def test_no_usable_file_is_an_error():
    with pytest.raises(sc.ShapeError, match=r"None of the 2 files.*a\.stl"):
        sc.compare_all({"a.stl": b"", "b.stl": b""})


def test_interrupted_work_is_not_done_again(rng):
    seen = []

    def interrupt(done, total):
        raise KeyboardInterrupt

    sweep = Sweep(rng.random((5, 4, 2)), lambda shape: seen.append(shape.name))
    with pytest.raises(KeyboardInterrupt):
        sweep.finish(interrupt)
    assert sweep.done == 1
    assert len(sweep.finish().values) == len(seen) == 5


def test_a_study_can_make_do_with_what_it_has_read(rng):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    clouds = rng.random((9, 12, 2))
    study = Study(catalogue(clouds))
    assert len(study.measured("seint", Options(), lambda _: None)) == 9
    with pytest.raises(KeyboardInterrupt):
        study.measured("likeness", Options(), lambda _: interrupt)
    study.settle()
    assert study.measured("seint", Options(), lambda _: None).matrix == pytest.approx(
        sc.distance_matrix(clouds[:3]), rel=1e-4
    )
    assert len(study.measured("likeness", Options(), lambda _: None)) == 3


def test_the_command_prints_csv_that_holds_no_formula(folder, capsys):
    assert main(["matrix", str(folder / "chess"), "--samples", "300"]) == 0
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert rows[0] == ["measured shape", "'=1+1.stl", "again.obj", "tall.ply"] and rows[1][0] == "'=1+1.stl"
    assert float(rows[2][3]) == pytest.approx(
        sc.distance(folder / "chess/again.obj", folder / "chess/tall.ply", samples=300), rel=1e-4
    )


def test_the_command_writes_files_and_keeps_old_ones(folder, tmp_path, capsys):
    (labels := tmp_path / "kinds.csv").write_text("torus;@round\n")
    command = [
        "matrix",
        str(folder),
        "--labels",
        str(labels),
        "--map",
        str(tmp_path / "map.csv"),
        "--json",
        "--duplicates",
    ]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "Left out rings/broken.stl" in printed.err
    assert json.loads(printed.out)["duplicates"] == [["chess/=1+1.stl", "chess/again.obj"]]
    assert (
        (tmp_path / "map.csv")
        .read_text("utf-8-sig")
        .splitlines()[-1]
        .startswith(""""rings/torus.off","'@round",""")
    )
    assert main(command) == 2 and "exists" in capsys.readouterr().err
    assert main([*command[:4], "--output", str(labels), "--overwrite"]) == 2
    assert labels.read_text() == "torus;@round\n"


def test_results_saved_among_the_shapes_are_not_shapes(tmp_path, rng, capsys):
    for name in "abc":
        np.save(tmp_path / name, rng.random((9, 3)))
    (labels := tmp_path / "labels.csv").write_text("a,first\n")
    command = [
        "matrix",
        str(tmp_path),
        "--overwrite",
        "--json",
        "--map",
        str(tmp_path / "map.csv"),
        "--output",
    ]
    for _ in range(2):
        assert main([*command, str(tmp_path / "distances.csv")]) == 0
        assert json.loads(capsys.readouterr().out)["names"] == ["a.npy", "b.npy", "c.npy"]
    assert main([*command, str(labels)]) == 2 and labels.read_text() == "a,first\n"


def test_only_frames_are_a_sequence(rng):
    assert sc.compare_all({f"run #{n}": rng.random((5, 2)) for n in range(4)}).is_sequence
    assert not sc.compare_all({f"part #{n}.stl": rng.random((5, 2)) for n in range(4)}).is_sequence
