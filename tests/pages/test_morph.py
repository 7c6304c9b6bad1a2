from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

import seint_core as sc
from pages.morph import figures
from pages.morph import flows as morph
from pages.morph.words import EXAMPLES, chamfer_verdict, seint_verdict
from pages.widgets.sampled import SampledShape
from seint_core.polar import Options
from seint_core.shapes.frames import turned


def outlines(start, target):
    return [shape.points for shape in morph.outlines(start, target)]


def test_seint_takes_one_path_for_every_pose_and_chamfer_does_not():
    start, target = outlines("squashed", "fish")
    poses = target, turned(target, (110, 0, 0))
    still, moved = (morph.seint_flow(start, pose, Options()) for pose in poses)
    assert moved.path == pytest.approx(still.path, abs=1e-3)
    assert moved.gap == pytest.approx(still.gap, abs=1e-3)
    assert moved.losses[-1] == pytest.approx(sc.distance(moved.path[-1], target, dtype="float64") ** 2)
    still, moved = (morph.chamfer_flow(start, pose) for pose in poses)
    assert moved.travel > 2 * still.travel


@pytest.mark.parametrize(
    ("example", "outcome"), list(zip(EXAMPLES, ["close", "stalled", "false zero", "false zero"], strict=True))
)
def test_each_example_ends_as_its_name_says(example, outcome):
    start, target, references = EXAMPLES[example]
    options = Options(references=morph.ONE_REFERENCE) if references == "one" else Options()
    assert morph.seint_flow(*outlines(start, target), options).outcome == outcome


@pytest.mark.parametrize(
    ("target", "options"),
    [("circle", {}), ("key", {"power": 4}), ("star", {"power": 0.25, "reduce": "mean", "size": "ignore"})],
)
def test_the_descent_is_stable(target, options):
    flow = morph.seint_flow(*outlines("bent", target), Options(**options))
    assert flow.losses[-1] < 0.05 * flow.losses[0]


def test_the_gap_sees_through_a_pose_but_not_a_mirror_or_a_size():
    _, cat = outlines("bent", "cat")

    def gap(result, any_size=False):
        return morph.Flow(result[None], np.zeros(1), cat, any_size).gap

    assert max(gap(turned(cat, (angle, 0, 0)) + 3) for angle in range(0, 360, 25)) < 0.01
    assert gap(2 * cat, any_size=True) < 0.01
    assert min(gap(cat * [-1, 1]), gap(2 * cat)) > 0.1


def test_a_flow_that_ends_on_a_block_u_is_close():
    corners = np.array([(-1, -1), (1, -1), (1, 1), (0.6, 1), (0.6, -0.6), (-0.6, -0.6), (-0.6, 1), (-1, 1)])
    start, target = (
        one.points for one in morph.outlines("squashed", "fish", SampledShape.of_points(corners, "U"))
    )
    flow = morph.chamfer_flow(start, target)
    assert flow.gap < 0.005 and "onto the target" in chamfer_verdict(flow)
    assert max(replace(flow, target=turned(target, (angle, 0, 0))).gap for angle in range(0, 360, 40)) < 0.01


def test_a_loss_that_rises_is_said_to_rise():
    options = Options(references=sc.References.random(50, 8))
    flow = morph.seint_flow(*outlines("heart", "circle"), options)
    assert flow.losses[-1] > flow.losses[0]
    assert seint_verdict(flow, options).startswith("The loss rose to") and "jumps" in seint_verdict(
        flow, options
    )


def test_the_chamfer_gradient_is_its_central_difference(rng):
    x, y, direction = rng.normal(size=(9, 2)), rng.normal(size=(14, 2)), rng.normal(size=(9, 2))
    ahead, behind = (morph.chamfer_loss(x + step * direction, y)[0] for step in (1e-6, -1e-6))
    assert np.vdot(morph.chamfer_loss(x, y)[1], direction) == pytest.approx((ahead - behind) / 2e-6)


def test_the_figures_are_valid_and_show_the_end():
    flow = morph.chamfer_flow(*outlines("mirrored", "heart"))
    stage, curves = figures.stage(flow, flow.target, 2, overlay=True), figures.loss_curves({"Chamfer": flow})
    assert all(go.Figure(figure.to_dict()).data for figure in (stage, curves))
    assert stage.data[-1].x[:-1] == pytest.approx(flow.path[-1, :, 0], abs=1e-3)
    assert curves.data[0].y == pytest.approx(flow.losses)
