"""The script that `native.convert` starts: a job's name, its input on stdin, a path for its output."""

import io
import sys
from pathlib import Path


def step_to_glb(data: bytes) -> bytes:
    import cascadio

    # Tolerances relative to each edge give a screw and a ship the same fineness. Each face stays a primitive.
    return cascadio.load(data, tol_linear=0.001, tol_angular=0.1, tol_relative=True, merge_primitives=False)


def laz_to_records(data: bytes) -> bytes:
    import laspy

    with laspy.open(io.BytesIO(data), read_evlrs=False) as reader:
        return reader.read_points(-1).array.tobytes()


if __name__ == "__main__":
    job = {job.__name__: job for job in (step_to_glb, laz_to_records)}[sys.argv[1]]
    Path(sys.argv[2]).write_bytes(job(sys.stdin.buffer.read()))
