"""Which reader takes which extension. Each is imported when first needed."""

import importlib
from dataclasses import replace

from seint_core.formats.faults import UnreadableError
from seint_core.formats.records import File, Frames, extension_of
from seint_core.formats.signatures import checked_content

_MODULES = {
    "meshes.stl": "stl",
    "meshes.obj": "obj",
    "meshes.ply": "ply",
    "meshes.off": "off",
    "meshes.gltf": "gltf glb",
    "meshes.threemf": "3mf",
    "meshes.step": "step stp",
    "meshes.collada": "dae",
    "meshes.vtk": "vtk vtp vtu",
    "molecules.xyz": "xyz",
    "points.table": "pts csv tsv txt",
    "points.pcd": "pcd",
    "points.npy": "npy",
    "points.npz": "npz",
    "points.las": "las laz",
    "points.e57": "e57",
    "points.ptx": "ptx",
    "molecules.pdb": "pdb ent",
    "molecules.mmcif": "cif mmcif",
    "molecules.sdf": "mol sdf",
    "points.picture": "png jpg jpeg",
}
READERS = {extension: module for module, extensions in _MODULES.items() for extension in extensions.split()}
COMPANIONS = ("bin", "mtl")
EXTENSIONS = (*READERS, "zip", *COMPANIONS)


def check_extension(name: str) -> None:
    extension = extension_of(name)
    if extension in COMPANIONS:
        raise UnreadableError("this file only accompanies a glTF or an OBJ. Give that model too.")
    if extension in ("tar", "tgz", "bz2", "xz", "zst", "7z", "rar"):
        raise UnreadableError(f"archives of the kind .{extension} are not opened. Unpack it first.")
    if not extension and name.lower().endswith(".gz"):
        raise UnreadableError("its name does not say what it holds. Put that before .gz, as in part.ply.gz.")
    if extension not in EXTENSIONS:
        cause = f"the format .{extension} is not supported" if extension else "its name has no extension"
        raise UnreadableError(f"{cause}. Save it as one of: {', '.join(READERS)}.")


def read(file: File) -> Frames:
    file = replace(file, data=checked_content(file.name, file.data, file.unpacked))
    found = importlib.import_module(f"seint_core.formats.{READERS[file.extension]}").read(file)
    return found if isinstance(found, Frames) else Frames(1, lambda _: found)
