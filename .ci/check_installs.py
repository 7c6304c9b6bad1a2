"""Resolves the requirements for each platform, and the extras together. Nothing is installed."""

import os
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXTRAS = set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"])
LINUX, LINUX_ARM = "x86_64-manylinux_2_31", "aarch64-manylinux_2_31"
WINDOWS, MAC, MAC_INTEL = "x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"
PYTHONS = "3.11", "3.14"
FORMATS = {"step", "las", "e57", "vtk"}
CUDA_12 = {"cuda12", "gpu"}
# PyPI's PyTorch brings CUDA 13 on Linux, and two versions of CuPy cannot share an environment.
NEEDS_CUDA_13 = {"cuda13", "torch", "examples", "bench"}


def resolved(wheel: Path, platform: str, python: str, extras: set[str]) -> set[str]:
    """The names of the packages, all of which have wheels."""
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "-",
        "--quiet",
        "--system-certs",
        "--no-annotate",
    ]
    command += ["--python-platform", platform, "--python-version", python, "--no-header"]
    # GeomLoss, a peer in the benchmarks, is plain Python and has no wheel.
    command += ["--only-binary", ":all:", "--no-binary", "geomloss"]
    wanted = f"seint-studio[{','.join(extras)}] @ {wheel.as_uri()}"
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    lines = subprocess.check_output(command, input=wanted, env=environment, text=True).splitlines()
    return {line.partition("==")[0] for line in lines}


# The platform, the Python, the extras, and some packages that must then be there.
CASES = [
    *((platform, python, set(), {"gudhi"}) for platform in (LINUX, WINDOWS) for python in PYTHONS),
    *((platform, python, set(), set()) for platform in (LINUX_ARM, MAC, MAC_INTEL) for python in PYTHONS),
    (MAC, "3.12", FORMATS | {"dask"}, {"vtk"}),
    *(
        (platform, "3.12", FORMATS | {"dask", "cuda13", "torch"}, {"cupy-cuda13x"})
        for platform in (LINUX_ARM, WINDOWS)
    ),
    (LINUX, "3.12", EXTRAS - CUDA_12, {"cupy-cuda13x", "torch"}),
    (LINUX, "3.12", EXTRAS - NEEDS_CUDA_13, {"cupy-cuda12x"}),
]

with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as pool:
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "wheel", "--no-deps", "-w", folder, ROOT], check=True
    )
    (wheel,) = Path(folder).glob("*.whl")
    for case, packages in zip(CASES, pool.map(lambda case: resolved(wheel, *case[:3]), CASES), strict=True):
        assert case[3] <= packages, case

print("The requirements resolve to wheels on every platform, and the extras with each other.")
