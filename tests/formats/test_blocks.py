"""Text is read a block at a time. Where the blocks end must not matter."""

import tracemalloc

import numpy as np
import pytest
import trimesh

from seint_core.formats import text
from tests.formats.cases import BLOCK, assert_is_block, fixture, read, refusal
from tests.formats.test_cases import TEXT
from tests.formats.test_meshes import WRITERS, as_ascii_ply


@pytest.mark.parametrize("name", TEXT)
def test_small_blocks_give_the_same_shape(name, monkeypatch):
    data = fixture(name).replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    whole = read(data, name)
    monkeypatch.setattr(text, "_BLOCK", 61)
    shape = read(data, name)
    assert np.array_equal(shape.vertices, whole.vertices) and np.array_equal(shape.faces, whole.faces)
    assert shape.notes == whole.notes


@pytest.mark.parametrize("size", range(7, 12))
def test_a_block_may_end_within_a_letter_a_line_end_or_a_continued_line(size, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", size)
    continued = "# 😀😀😀😀\n" + fixture("obj_plain.obj").decode().replace("f 1 ", "f 1 \\\n")
    for encoding in "utf-8", "utf-16":
        assert_is_block(read(continued.replace("\n", "\r\n").encode(encoding), "m.obj"))


@pytest.mark.parametrize(("name", "write"), WRITERS[:3])
def test_a_fault_in_a_later_block_is_placed(name, write, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 20)
    lines = write(BLOCK.vertices, BLOCK.faces).splitlines()
    lines[-2] += "x"
    assert f"line {len(lines) - 1} has" in refusal("\r\n".join(lines), name)


def test_a_shifted_line_in_a_later_block_is_placed(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 20)
    lines = as_ascii_ply(BLOCK.vertices, []).splitlines()
    lines[-2:] = "1 2", "3 4 5 6"
    assert f"line {len(lines) - 1} has" in refusal("\n".join(lines), "m.ply")


@pytest.mark.parametrize("kind", ["stl_ascii", "obj", "off"])
def test_text_takes_a_few_times_the_memory_of_its_shape(kind, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 2**15)
    data = trimesh.creation.icosphere(5).export(file_type=kind).encode()
    shape = read(data, f"m.{kind[:3]}")
    tracemalloc.start()
    try:
        read(data, f"m.{kind[:3]}")
        assert tracemalloc.get_traced_memory()[1] < 5 * (shape.vertices.nbytes + shape.faces.nbytes)
    finally:
        tracemalloc.stop()
