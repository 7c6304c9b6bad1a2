import os
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

from seint_core.collection.reading import pool
from seint_core.collection.reading.survey import survey

CLOUDS = [np.random.default_rng(count).normal(size=(count, 3)) for count in range(3, 43)]


@pytest.fixture(autouse=True)
def helpers_at_once(monkeypatch):
    monkeypatch.setattr(pool, "THREAD_SECONDS", 0)
    monkeypatch.setattr(pool, "COUNT", 2)
    monkeypatch.setattr(pool, "_places", threading.Semaphore(2))
    monkeypatch.delitem(sys.modules, "cupy", raising=False)


def where(shape):
    print("What a library prints does no harm.")
    time.sleep(0.003)
    return len(shape.vertices), os.getpid()


def crash_on_thirty(shape):
    return os._exit(1) if len(shape.vertices) == 30 else where(shape)


def stall_from_thirty(shape):
    return time.sleep(600) if len(shape.vertices) >= 30 else where(shape)


def fail_on_thirty(shape):
    return shape.colour if len(shape.vertices) == 30 else where(shape)


def test_a_long_job_moves_to_processes_and_outlives_a_crash():
    outcomes = list(survey(CLOUDS, crash_on_thirty))
    assert "crashed" in outcomes.pop(27).error
    assert [outcome.value[0] for outcome in outcomes] == [count for count in range(3, 43) if count != 30]
    helpers = {outcome.value[1] for outcome in outcomes} - {os.getpid()}
    assert len(helpers) >= 2
    assert not any(map(psutil.pid_exists, helpers))


def test_closing_stops_a_shape_in_mid_work():
    outcomes = survey(CLOUDS, stall_from_thirty)
    helpers = {next(outcomes).value[1] for _ in range(27)} - {os.getpid()}
    outcomes.close()
    assert helpers
    assert not any(map(psutil.pid_exists, helpers))


def test_a_paused_survey_gives_its_helpers_up_and_goes_on(monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.1)
    outcomes = survey(CLOUDS, where)
    first = [next(outcomes) for _ in range(15)]
    helpers = [psutil.Process(pid) for pid in {outcome.value[1] for outcome in first} - {os.getpid()}]
    assert helpers
    assert pool._places.acquire(timeout=30) and pool._places.acquire(timeout=30)
    assert not any(helper.is_running() for helper in helpers)
    pool._places.release(2)
    assert [outcome.error for outcome in [*first, *outcomes]] == [None] * 40


def test_a_fault_in_a_helper_reaches_the_caller():
    with pytest.raises(AttributeError, match="colour"):
        list(survey(CLOUDS, fail_on_thirty))


@pytest.mark.parametrize("obstacle", ["unpicklable", "no interpreter", "gpu"])
def test_threads_go_on_where_processes_cannot(obstacle, monkeypatch):
    if obstacle == "no interpreter":
        monkeypatch.setattr(sys, "executable", "/no/such/python")
    if obstacle == "gpu":
        monkeypatch.setitem(sys.modules, "cupy", object())
    function = (lambda shape: where(shape)) if obstacle == "unpicklable" else where
    assert [outcome.value for outcome in survey(CLOUDS, function)] == [(n, os.getpid()) for n in range(3, 43)]


def test_all_surveys_together_have_one_helper_a_core():
    surveys = [survey(CLOUDS, where) for _ in range(4)]
    processes = {outcome.value[1] for outcomes in zip(*surveys, strict=True) for outcome in outcomes}
    assert 1 <= len(processes - {os.getpid()}) <= 2
    assert {outcome.value[1] for outcome in survey(CLOUDS, where)} - {os.getpid()}


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = f"""
import sys
sys.path[:] = {sys.path!r}
import numpy as np
from seint_core.collection.reading import pool, survey
from seint_core.collection.search import likeness
pool.THREAD_SECONDS, pool.COUNT = 0, 2
open("runs", "a").write("run")
def own(shape):
    return likeness.vector(shape)
for function in likeness.vector, own:
    print(sum(len(o.value) for o in survey.survey(np.random.rand(40, 20, 3), function)))
"""
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"2560"] * 2
    assert (tmp_path / "runs").read_text() == "run"
