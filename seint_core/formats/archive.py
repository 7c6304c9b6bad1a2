"""ZIP containers (collections, 3MF, NPZ) and gzip, read in memory and within the limits."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator

from seint_core.formats.faults import UnreadableError, malformed
from seint_core.formats.records import Unpacked
from seint_core.limits import MAX_FILE_BYTES, check_entries, check_memory

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError)
_BLOCK = 2**22


class Archive:
    """Sizes are taken from the directory before anything is unpacked; `zipfile` never yields more."""

    def __init__(self, name: str, data: bytes, unpacked: Unpacked) -> None:
        # Opening builds an object for every entry, so their marks are counted first.
        check_entries(name, data.count(b"PK\x01\x02"))
        with malformed("ZIP directory", *_ZIP_ERRORS):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith("/")]
        self.sizes = {entry.filename: entry.file_size for entry in entries}
        unpacked.add(name, sum(entry.file_size for entry in entries))
        if len(self.sizes) < len(entries):
            raise UnreadableError("two of its entries have the same name. Pack it again.")
        if any(entry.flag_bits & 1 for entry in entries):
            raise UnreadableError("it is locked with a password. Pack it again without one.")
        # For the other methods zipfile cannot bound what one read unpacks.
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise UnreadableError("it uses an unusual compression method. Pack it again with Deflate.")

    def blocks(self, member: str, size: int = _BLOCK) -> Iterator[bytes]:
        with malformed("packed data", *_ZIP_ERRORS), self._zip.open(member) as stream:
            while block := stream.read(size):
                yield block

    def read(self, member: str) -> bytes:
        check_memory(2 * self.sizes[member], "Split the archive.")
        return b"".join(self.blocks(member))


def gunzip(name: str, data: bytes, unpacked: Unpacked) -> bytes:
    """The content of a gzip file, held to the limit of any file."""
    content, size = io.BytesIO(), 0
    # The last four bytes give the size, unless the file is cut. Only unpacking tells which, but in no memory.
    is_kept = int.from_bytes(data[-4:], "little") <= MAX_FILE_BYTES
    with malformed("gzip data", *_ZIP_ERRORS), gzip.open(io.BytesIO(data)) as stream:
        while block := stream.read(_BLOCK):
            if (size := size + len(block)) > MAX_FILE_BYTES:
                raise UnreadableError(
                    f"it unpacks to over {MAX_FILE_BYTES // 2**20} MB, which is the limit for a file. "
                    "Export it coarser, or in a binary format."
                )
            if is_kept:
                check_memory(size, "Export it coarser.")
                content.write(block)
    unpacked.add(name, size)
    return content.getvalue()
