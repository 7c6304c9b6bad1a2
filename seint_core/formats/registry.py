"""Which reader takes which extension. Each is imported when first needed."""

import importlib

from seint_core.formats.faults import UnreadableError
from seint_core.formats.records import File, Frames, extension_of
from seint_core.formats.signatures import check_content

_MODULES = {
    "meshes.stl": "stl",
    "meshes.obj": "obj",
    "meshes.ply": "ply",
    "meshes.off": "off",
    "meshes.gltf": "gltf glb",
    "meshes.threemf": "3mf",
    "meshes.step": "step stp",
    "molecules.xyz": "xyz",
    "points.table": "pts csv tsv txt",
    "points.pcd": "pcd",
    "points.npy": "npy",
    "points.npz": "npz",
    "points.las": "las laz",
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
    if extension == "gz":
        raise UnreadableError("it is compressed with gzip. Unpack it first.")
    if extension not in EXTENSIONS:
        cause = f"the format .{extension} is not supported" if extension else "its name has no extension"
        raise UnreadableError(f"{cause}. Save it as one of: {', '.join(READERS)}.")


def read(file: File) -> Frames:
    check_content(file.data, file.extension)
    found = importlib.import_module(f"seint_core.formats.{READERS[file.extension]}").read(file)
    return found if isinstance(found, Frames) else Frames(1, lambda _: found)
