"""Each page and the report in Firefox: it is drawn, and it answers the hand."""

import json
import time

import numpy as np
import pytest

from tests.firefox import AVAILABLE, firefox

pytestmark = pytest.mark.skipif(not AVAILABLE, reason="needs Firefox and, on Linux, Xvfb")


@pytest.fixture(scope="module")
def running():
    with firefox() as launched:
        yield launched


@pytest.fixture
def tab(running):
    yield running
    errors, running.errors = running.errors, []
    assert not errors and not running.value("$('[data-testid=stException]')?.innerText")


def plot(name):
    return f"$('.figure[data-name={name}]')?.firstChild"


def place(tab, name, trace, index):
    """Where a 2-D figure draws a point."""
    tab.until(f"Boolean({plot(name)}?._fullData && $('.st-key-link-done'))")
    return tab.value(
        f"""((plot) => {{
            const {{ xaxis, yaxis }} = plot._fullLayout, box = plot.getBoundingClientRect();
            const {{ x, y }} = plot._fullData.at({trace});
            return [box.left + xaxis._offset + xaxis.d2p(x[{index}]), box.top + yaxis._offset + yaxis.d2p(y[{index}])];
        }})({plot(name)})"""
    )


def reading(name):
    return f"Number($({json.dumps(f'.reading[data-name={name!r}]')})?.dataset.value)"


def has_mesh(plot):
    return f"{plot}?._fullLayout?.scene._scene.glplot?.objects.some((one) => one.triangleCount > 0)"


def test_invariance_turns_and_takes_an_upload_that_outlasts_a_reload(tab, address, rng, tmp_path):
    tab.goto(f"{address}/?turn=0,0,0")
    tab.until(has_mesh(plot("shape-b")))
    x, y = tab.middle(".turnable")
    tab.drag((x, y), (x + 100, y + 50))
    tab.until(f"{reading('Chamfer')} > 3 && {reading('SEINT')} < 1e-4")

    np.save(tmp_path / "mine.npy", rng.normal(size=(40, 3)))
    tab.upload("a", tmp_path / "mine.npy")
    tab.goto(tab.until("location.search.includes('own=') && location.href"))
    tab.until("$('.st-key-picker-a [role=combobox]')?.value === 'mine.npy'")


@pytest.mark.parametrize(
    ("path", "name", "trace", "value"),
    [
        ("learn?step=7", "lesson-1", -2, "$('.reading').dataset.value"),
        ("hilbert", "plan", -1, reading("Divergence")),
    ],
    ids=["learn", "hilbert"],
)
def test_a_point_is_dragged(tab, address, path, name, trace, value):
    tab.goto(f"{address}/{path}")
    x, y = place(tab, name, trace, 5)
    before = tab.value(value)
    tab.drag((x, y), (x + 40, y + 40))
    tab.until(f"{value} != {before} && location.search.includes('own=')")


def test_a_click_on_the_map_picks_a_shape(tab, address):
    tab.goto(f"{address}/collection")
    tab.drag(place(tab, "map", 0, 15))
    tab.until("$('[class*=st-key-member-a-widget] [role=combobox]')?.value === 'gallop #16'")


def test_the_morph_plays_and_turns(tab, address):
    tab.goto(f"{address}/morph")
    tab.until(f"{plot('loss-curves')}?._fullData?.at(-1).x[0] > 0")
    before = tab.value(reading("Chamfer loss"))
    x, y = tab.middle(".st-key-slider-turn input")
    tab.drag((x, y), (x + 30, y))
    tab.until(f"{reading('Chamfer loss')} != {before}")


def test_compare_gives_a_report_that_opens(tab, address):
    tab.goto(f"{address}/compare")
    tab.until(has_mesh(plot("shape-b")))
    tab.drag(tab.middle("[class*=st-key-download-report] button"))
    report = tab.downloads / "report.html"
    until_saved = (report.exists() and b"</html>" in report.read_bytes() for _ in range(600))
    assert any(saved or time.sleep(0.1) for saved in until_saved)
    tab.goto(report.as_uri())
    tab.until(has_mesh("$('.scene')"))
    home = tab.value("$('.scene').layout.scene.camera.eye.x")
    tab.drag(tab.middle("#regions tbody tr"))
    tab.until(f"$('.scene').layout.scene.camera.eye.x != {home}")
