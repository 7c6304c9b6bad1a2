import gc
import io
import json
import pickle
import subprocess
import sys
import weakref
from importlib import resources

import numpy as np
import plotly.graph_objects as go
import pytest
import trimesh
from manifold3d import Manifold

import seint_core as sc
from seint_core.cli import main
from seint_core.comparison import aligned_file, deviation_ply, json_text, transform_text
from seint_core.plots.alignment import close_up, cut_percent, cut_position, deviation_views, overlay
from seint_core.plots.deviation import cross_section, deviation_histogram
from seint_core.plots.report import report_html
from tests.browser import drag, middle, until
from tests.comparison.pairs import box, compare, pit, scan, shape_of
from tests.geometry import as_trimesh, posed

NAME = "</script><img src=x onerror=alert(1)> $x$ {{ 1 }}.stl"


def read(data, kind):
    return trimesh.load(io.BytesIO(data), file_type=kind, process=False)


def test_json_and_the_transform_keep_every_digit(drilled):
    fields = json.loads(json_text(drilled))
    assert (fields["verdict"], fields["deviation"]["max"]) == ("different", drilled.deviation.max)
    assert fields["regions"][0]["centre"] == list(drilled.regions[0].centre)
    assert np.array_equal(fields["transform"], drilled.transform)
    assert np.array_equal(np.loadtxt(io.StringIO(transform_text(drilled))), drilled.transform)


def test_trimesh_reads_the_exported_meshes(drilled):
    assert np.array_equal(read(aligned_file(drilled), "ply").vertices, drilled.aligned.vertices)
    assert read(aligned_file(drilled, "stl"), "stl").bounds == pytest.approx(
        as_trimesh(drilled.a).bounds, abs=1e-3
    )
    painted = read(deviation_ply(drilled), "ply")
    values = painted.metadata["_ply_raw"]["vertex"]["data"]["deviation"]
    assert values.min() == pytest.approx(-3, abs=0.01)
    assert painted.vertices[values.argmin()] == pytest.approx([34, 8, 3], abs=1.6)


def test_a_cloud_is_exported_whole_and_not_as_stl(rng):
    result = compare(box(3, 2, 1), scan(box(3, 2, 1), 500, rng))
    assert len(read(deviation_ply(result), "ply").vertices) == 500
    assert result.section("z", 0.5).b.shape[1:] == (1, 2)
    with pytest.raises(sc.OptionError, match="PLY"):
        aligned_file(result, "stl")


def test_the_figures_are_valid_and_hold_each_whole_shape(drilled):
    histogram, section = (
        go.Figure(f.to_dict()) for f in (deviation_histogram(drilled), cross_section(drilled, "x", 34))
    )
    assert [sum(bars.y) for bars in deviation_histogram(drilled).data] == pytest.approx([100, 100])
    assert (histogram.layout.yaxis.type, section.layout.xaxis.title.text) == ("log", "y")


def test_the_report_works_offline_and_keeps_names_as_text(drilled, tmp_path, browser):
    named = compare(sc.Shape(drilled.a.vertices, drilled.a.faces, name=NAME, notes=(NAME,)), drilled.b)
    flat, unaligned = (
        compare(sc.gallery.get("cat"), sc.gallery.get("fish")),
        compare(sc.gallery.get("cat"), drilled.a),
    )
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    for index, result in enumerate((unaligned, flat, named)):
        (path := tmp_path / f"{index}.html").write_text(report_html(result), encoding="utf-8")
        page.goto(path.as_uri())
        page.locator("#histogram .main-svg").first.wait_for()
        assert page.locator(".sentence").inner_text() == result.sentence
    assert NAME in page.locator(".files").inner_text()
    assert page.locator("#histogram .legendtext").first.text_content() == f"A: {NAME}"
    assert page.locator("img").count() == 0

    def cameras():
        return page.evaluate(
            "[...document.querySelectorAll('.scene')].slice(0, 2).map(s => s._fullLayout.scene._scene.getCamera())"
        )

    def eyes():
        return np.array([list(camera["eye"].values()) for camera in cameras()])

    before = eyes()
    page.locator("#views").scroll_into_view_if_needed()
    x, y = middle(page.locator(".scene").first)
    drag(page, (x, y), (x + 80, y))
    until(page, lambda: np.abs(eyes()[1] - before[1]).max() > 0.1 and np.allclose(*eyes(), atol=0.02))
    page.get_by_text("Show 1").click()
    goal = {part: list(at.values()) for part, at in close_up(named, named.regions[0]).items()}
    until(page, lambda: np.allclose(eyes(), goal["eye"], atol=0.01))
    assert (np.linalg.norm(eyes() - goal["center"], axis=1) < 0.6).all()
    assert problems == []
    page.context.close()


def test_the_views_open_facing_the_worst_change():
    block = Manifold.cube((60, 40, 20), center=True)
    result = compare(shape_of(block), shape_of(block - pit((5, 5, -10), 3) - pit((0, -20, 0))))
    assert all(view.layout.scene.camera.eye.z < -0.7 for view in (*deviation_views(result), overlay(result)))
    bump = scan(shape_of(block + pit((5, 5, -10), 5)), 3000, np.random.default_rng(0))
    assert overlay(compare(result.a, bump)).layout.scene.camera.eye.z < 0
    assert overlay(compare(result.a, result.a)).layout.scene.camera.eye.z > 0


def test_a_flight_goes_round_the_shape(browser):
    page = browser.new_page()
    script = (resources.files("seint_core.plots") / "viewpoint.js").read_text(encoding="utf-8")
    page.add_script_tag(content=f"{script}window.fly = {{ route, point, list }};", type="module")
    page.wait_for_function("window.fly")
    # From a close-up on top of a ball of radius 0.45 to one underneath it.
    eyes = page.evaluate("""() => {
      const up = fly.point([0, 1, 0]);
      const camera = (z) => ({ center: fly.point([0, 0, 0.45 * z]), eye: fly.point([0, 0, 0.87 * z]), up });
      const at = fly.route(camera(1), camera(-1));
      return Array.from({ length: 101 }, (_, i) => fly.list(at(i / 100).eye));
    }""")
    assert np.array(eyes)[[0, -1]] == pytest.approx(np.array([[0, 0, 0.87], [0, 0, -0.87]]))
    assert np.linalg.norm(eyes, axis=1).min() > 0.5
    assert np.linalg.norm(np.diff(eyes, axis=0), axis=1).max() < 0.15
    page.context.close()


@pytest.fixture
def files(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    for name, shape in ("a", box(3, 2, 1)), ("turned", posed(box(3, 2, 1), rng)), ("longer", box(3.2, 2, 1)):
        as_trimesh(shape).export(f"{name}.stl")
    return tmp_path


def run(*arguments):
    return main(["compare", "--samples", "64", *arguments])


def test_check_sets_the_exit_status(files, capsys):
    assert run("a.stl", "turned.stl", "--check") == 0
    assert capsys.readouterr().out.startswith("same: A and B are the same shape")
    assert [
        run("a.stl", "longer.stl", *flags) for flags in ([], ["--check"], ["--check", "--tolerance", "0.3"])
    ] == [0, 1, 0]


def test_the_command_writes_what_it_is_asked_for(files, capsys):
    outputs = ["--report", "r.html", "--aligned", "b.STL", "--deviation", "d.ply", "--transform", "t.txt"]
    assert run("a.stl", "turned.stl", "--json", *outputs) == 0
    assert np.array_equal(json.loads(capsys.readouterr().out)["transform"], np.loadtxt("t.txt"))
    assert sc.load("b.STL").vertices.max(axis=0) == pytest.approx([1.5, 1, 0.5], abs=1e-4)
    assert sc.load("d.ply").face_areas.sum() == pytest.approx(22, rel=1e-4)
    assert "the same shape" in (files / "r.html").read_text(encoding="utf-8")
    assert run("a.stl", "longer.stl", "--transform", "t.txt", "--overwrite") == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--report", "a.stl"], "replace an input"),
        (["--aligned", "./turned.stl", "--overwrite"], "replace an input"),
        (["--aligned", "link.stl", "--overwrite"], "replace an input"),
        (["--aligned", "longer.stl"], "exists"),
        (["--report", "longer.stl", "--overwrite"], "ends in .html"),
        (["--report", "nowhere/r.html"], "no folder"),
        (["--aligned", "x.ply", "--deviation", "x.ply"], "same file name"),
        (["--tolerance", "-1"], "tolerance"),
    ],
)
def test_the_command_loses_no_file(flags, words, files, capsys):
    (files / "link.stl").hardlink_to("a.stl")
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert run("a.stl", "turned.stl", *flags) == 2
    assert words in capsys.readouterr().err
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_importing_loads_no_heavy_library():
    script = "import sys, seint_core.cli; print(sys.modules.keys() & {'igl', 'scipy', 'plotly', 'trimesh', 'jinja2'})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_result_can_be_pickled(drilled, rng):
    for result in drilled, compare(box(3, 2, 1), scan(box(3, 2, 1), 2000, rng)):
        copy = pickle.loads(pickle.dumps(result))
        assert copy.to_dict() == result.to_dict()
        assert np.array_equal(copy.painted[0].values, result.painted[0].values, equal_nan=True)


@pytest.mark.parametrize("scanned", [False, True])
def test_a_result_is_freed_without_the_cycle_collector(scanned, rng):
    b = sc.gallery.get("drilled bracket")
    gc.disable()
    try:
        result = compare(sc.gallery.get("bracket"), scan(b, 8000, rng) if scanned else b)
        report_html(result)
        surfaces = [weakref.ref(surface) for surface in result.placement.surfaces]
        del result
        assert [surface() for surface in surfaces] == [None, None]
    finally:
        gc.enable()


def test_an_stl_that_would_move_the_shape_is_refused():
    block = box(3, 2, 1)
    result = compare(sc.Shape(block.vertices + 5e6 + 0.123, block.faces), block)
    with pytest.raises(sc.OptionError, match=r"single precision.*PLY"):
        aligned_file(result, "stl")
    assert read(aligned_file(result, "ply"), "ply").bounds.mean() == pytest.approx(5e6 + 0.123, abs=1e-4)


def test_pins_and_cuts_go_to_the_peak():
    block = Manifold.cube((80, 40, 20))
    # A long shallow groove, with a pit at one end.
    groove = Manifold.cube((60, 4, 1)).translate((10, 18, 19.5)) + pit((68, 20, 20), 3)
    result = compare(shape_of(block), shape_of(block - groove))
    (region,) = result.regions
    assert region.position == pytest.approx((68, 20, 17), abs=0.7)
    assert cut_position(result, "x", cut_percent(result, "x", region)) == pytest.approx(region.position[0])
    assert cross_section(result, "y", 20).layout.annotations[0].x == region.position[0]
