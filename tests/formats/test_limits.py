"""What is past a limit is refused before its memory is taken."""

import gzip
import io
import json
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from seint_core import ShapeError, limits, load
from seint_core.formats import archive, load_all, native
from tests.formats.cases import POINTS, fixture, read, refusal, saved, zipped

BILLION = b"1000000000"


def declaring(size, members):
    """A ZIP whose directory gives every member that size."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as container:
        for name, content in members.items():
            container.writestr(name, content)
            container.getinfo(name).file_size = size
    return stream.getvalue()


def huge_png():
    data = saved(Image.new("1", (1, 1)).save, "PNG")
    header = b"IHDR" + struct.pack(">II", 40_000, 40_000) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def huge_gltf():
    document = json.loads(fixture("bad_missing_buffer.gltf"))
    document["accessors"][0] = {"componentType": 5126, "count": 10**9, "type": "VEC3"}
    return json.dumps(document)


HUGE_NPY = saved(
    np.lib.format.write_array_header_1_0, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 3)}
)
PROMISES = {
    "a.stl": bytes(80) + struct.pack("<I", 10**9) + bytes(100),
    "a.ply": fixture("ply_binary_mixed.ply").replace(b"face 14", b"face " + BILLION),
    "a.off": fixture("off_coff.off").replace(b"12 14", b"12 " + BILLION),
    "a.pcd": fixture("pcd_binary.pcd").replace(b"POINTS 30", b"POINTS " + BILLION),
    "a.xyz": fixture("xyz_molecule.xyz").replace(b"12", BILLION, 1),
    "a.mol": fixture("written/atoms_rdkit_v3000.mol").replace(b"COUNTS 12", b"COUNTS " + BILLION),
    "a.gltf": huge_gltf(),
    "a.vtk": b"# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS %b float\n" % BILLION,
    "a.vtp": b'<VTKFile type="PolyData"><PolyData><Piece NumberOfPolys="%b"/></PolyData></VTKFile>' % BILLION,
    "a.ptx": b"100000\n10000\n" + b"0 0 0\n" * 4 + b"0 0 0 1\n" * 4,
    "a.png": huge_png(),
    "a.jpg": saved(Image.new("L", (1, 1)).save, "JPEG").replace(b"\x08\0\1\0\1", b"\x08\xa0\0\xa0\0"),
    "a.npy": HUGE_NPY,
    "a.npz": zipped({"points.npy": HUGE_NPY}),
    "a.zip": declaring(2**29 - 2**24, dict.fromkeys([f"{index}.obj" for index in range(5)], b"v")),
    "a.3mf": declaring(2**40, {"3D/3dmodel.model": b"<"}),
    "many.zip": zipped(dict.fromkeys(map(str, range(20_001)), b""), zipfile.ZIP_STORED),
}


def refusal_and_peak(data, name):
    refusal(data, name)  # Imports are not the reader's memory.
    tracemalloc.start()
    try:
        return refusal(data, name), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", PROMISES)
def test_a_promise_past_the_limit_is_refused_in_little_memory(name):
    message, peak = refusal_and_peak(PROMISES[name], name)
    assert "the limit is" in message and peak < 2**22


def test_an_archive_that_unpacks_past_its_directory_is_stopped():
    data = declaring(100, {"a.obj": bytes(2**25)})
    tracemalloc.start()
    with pytest.raises(ShapeError, match="damaged"):
        read(data, "a.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


def test_gzip_past_the_limit_is_refused_in_little_memory(monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 2**25)
    message, peak = refusal_and_peak(gzip.compress(bytes(2**25 + 1), 1), "a.ply.gz")
    assert "limit" in message and peak < 2**24
    assert "limit" in refusal(gzip.compress(bytes(2**20), 1) * 33, "a.ply.gz")


def test_a_converter_is_stopped_when_it_runs_out_of_time_or_memory(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(native, "conversion_seconds", lambda _: 0)
        assert "limit of 0 s" in refusal(fixture("glb_draco.glb"), "a.glb")
    monkeypatch.setattr(limits, "_TOO_SMALL_TO_ASK", 2**22)
    monkeypatch.setattr(limits, "free_memory", lambda _: 100)
    assert "memory" in refusal(fixture("glb_draco.glb"), "a.glb")


def test_unbounded_compression_methods_are_refused():
    assert "Deflate" in refusal(zipped({"a.obj": b"v"}, zipfile.ZIP_BZIP2), "a.zip")


def test_archives_within_an_archive_share_its_limit(monkeypatch):
    inner = saved(np.savez_compressed, points=np.tile(POINTS, (100, 1)))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 250_000)
    assert len(load_all(zipped({"a.npz": inner, "b.npz": inner}), name="a.zip")) == 2
    with pytest.raises(ShapeError, match=r"c\.npz: it unpacks"):
        load_all(zipped({"a.npz": inner, "b.npz": inner, "c.npz": inner}), name="a.zip")


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "a.stl").open("wb") as stream:
        stream.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(ShapeError, match="limit is 500 MB"):
        load(tmp_path / "a.stl")
    with pytest.raises(ShapeError, match="limit is 500 MB"):
        read(declaring(2**30, {"a.stl": b"s"}), "a.zip")


def test_a_file_that_needs_more_than_the_free_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_TOO_SMALL_TO_ASK", 0)
    monkeypatch.setattr(limits, "free_memory", lambda _: 100)
    assert "memory" in refusal(fixture("obj_plain.obj"), "a.obj")
