"""Where GUDHI is required, and what works without it. `.ci/check_installs.py` resolves the rest."""

import sys

import numpy as np
import pytest
from packaging.requirements import Requirement

import seint_core as sc
from seint_core import topology
from tests.browser import ROOT

LINES = (ROOT / "requirements.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("system", "machine", "release", "python", "has_wheel"),
    [
        ("linux", "x86_64", "6.1.0-18-amd64", "3.11", True),
        ("linux", "x86_64", "6.1.0-18-amd64", "3.15", False),
        ("linux", "aarch64", "5.4.23.1", "3.12", False),
        ("win32", "AMD64", "11", "3.14", True),
        ("win32", "ARM64", "11", "3.12", False),
        ("darwin", "arm64", "22.6.0", "3.12", False),
        ("darwin", "x86_64", "23.0.0", "3.12", True),
        ("darwin", "arm64", "25.1.0", "3.13", True),
    ],
)
def test_gudhi_is_required_where_it_has_a_wheel(system, machine, release, python, has_wheel):
    (gudhi,) = (Requirement(line) for line in LINES if line.startswith("gudhi"))
    names = "sys_platform", "platform_machine", "platform_release", "python_version"
    assert (
        gudhi.marker.evaluate(dict(zip(names, (system, machine, release, python), strict=True))) == has_wheel
    )


def test_without_gudhi_only_diagrams_are_missing_and_say_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "gudhi", None)
    shapes = [sc.gallery.get(name) for name in ("cat", "gear")]
    heat = topology.heat_signature(shapes[1])
    for needs_it in (
        heat.diagram,
        heat.peaks,
        lambda: topology.geodesic_diagrams(shapes[1], [[0, 0, 0]]),
        lambda: topology.texture_diagram(np.eye(5)),
        lambda: sc.compare_all(shapes, distance="hilbert-diagrams"),
    ):
        with pytest.raises(sc.SeintError, match="need GUDHI"):
            needs_it()
    assert sc.compare_all(shapes).matrix[0, 1] > 0
