import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seint_core as sc
from seint_core.collection.search import changes, updating
from seint_core.collection.search.likeness import vector
from seint_core.collection.search.store import sqlite_uri
from tests.collection.test_reading import FILES, cloud, npy, written, zipped
from tests.geometry import posed

FIXTURE = Path(__file__).parents[1] / "fixtures/indexes/format-1.seint"
FORTY = {f"c{count}.npy": npy(cloud(count)) for count in range(20, 60)}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd #?% näme.seint"


@pytest.fixture
def folder(tmp_path):
    return written(tmp_path / "parts", FILES)


def assert_same(index, expected):
    assert (index.names, index.failures) == (expected.names, expected.failures)
    np.testing.assert_allclose(index.vectors, expected.vectors, atol=1e-5)


def edit(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def python(code, *arguments):
    start = f"import sys; sys.path[:] = {sys.path!r}\nimport os, seint_core as sc\n"
    return subprocess.run([sys.executable, "-c", start + code, *arguments], capture_output=True, text=True)


def test_search_and_matrix_agree_with_the_vectors():
    clouds = [cloud(count) for count in (20, 30, 20, 40, 50)]
    index = sc.Index([*clouds, np.zeros((4, 3))])
    vectors = np.array([vector(points) for points in clouds])
    expected = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    np.testing.assert_allclose(index.matrix(), expected, rtol=1e-5)
    for count in 1, 3, 5, 99:
        matches = index.search(clouds[2], count)
        assert [match.position for match in matches] == expected[2].argsort(kind="stable")[:count].tolist()
        assert [match.distance for match in matches] == pytest.approx(np.sort(expected[2])[:count], rel=1e-5)
    assert (matches[0].name, list(index.failures)) == ("shape 1", ["shape 6"])
    assert repr(index) == "<Index of 5 shapes, 1 failure>"
    assert_same(pickle.loads(pickle.dumps(index)), index)


def test_bad_input_is_explained(path):
    index = sc.Index([cloud(20)])
    for call, cause in [
        (lambda: index.search(cloud(20), 0), "count"),
        (lambda: index.search([[np.nan, 0]]), "the query: NaN"),
        (lambda: index.nearest(np.zeros(3)), "64 finite numbers"),
        (lambda: index.save(path / "missing" / "a"), "folder exists"),
        (lambda: index.save(None), "path of a file"),
        (lambda: index.save(path.parent), "not a SEINT index"),
        (lambda: sc.Index([np.zeros((4, 3))]), "No shape could be indexed.*no extent"),
        (lambda: sc.Index([cloud(20)], columns=object()), "columns"),
        (lambda: sc.Index.open(path), "no such index"),
        (lambda: sc.Index.update(path, path.parent / "absent"), "no such file"),
    ]:
        with pytest.raises(sc.SeintError, match=cause):
            call()
    assert not list(path.parent.iterdir())


def test_a_saved_index_opens_whole_and_can_be_updated(folder, path):
    sc.Index([cloud(9)]).save(path)
    with ThreadPoolExecutor() as threads:  # As in the app, where every rerun has a thread of its own.
        threads.submit((index := sc.Index(folder)).save, path).result()
    assert_same(opened := sc.Index.open(path), index)
    assert opened.settings == index.settings
    assert sc.Index.update(path, folder).measured == 0


def test_the_index_stored_by_format_1_still_opens_searches_and_saves(path, rng):
    index = sc.Index.open(shutil.copy(FIXTURE, path))
    assert (index.names, list(index.failures)) == (("gear", "knot", "mug", "fish", "key"), ["point"])
    assert (index.settings["projection"], index.settings["complete"]) == ("likeness-1", True)
    for name in index.names:
        best = index.search(posed(sc.gallery.get(name), rng))[0]
        # These two are triangulated by Manifold, and so differ by the sampling noise between its versions.
        noise = 0.05 if name in ("gear", "mug") else 1e-4
        assert (best.name, best.distance) == (name, pytest.approx(0, abs=noise))
    index.save(path)
    assert_same(sc.Index.open(path), index)


def test_an_update_measures_only_what_changed(folder, path, monkeypatch):
    monkeypatch.setattr(changes, "_TICK_SECONDS", 0)
    first = sc.Index.update(path, folder)
    assert (first.shapes, first.measured, list(first.failures)) == (12, 12, ["bad.stl", "many.npy #6"])
    time.sleep(0.02)
    before = (edited := folder / "b/Frame2.npy").stat()
    edited.write_bytes(npy(cloud(30) ** 3))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "b/scene.bin").write_bytes(np.diag([1, 2, 3]).astype("<f4").tobytes())
    (folder / "a.obj").touch()
    (folder / "b/frame10.npy").unlink()
    written(folder, {"b/frame1.npy": npy(cloud(8)), "pair.npy": npy(cloud(9))})
    second = sc.Index.update(path, folder)
    assert (second.shapes, second.measured, second.removed) == (11, 4, 1)
    assert_same(sc.Index.open(path), sc.Index(folder))


def test_a_file_of_the_same_stamp_is_not_read(tmp_path, path, monkeypatch):
    folder = written(tmp_path / "parts", {"a.npy": npy(cloud(9))})
    monkeypatch.setattr(changes, "_TICK_SECONDS", 0)
    sc.Index.update(path, folder)
    monkeypatch.setattr("seint_core.collection.reading.catalogue.gather", None)
    assert sc.Index.update(path, folder).shapes == 1


@settings(max_examples=10)
@given(st.lists(st.dictionaries(st.sampled_from("abcd"), st.integers(0, 7), min_size=1), max_size=4))
def test_any_history_of_updates_ends_where_a_fresh_index_does(tmp_path_factory, history):
    home = tmp_path_factory.mktemp("history")
    for state in history:
        files = {
            f"{name}.npy": npy(np.stack([cloud(13 + n)] * n)) if n else b"bad" for name, n in state.items()
        }
        written(home, {"all.zip": zipped(files | {"z.npy": npy(cloud(5))})})
        sc.Index.update(home / "index", home / "all.zip")
        assert_same(sc.Index.open(home / "index"), sc.Index(home / "all.zip"))


def test_columns_are_kept_until_others_are_given(tmp_path, path):
    folder = written(tmp_path / "tables", {"t.npy": npy(cloud(30)), "a.obj": FILES["a.obj"]})
    runs = [sc.Index.update(path, folder, columns=c).measured for c in ((0, 1), None, np.arange(2), [1, 2])]
    assert runs == [2, 0, 0, 1]
    assert sc.Index.open(path).search(cloud(30)[:, 1:])[0].distance < 1e-5


def test_a_moved_collection_keeps_its_index_but_another_cannot_wipe_it(folder, path, tmp_path):
    sc.Index.update(path, folder)
    assert sc.Index.update(path, folder.rename(tmp_path / "moved")).measured == 0
    for other in written(tmp_path / "other", FORTY), FORTY:
        with pytest.raises(sc.SeintError, match=r"another collection.*moved"):
            sc.Index.update(path, other)
    assert len(sc.Index.open(path)) == 12


def test_one_list_cannot_wipe_the_index_of_another(path):
    sc.Index.update(path, FORTY)
    with pytest.raises(sc.SeintError, match="another collection"):
        sc.Index.update(path, [cloud(5)])


@pytest.mark.parametrize("kind", ["text", "one byte", "database"])
def test_other_files_are_never_written(kind, path):
    if kind == "database":
        edit(path, "CREATE TABLE settings (a)")
    else:
        path.write_bytes(b"A thesis. " * 999 if kind == "text" else b"x")
    before = path.read_bytes()
    for call in sc.Index([cloud(9)]).save, sc.Index.open, lambda path: sc.Index.update(path, [cloud(9)]):
        with pytest.raises(sc.SeintError, match="not a SEINT index"):
            call(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2.*Update"),
        ("UPDATE settings SET value = '\"0\"' WHERE name = 'projection_sha256'", "projection 'likeness-1'"),
        ("UPDATE settings SET value = '\"later\"' WHERE name = 'projection'", "projection 'later'"),
        ("UPDATE settings SET value = '{' WHERE name = 'dimensions'", "damaged"),
        ("UPDATE shapes SET vector = x'00' WHERE name = 'gear'", "damaged"),
        ("DROP TABLE files", "damaged"),
    ],
)
def test_a_newer_or_altered_index_is_refused(statement, cause, path):
    edit(shutil.copy(FIXTURE, path), statement)
    with pytest.raises(sc.SeintError, match=cause):
        sc.Index.open(path).search(cloud(9))


def test_a_truncated_index_is_refused(path):
    whole = FIXTURE.read_bytes()
    for length in 0, 10, 100, 4096, len(whole) // 2, len(whole) - 4096, len(whole) - 300:
        path.write_bytes(whole[:length])
        with pytest.raises(sc.SeintError, match=r"truncated|not a SEINT index"):
            sc.Index.open(path)


@pytest.mark.parametrize("frames", [False, True])
def test_it_resumes_after_a_kill(frames, tmp_path, path):
    files = {"all.npy": npy(np.random.default_rng(0).normal(size=(40, 20, 3)))} if frames else FORTY
    folder = written(tmp_path / "parts", files)
    killed = python(
        "import psutil, seint_core.collection.search.updating as u; u._COMMIT_SECONDS = 0\n"
        "sc.Index.update(*sys.argv[1:], progress=lambda done, _: done == 25 and psutil.Process().kill())",
        *(path, folder),
    )
    assert killed.returncode, killed.stderr
    partial = sc.Index.open(path)
    assert (len(partial), partial.settings["complete"]) == (25, False)
    assert sc.Index.update(path, folder).measured == 15
    assert_same(sc.Index.open(path), sc.Index(folder))


def test_a_kill_in_mid_write_is_rolled_back(path):
    shutil.copy(FIXTURE, path)
    python(
        "import sqlite3; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA cache_size = 1')\n"
        "c.execute('UPDATE shapes SET vector = zeroblob(999999)'); os._exit(1)",
        path,
    )
    assert path.read_bytes() != FIXTURE.read_bytes()
    assert_same(sc.Index.open(path), sc.Index.open(FIXTURE))


def test_an_interrupt_keeps_what_was_measured(path):
    def interrupt(done, _):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sc.Index.update(path, FORTY, progress=interrupt)
    assert sc.Index.update(path, FORTY).measured == 33


def test_a_full_disk_loses_nothing(tmp_path, path):
    pytest.importorskip("resource")
    folder, old = written(tmp_path / "parts", FORTY), shutil.copy(FIXTURE, tmp_path / "old")
    run = python(
        """
import json, resource, seint_core.collection.search.updating as u
u._COMMIT_SECONDS, (path, folder, old) = 0, sys.argv[1:]
index = sc.Index(folder)
for limit, call in [
    (32768, lambda: sc.Index.update(path, folder)), (32768, lambda: index.save(old)), (0, lambda: index.save(old + "2"))
]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        call()
    except sc.SeintError as error:
        print(json.dumps(str(error)))
""",
        *(path, folder, old),
    )
    assert ["disk is full" in json.loads(line) for line in run.stdout.splitlines()] == [True] * 3, run.stderr
    assert_same(sc.Index.open(old), sc.Index.open(FIXTURE))
    assert not (tmp_path / "old2").exists()
    assert 0 < sc.Index.update(path, folder).measured < 40
    assert_same(sc.Index.open(path), sc.Index(folder))


@pytest.mark.parametrize("newcomer", ["update", "save"])
def test_a_second_writer_takes_over_and_the_first_stops(newcomer, path, monkeypatch):
    monkeypatch.setattr(updating, "_COMMIT_SECONDS", 0)

    def intrude(done, _):
        if done == 10 and newcomer == "update":
            assert sc.Index.update(path, FORTY).measured == 30
        elif done == 10:
            sc.Index.open(path).save(path)

    with pytest.raises(sc.SeintError, match="taken over"):
        sc.Index.update(path, FORTY, progress=intrude)
    assert len(sc.Index.open(path)) == (40 if newcomer == "update" else 10)


def test_indexers_started_together_leave_a_whole_index(path):
    def attempt(_):
        try:
            return sc.Index.update(path, FORTY).shapes
        except sc.SeintError as error:
            return "taken over" in str(error) or str(error)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(attempt, range(4))) - {True} == {40}
    assert_same(sc.Index.open(path), sc.Index(FORTY))


def test_a_folder_that_cannot_be_opened_keeps_its_shapes(tmp_path, monkeypatch, rng):
    for name in "parts/a.npy", "parts/sub/b.npy":
        (tmp_path / name).parent.mkdir()
        np.save(tmp_path / name, rng.random((20, 3)))
    sc.Index.update(tmp_path / "kept.seint", tmp_path / "parts")
    scan = os.scandir

    def locked(folder):
        if folder.endswith("sub"):
            raise PermissionError(13, "Permission denied")
        return scan(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", locked)
        done = sc.Index.update(tmp_path / "kept.seint", tmp_path / "parts")
    assert (done.shapes, done.removed, list(done.failures)) == (2, 0, ["sub/"])
    assert sc.Index.update(tmp_path / "kept.seint", tmp_path / "parts").measured == 0


def test_a_windows_network_path_has_an_address_that_sqlite_accepts(tmp_path):
    assert (
        sqlite_uri(PureWindowsPath(r"\\server\share\a #1?.seint"))
        == "file:////server/share/a%20%231%3F.seint"
    )
    assert sqlite_uri(PureWindowsPath(r"C:\parts\a.seint")) == "file:///C:/parts/a.seint"
    if os.name == "posix":  # Here two leading slashes are one, so SQLite can be given such a path.
        network_path = PureWindowsPath(f"/{tmp_path}/50% é.seint")
        with closing(sqlite3.connect(sqlite_uri(network_path), uri=True)) as connection:
            connection.execute("CREATE TABLE shapes (name)")
        assert (tmp_path / "50% é.seint").stat().st_size
