import numpy as np
import pytest

import seint_core as sc
from tests.geometry import posed


@pytest.fixture(scope="session")
def drilled():
    """The bracket against the bracket with a new hole: 3 across, 6 deep, at (34, 8)."""
    b = posed(sc.gallery.get("drilled bracket"), np.random.default_rng(1))
    return sc.compare(sc.gallery.get("bracket"), b)
