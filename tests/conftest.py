import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from seint_core import backend as backends
from tests.browser import chromium

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(params=["numpy"] if backends.gpu_problem() else ["numpy", "cupy"])
def backend(request):
    """The name of each backend that works here."""
    return request.param


@pytest.fixture
def xp(backend):
    return backends.choose(backend, [], 0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not ours to redistribute."""
    if "SEINT_DATA" not in os.environ:
        pytest.skip("set SEINT_DATA to the folder of public data sets (docs/benchmarks.md)")
    return Path(os.environ["SEINT_DATA"])


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched
