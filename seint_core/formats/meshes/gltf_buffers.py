"""A glTF or GLB file -> its JSON, and the arrays behind its accessors."""

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np

from seint_core.formats.faults import UnreadableError, check_present, damaged, excerpt
from seint_core.formats.records import File, Unpacked
from seint_core.limits import check_count

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Document:
    def __init__(self, file: File) -> None:
        self.name = file.name
        self.is_binary = file.data.startswith(b"glTF")
        self._file = file
        self._yielded = Unpacked()
        self._buffers: dict[int, memoryview] = {}
        self._added: dict[int, np.ndarray] = {}
        text, self._chunk = _split_chunks(file.data) if self.is_binary else (file.data, memoryview(b""))
        self.json = json.loads(text)
        _check_version(self.json["asset"]["version"])

    def entry(self, kind: str, index: int) -> Any:
        if not 0 <= index < len(self.json[kind]):
            raise damaged(f"it refers to number {index} of its {len(self.json[kind])} {kind}")
        return self.json[kind][index]

    def reserve(self, numbers: int) -> None:
        """Many accessors may describe the same bytes, or none, so what they yield counts as unpacked."""
        self._yielded.add(self.name, 8 * numbers)

    def array(self, index: int, width: int) -> np.ndarray:
        """The (count, width) values of an accessor."""
        accessor = self.entry("accessors", index)
        if (values := self._added.get(index)) is None:
            values = self._stored(accessor)
        else:
            self.reserve(values.size)
        if values.shape[1] != width:
            raise damaged(f"accessor {index} has the wrong type")
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values

    def add_accessor(self, values: np.ndarray, normalized: bool = False) -> int:
        self._added[index := len(self.json["accessors"])] = values
        self.json["accessors"].append({"normalized": normalized})
        return index

    def view_bytes(self, index: int) -> memoryview:
        view = self.entry("bufferViews", index)
        if (start := view.get("byteOffset", 0)) < 0:
            raise damaged("a view starts before its buffer")
        return self._buffer(view["buffer"])[start : start + view["byteLength"]]

    def _stored(self, accessor: Any) -> np.ndarray:
        count, dtype = accessor["count"], np.dtype(_COMPONENTS[accessor["componentType"]])
        width = _WIDTHS[accessor["type"]]
        check_count(self.name, *((count // 3, "faces") if width == 1 else (count, "points")))
        self.reserve(max(count, 0) * width)
        if "bufferView" in accessor:
            values = self._view(accessor, dtype, count, width)
        else:
            values = np.zeros((count, width), dtype)
        if sparse := accessor.get("sparse"):
            changed = min(sparse["count"], count)
            index_type = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            values = values.copy()
            rows = self._view(sparse["indices"], index_type, changed, 1)[:, 0]
            values[rows] = self._view(sparse["values"], dtype, changed, width)
        return values

    def _view(self, user: Any, dtype: np.dtype, count: int, width: int) -> np.ndarray:
        view = self.entry("bufferViews", user["bufferView"])
        data, offset = self.view_bytes(user["bufferView"]), user.get("byteOffset", 0)
        stride = view.get("byteStride") or width * dtype.itemsize
        end = offset + (count - 1) * stride + width * dtype.itemsize
        if min(offset, stride) < 0 or end > len(data):
            raise damaged("an accessor reaches outside its buffer")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = self.entry("buffers", index)
            data = memoryview(self._fetch(buffer["uri"])) if "uri" in buffer else self._chunk
            check_present(buffer["byteLength"], len(data), "bytes in a buffer")
            self._buffers[index] = data
        return self._buffers[index]

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if (data := self._file.companion(unquote(uri))) is None:
            raise UnreadableError(
                f"its geometry is in {excerpt(unquote(uri), 120)}, which did not come with it. "
                "Upload both together or keep them in one folder, or export a single GLB."
            )
        self._yielded.add(self.name, len(data))
        return data


def _split_chunks(data: bytes) -> tuple[bytes, memoryview]:
    check_present(20, len(data), "bytes")
    version, length, text_length = struct.unpack_from("<3I", data, 4)
    _check_version(version)
    check_present(length, len(data), "bytes")
    return data[20 : 20 + text_length].rstrip(b"\0"), memoryview(data)[28 + text_length :]


def _check_version(version: object) -> None:
    if not str(version).startswith("2"):
        raise UnreadableError("only glTF 2 is supported. Export it again as glTF 2.0.")
