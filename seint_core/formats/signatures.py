"""Files that are not what their name says."""

import re

from seint_core.formats.faults import UnreadableError
from seint_core.formats.records import Unpacked, extension_of

_START = rb"\A(?:\xef\xbb\xbf)?\s{0,99}"
_XML = _START + rb"(?:<[?!][^>]*>\s*)*"
_NUMBER = rb"(?:[ \t]*+[-+.\deE]++[ \t]*+)"
# The first cell of every table of results, which is often saved beside the shapes that it is about.
RESULTS_MARK = "measured shape"
_GZIP = b"\x1f\x8b\x08"
_UNPACK = "Unpack it first."
_EXPORT = "Export the shape as STL, OBJ or GLB."

# What the first bytes look like, what such a file is, the extensions that suit it, and else the remedy.
_KINDS = [
    (
        _START + rb"(?i:<!doctype html|<html|<head|<body|<!--.{0,500}<html|<\?xml.{0,500}<html)",
        "an HTML web page",
        "",
        "Download the file itself, not the page that shows it.",
    ),
    (_START + rb"version https://git-lfs", "a Git LFS pointer", "", "Fetch the content: git lfs pull."),
    (rb"\A" + _GZIP, "gzipped twice", "", _UNPACK),
    (rb"\A.{257}ustar[ \0]", "a tar archive", "", _UNPACK),
    (rb"\A(?:7z\xbc\xaf|Rar!\x1a)", "a 7z or RAR archive", "", _UNPACK),
    (rb"\A%PDF-", "a PDF document", "", _EXPORT),
    (rb"\AKaydara FBX", "an FBX scene", "", _EXPORT),
    (rb"\A\xd0\xcf\x11\xe0", "an office or CAD document", "", "Save it as CSV, STEP or STL."),
    (rb"\A\x89PNG", "a PNG picture", "png jpg jpeg", ""),
    (rb"\A\xff\xd8\xff", "a JPEG picture", "jpg jpeg png", ""),
    (rb"\A\x93NUMPY", "a NumPy array", "npy", ""),
    (rb"\AglTF[\x01\x02]\x00", "a binary glTF", "glb gltf", ""),
    (rb"\ALASF", "a LAS scan", "las laz", ""),
    (rb"\AASTM-E57", "an E57 scan", "e57", ""),
    (_START + rb"(?i:# vtk DataFile)", "a VTK file", "vtk vtp vtu", ""),
    (_XML + rb"<VTKFile[^>]*UnstructuredGrid", "a VTK grid", "vtu vtp vtk", ""),
    (_XML + rb"<VTKFile", "a VTK file", "vtp vtu vtk", ""),
    (_XML + rb"<COLLADA", "a COLLADA scene", "dae", ""),
    (
        _START + rb"\d+ *\r?\n\d+ *\r?\n(?:%b{3}\r?\n){4}(?:%b{4}\r?\n){4}" % (_NUMBER, _NUMBER),
        "a PTX scan",
        "ptx",
        "",
    ),
    (_START + rb"ply\s+(?:format|comment) ", "a PLY file", "ply", ""),
    (_START + rb"ISO-10303-21", "a STEP model", "step stp", ""),
    (_START + rb"solid[^\n]{0,200}\s+facet ", "an STL mesh", "stl", ""),
    (_START + rb"(?:ST)?[CN]{0,2}OFF(?:\s|#[^\n]*\n)*+\d+ +\d+ +\d+\s", "an OFF mesh", "off", ""),
    (_START + rb'\{.*"asset"\s*:', "a glTF scene", "gltf glb", ""),
    (rb"^FIELDS [^\n]+\nSIZE ", "a PCD cloud", "pcd", ""),
    (rb"^(?:v[nt]? +-?[\d.][^\n]*\n){3}", "an OBJ mesh", "obj", ""),
    (_START + rb"data_\S+\s+[#_]", "a CIF structure", "cif mmcif", ""),
    (
        rb"^(?:ATOM  |HETATM)[ \d]{4}\d .{18}(?:[ \d-]{4}\.\d{3}){3}",
        "a PDB structure",
        "pdb ent cif mmcif",
        "",
    ),
    (rb"^[ \d]{6}[^\n]{20,30} V[23]000\s", "a MOL or SDF molecule", "sdf mol", ""),
]


def fits_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def is_results(head: bytes) -> bool:
    return re.match(_START + rb'"?%b"?[,;\t]' % RESULTS_MARK.encode(), head) is not None


def checked_content(name: str, data: bytes, unpacked: Unpacked) -> bytes:
    """What a file holds. Its first bytes tell if it is gzipped: a browser may unpack it and keep the name."""
    if data.startswith(_GZIP):
        from seint_core.formats.archive import gunzip

        data = gunzip(name, data, unpacked)
    _check_content(name, data)
    return data


def _check_content(name: str, data: bytes) -> None:
    head, extension = data[:4096], extension_of(name)
    if not head.strip() and not data.strip():
        raise UnreadableError("the file is empty. Export or copy it again.")
    if is_results(head):
        raise UnreadableError("it is a table of results, not a shape.")
    # The header of a binary STL is free text, so its length is the better witness.
    if fits_binary_stl(data) and b"\0" in head:
        _check_kind(extension, "a binary STL mesh", "stl", "")
    elif head.startswith(b"PK\x03\x04"):
        _check_kind(extension, *_kind_of_zip(name, data))
    else:
        for pattern, kind, extensions, remedy in _KINDS:
            if re.search(pattern, head, re.DOTALL | re.MULTILINE):
                _check_kind(extension, kind, extensions, remedy)
                break


def _kind_of_zip(name: str, data: bytes) -> tuple[str, str, str]:
    """Several formats are ZIP archives, and only their entries tell them apart."""
    from seint_core.formats.archive import Archive

    entries = {entry.lower().lstrip("/") for entry in Archive(name, data, Unpacked()).sizes}
    extensions = set(map(extension_of, entries))
    if "3d/3dmodel.model" in entries or ("_rels/.rels" in entries and "model" in extensions):
        return "a 3MF project", "3mf", ""
    if "[content_types].xml" in entries or {"mimetype", "content.xml"} <= entries:
        return "an office document", "", "Save it as CSV."
    if extensions == {"npy"}:
        return "a NumPy archive", "npz zip", ""
    return "a ZIP archive", "zip npz" if "npy" in extensions else "zip", ""


def _check_kind(extension: str, kind: str, extensions: str, remedy: str) -> None:
    if extension not in extensions.split():
        remedy = remedy or f"Rename it to end in .{extensions.split()[0]}."
        raise UnreadableError(
            f"this is {kind}, not the {extension.upper()} file that its name says. {remedy}"
        )
