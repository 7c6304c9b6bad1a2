"""The script that `native.convert` starts, with a job's name and the number of its files: 0, 1 and so on."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, Any]


def step_to_glb(path: str) -> Arrays:
    import cascadio

    # Tolerances relative to each edge give a screw and a ship the same fineness. Each face stays a primitive.
    glb = cascadio.load(
        Path(path).read_bytes(), tol_linear=0.001, tol_angular=0.1, tol_relative=True, merge_primitives=False
    )
    if not glb:
        sys.exit("Open CASCADE found no geometry.")
    return {"glb": np.frombuffer(glb, np.uint8)}


def laz_to_records(path: str) -> Arrays:
    import laspy

    with laspy.open(path, read_evlrs=False) as reader:
        return {"records": reader.read_points(-1).array.view(np.uint8)}


def e57_to_points(path: str) -> Arrays:
    import e57

    return {"points": e57.read_points(path).points}


def draco_to_arrays(*paths: str) -> Arrays:
    """Named by the number of their file, and then "faces" or the id of an attribute."""
    import DracoPy

    arrays: Arrays = {}
    for path in paths:
        decoded = DracoPy.decode(Path(path).read_bytes())
        arrays |= {f"{path} {attribute['unique_id']}": attribute["data"] for attribute in decoded.attributes}
        if isinstance(decoded, DracoPy.DracoMesh):
            arrays[f"{path} faces"] = decoded.faces
    return arrays


def vtk_to_surface(path: str) -> Arrays:
    """Its points, and the offsets and corners of its polygons and strips. Of a volume, the boundary."""
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

    # VTK reports a cut or damaged file only in its log, and goes on with whatever is in its memory.
    vtkOutputWindow.SetInstance(log := vtkStringOutputWindow())
    (reader := _vtk_reader(path)).SetFileName(path)
    reader.Update()
    if log.GetOutput():
        sys.exit(log.GetOutput())
    surface = whole = reader.GetOutput()
    if whole.IsA("vtkUnstructuredGrid") and whole.GetNumberOfCells():
        # The filter would follow a wrong index into memory that is not the file's.
        corners = vtk_to_numpy(whole.GetCells().GetConnectivityArray())
        if ((corners < 0) | (corners >= whole.GetNumberOfPoints())).any():
            sys.exit("A cell names a point that is missing.")
    if not whole.IsA("vtkPolyData") and whole.GetNumberOfCells():
        (boundary := vtkDataSetSurfaceFilter()).SetInputData(whole)
        boundary.Update()
        surface = boundary.GetOutput()
    arrays = {
        "points": vtk_to_numpy(surface.GetPoints().GetData()),
        "has_volume": whole.GetMaxSpatialDimension() == 3,
        "cell_count": whole.GetNumberOfCells(),
        "line_count": surface.GetNumberOfLines() if surface.IsA("vtkPolyData") else 0,
    }
    for kind in ("Polys", "Strips") if surface.IsA("vtkPolyData") else ():
        cells = getattr(surface, f"Get{kind}")()
        arrays[f"{kind} offsets"] = vtk_to_numpy(cells.GetOffsetsArray())
        arrays[f"{kind} corners"] = vtk_to_numpy(cells.GetConnectivityArray())
    return arrays


def _vtk_reader(path: str) -> Any:
    """Never one of those for parallel or multi-block data, which open the files that they are told of."""
    from vtkmodules.vtkIOLegacy import vtkDataSetReader
    from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridReader

    with Path(path).open("rb") as stream:
        head = stream.read(4096)
    if head.startswith(b"#"):
        return vtkDataSetReader()
    return vtkXMLUnstructuredGridReader() if b"<UnstructuredGrid" in head else vtkXMLPolyDataReader()


if __name__ == "__main__":
    jobs = step_to_glb, laz_to_records, e57_to_points, draco_to_arrays, vtk_to_surface
    job: Any = {job.__name__: job for job in jobs}[sys.argv[1]]
    np.savez("result.npz", **job(*map(str, range(int(sys.argv[2])))))
