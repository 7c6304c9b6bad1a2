"""Reading each format at three sizes, beside its usual reader; and how fast a file past a limit is refused."""

import gzip
import importlib.util
import io
import re
import struct
import sys
import tempfile
import threading
import time
import zipfile
from pathlib import Path

import numpy as np
import psutil
import trimesh
from PIL import Image

import seint_core as sc
from benchmarks import format_peers as peers
from benchmarks.harness import in_fresh_process, median_seconds, table

SIZES = (10_000, 100_000, 1_000_000)
CYLINDER = Path(__file__).parents[1] / "tests/fixtures/files/written/cylinder_opencascade.stp"


def torus(faces):
    return trimesh.creation.torus(3, 1, major_sections=faces // 200, minor_sections=100)


def cloud(count):
    return np.random.default_rng(0).uniform(-99, 99, (count, 3))


def rows(pattern, values):
    return "".join(pattern % tuple(row) for row in values.tolist())


def saved(writer, *arguments, **options):
    stream = io.BytesIO()
    writer(stream, *arguments, **options)
    return stream.getvalue()


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(write)


def three_mf(count):
    mesh = torus(count)
    vertices = rows('<vertex x="%.6f" y="%.6f" z="%.6f"/>', mesh.vertices)
    triangles = rows('<triangle v1="%d" v2="%d" v3="%d"/>', mesh.faces)
    model = (
        '<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources><object id="1">'
        f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
        '</object></resources><build><item objectid="1"/></build></model>'
    )
    return zipped({"3D/3dmodel.model": model})


def quad_obj(count):
    """With texture and normal indices, as modelling programs write it."""
    side = int((count / 2) ** 0.5) + 1
    grid = np.arange(1, side**2 + 1).reshape(side, side)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)
    points = np.column_stack([*np.divmod(grid.ravel() - 1, side), cloud(side**2)[:, 0] / 500])
    vertices = rows("v %.6f %.6f %.6f\nvt 0.5 0.5\nvn 0 0 1\n", points)
    return vertices + rows("f" + " %d/%d/%d" * 4 + "\n", quads.repeat(3, axis=1))


def pcd(count, encoding):
    import lzf

    points = cloud(count).round().astype("<f4")
    header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {count}\nDATA {encoding}\n".encode()
    if encoding == "binary_compressed":
        packed = lzf.compress(points.T.tobytes())
        return header + struct.pack("<II", len(packed), points.nbytes) + packed
    return header + (points.tobytes() if encoding == "binary" else rows("%.4f %.4f %.4f\n", points).encode())


def las(count, compress):
    import laspy

    scan = laspy.create(point_format=3)
    scan.x, scan.y, scan.z = cloud(count).T
    return saved(scan.write, do_compress=compress)


def ptx(count):
    header = (
        f"{count // 100}\n100\n0 0 0\n" + rows("%d %d %d\n", np.eye(3)) + rows("%d %d %d %d\n", np.eye(4))
    )
    return header + rows("%.6f %.6f %.6f 0.5 10 20 30\n", cloud(count))


def step(count):
    """Copies of a cylinder that is meshed into 500 triangles, each a product of its own."""
    head, body, tail = re.split(r"(?<=DATA;)|(?=ENDSEC;\s*END-ISO)", CYLINDER.read_text())
    copies = (re.sub(r"#(\d+)", rf"#\g<1>{copy:04}", body) for copy in range(count // 500))
    return head + "".join(copies) + tail


def mmcif(count):
    tags = "".join(f"_atom_site.{tag}\n" for tag in ("label_comp_id", "Cartn_x", "Cartn_y", "Cartn_z"))
    return f"data_cloud\nloop_\n{tags}" + rows("GLY %.3f %.3f %.3f\n", cloud(count))


def mol(count):
    head = f"\n\n\n  0  0  0     0  0            999 V3000\nM  V30 COUNTS {count} 0\nM  V30 BEGIN ATOM\n"
    return head + rows("M  V30 1 C %.4f %.4f %.4f 0\n", cloud(count)) + "M  V30 END ATOM\nM  END\n"


def picture(count, kind):
    return saved(Image.radial_gradient("L").resize((int(count**0.5),) * 2).save, kind)


WRITERS = {
    "binary.stl": lambda count: torus(count).export(file_type="stl"),
    "ascii.stl": lambda count: torus(count).export(file_type="stl_ascii"),
    "triangles.obj": lambda count: torus(count).export(file_type="obj"),
    "quads.obj": quad_obj,
    "binary.ply": lambda count: torus(count).export(file_type="ply"),
    "ascii.ply": lambda count: torus(count).export(file_type="ply", encoding="ascii"),
    "mesh.off": lambda count: torus(count).export(file_type="off"),
    "mesh.glb": lambda count: torus(count).export(file_type="glb"),
    "mesh.gltf": lambda count: torus(count).export(file_type="gltf", embed_buffers=True)["model.gltf"],
    "mesh.3mf": three_mf,
    "mesh.ply.gz": lambda count: gzip.compress(torus(count).export(file_type="ply")),
    "draco.gltf": lambda count: peers.write_draco(torus(count)),
    "mesh.dae": lambda count: torus(count).export(file_type="dae"),
    "cloud.ply": lambda count: trimesh.PointCloud(cloud(count)).export(file_type="ply"),
    "cloud.xyz": lambda count: rows("%.6f %.6f %.6f\n", cloud(count)),
    "cloud.pts": lambda count: f"{count}\n" + rows("%.6f %.6f %.6f -812 10 20 30\n", cloud(count)),
    "scan.ptx": ptx,
    "cloud.csv": lambda count: "x,y,z\n" + rows("%.6f,%.6f,%.6f\n", cloud(count)),
    "ascii.pcd": lambda count: pcd(count, "ascii"),
    "binary.pcd": lambda count: pcd(count, "binary"),
    "compressed.pcd": lambda count: pcd(count, "binary_compressed"),
    "cloud.npy": lambda count: saved(np.save, cloud(count)),
    "cloud.npz": lambda count: saved(np.savez_compressed, points=cloud(count)),
    "atoms.xyz": lambda count: f"{count}\n\n" + rows("C %.6f %.6f %.6f\n", cloud(count)),
    "atoms.pdb": lambda count: rows("ATOM      1  CA  GLY A   1    %8.3f%8.3f%8.3f\n", cloud(count)),
    "atoms.cif": mmcif,
    "atoms.mol": mol,
    "picture.png": lambda count: picture(count, "PNG"),
    "picture.jpg": lambda count: picture(count, "JPEG"),
}
if importlib.util.find_spec("laspy"):
    WRITERS |= {"scan.las": lambda count: las(count, False), "scan.laz": lambda count: las(count, True)}
if importlib.util.find_spec("vtkmodules"):
    WRITERS |= {
        name: lambda count, name=name: peers.write_vtk(torus(count), name)
        for name in ("mesh.vtk", "mesh.vtp")
    }
if importlib.util.find_spec("e57") and importlib.util.find_spec("pye57"):
    WRITERS["scan.e57"] = lambda count: peers.write_e57(cloud(count))
if importlib.util.find_spec("cascadio"):
    WRITERS["solids.step"] = step


def resident_growth(function):
    """Peak megabytes of the process, sampled: tracemalloc does not see Arrow's or gemmi's memory.

    The process that converts a STEP, LAZ, E57, VTK or Draco file is not counted.
    """
    process, finished = psutil.Process(), threading.Event()
    readings = [process.memory_info().rss]

    def watch():
        while not finished.wait(0.001):
            readings.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    kept = function()
    readings.append(process.memory_info().rss)
    finished.set()
    watcher.join()
    del kept
    return (max(readings) - readings[0]) / 2**20


def measure(paths):
    sc.load(paths[0])
    megabytes = [f"{resident_growth(lambda path=path: sc.load(path)):.0f}" for path in paths[1:]]
    peer, read = peers.usual_reader(paths[0]) or ("–", None)
    times = []
    for path in paths:
        ours = f"{1000 * median_seconds(lambda path=path: sc.load(path), 0.3):.1f}"
        theirs = median_seconds(lambda path=path: read(path), 0.3) if read else None
        times.append(ours if theirs is None else f"{ours} ({1000 * theirs:.1f})")
    skipped = ["–"] * (len(SIZES) - len(paths))
    return [peer, *times, *skipped, *megabytes, *skipped]


def reading_rows():
    for name, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder:
            # Timing the largest STEP file would take longer than all the others together.
            sizes = SIZES[:-1] if write is step else SIZES
            paths = [Path(folder, f"{size}-{name}") for size in sizes]
            for path, size in zip(paths, sizes, strict=True):
                content = write(size)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            yield [name, *in_fresh_process(measure, paths)]


def refuse_under_cap(name, data):
    if sys.platform == "linux":
        import resource

        cap = psutil.Process().memory_info().vms + 2**28
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    start = time.perf_counter()
    try:
        sc.load(data, name=name)
    except sc.ShapeError as error:
        return f"{1000 * (time.perf_counter() - start):.0f}", error
    raise AssertionError(f"{name} was not refused")


def refusal_rows():
    billion = 10**9
    files = {
        "faces.stl": bytes(80) + struct.pack("<I", billion),
        "faces.ply": f"ply\nformat binary_little_endian 1.0\nelement face {billion}\nend_header\n".encode(),
        "faces.off": f"OFF\n3 {billion} 0\n".encode(),
        "zeros.zip": zipped(dict.fromkeys([f"{index}.stl" for index in range(33)], bytes(2**26))),
        "zeros.ply.gz": gzip.compress(bytes(2**29), 1),
        "entries.zip": zipped(dict.fromkeys(map(str, range(100_000)), b"")),
    }
    for name, data in files.items():
        yield in_fresh_process(refuse_under_cap, name, data)


def run(data):
    header = [
        "file",
        "usual reader",
        *(f"ms at {size:,}" for size in SIZES),
        *(f"MB at {size:,}" for size in SIZES[1:]),
    ]
    table("Reading, by faces or points (the usual reader in brackets)", header, reading_rows())
    table("Refusals, with 256 MB to spare", ["ms", "message"], refusal_rows())
