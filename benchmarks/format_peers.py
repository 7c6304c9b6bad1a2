"""Files from the writers of VTK, pye57 and Draco, and the reader that is usual for each format."""

import base64
import gzip
import importlib.util
import json
import tempfile
from pathlib import Path

import DracoPy
import gemmi
import numpy as np
import trimesh


def through_file(name, write):
    """The bytes that `write(path)` writes."""
    with tempfile.TemporaryDirectory() as folder:
        write(str(path := Path(folder, name)))
        return path.read_bytes()


def write_vtk(mesh, name):
    """Binary, and in XML compressed."""
    from vtkmodules import vtkIOLegacy, vtkIOPLY, vtkIOXML

    def write(path):
        mesh.export(path, file_type="ply")
        surface = vtkIOPLY.vtkPLYReader(file_name=path).update().output
        is_xml = name.endswith(".vtp")
        writer = vtkIOXML.vtkXMLPolyDataWriter() if is_xml else vtkIOLegacy.vtkPolyDataWriter(file_type=2)
        writer.file_name, writer.input_data = path, surface
        writer.Write()

    return through_file(name, write)


def write_e57(points):
    import pye57

    def write(path):
        with pye57.E57(path, "w") as scan:
            scan.write_scan_raw(
                {f"cartesian{axis}": values.copy() for axis, values in zip("XYZ", points.T, strict=True)}
            )

    return through_file("scan.e57", write)


def write_draco(mesh):
    data = DracoPy.encode(mesh.vertices, mesh.faces, quantization_bits=14, compression_level=7)
    extension = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"count": len(mesh.vertices), "type": "VEC3", "componentType": 5126}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": extension}]}],
    }
    return json.dumps(document)


def read_vtk(path):
    from vtkmodules import vtkIOLegacy, vtkIOXML

    reader = vtkIOXML.vtkXMLPolyDataReader if path.suffix == ".vtp" else vtkIOLegacy.vtkPolyDataReader
    return reader(file_name=str(path)).update().output


def read_e57(path):
    import pye57

    with pye57.E57(str(path)) as scan:
        return scan.read_scan(0, ignore_missing_fields=True)


def read_draco(path):
    return DracoPy.decode(
        base64.b64decode(json.loads(path.read_text())["buffers"][0]["uri"].partition(",")[2])
    )


def read_gzipped_ply(path):
    with gzip.open(path) as stream:
        return trimesh.load(stream, "ply")


# By the end of a file's name: the first that fits.
READERS = {
    "atoms.xyz": None,
    "draco.gltf": ("DracoPy", read_draco),
    ".ply.gz": ("trimesh", read_gzipped_ply),
    ".vtk": ("VTK", read_vtk),
    ".vtp": ("VTK", read_vtk),
    ".e57": ("pye57", read_e57),
    ".ptx": ("NumPy", lambda path: np.loadtxt(path, skiprows=10, usecols=range(3))),
    ".pdb": ("gemmi", lambda path: gemmi.read_pdb(str(path))),
} | dict.fromkeys(
    [".stl", ".obj", ".ply", ".off", ".glb", ".gltf", ".dae", ".xyz"], ("trimesh", trimesh.load)
)
if importlib.util.find_spec("lxml") and importlib.util.find_spec("networkx"):
    READERS[".3mf"] = "trimesh", trimesh.load


def usual_reader(path):
    """Its name and function, or None."""
    return next((reader for ending, reader in READERS.items() if path.name.endswith(ending)), None)
