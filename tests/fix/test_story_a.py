"""Story A from its first command to its last: in small, and on the real Chainer and CuPy."""

import shlex
import shutil
from pathlib import Path

import pytest

from best_repairs import REPAIRS
from fixing import Bench, changes
from gpu_support import cudnn_header, fat_binary, library, write
from loopback_index import loopback_index
from programs import STACKMEND
from real_copy import CASES, Copy, wheel_of
from reports import parse_report

GPU = ("--gpu", "RTX 2080", "--driver", "450.51")
CUDA_BACKEND = """available = False
try:
    import cupy
    from cupy.util import PerformanceWarning
    available = True
except Exception as e:
    _resolution_error = e
try:
    import ideep4py
except ImportError:
    pass
"""
HAS_GPU = "import chainer; assert chainer.cuda.available"


@pytest.fixture
def small(bench: Bench) -> Bench:
    """The real names and versions over a few lines, and CUDA 11.0 with cuDNN 8.0.5 in an odd folder."""
    toolkit = bench.root / "odd/place"
    write(
        toolkit, {"version.txt": "CUDA Version 11.0.228\n", "include/cudnn_version.h": cudnn_header("8.0.5")}
    )
    needed = [library(toolkit / "lib" / name) for name in ("libcudart.so.11.0", "libcudnn.so.8")]
    kernels = library(bench.root / "libkernels.so", *needed, code=fat_binary("sm_75")).read_bytes()
    loads = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libkernels.so'))\n"
    for version in ("7.7.0", "7.8.0", "8.0.0", "8.4.0", "8.5.0"):
        util = "cupy/util.py" if version < "8" else "cupy/_util.py"
        files = {"cupy/__init__.py": loads, "cupy/libkernels.so": kernels, util: "PerformanceWarning = 1\n"}
        bench.wheel("cupy_cuda110", version, files)
    bench.wheel(
        "chainer", "7.7.0", {"chainer/__init__.py": "from . import cuda\n", "chainer/cuda.py": CUDA_BACKEND}
    )
    bench.install("chainer==7.7.0", "cupy-cuda110==8.5.0")
    bench.variables["LD_LIBRARY_PATH"] = str(toolkit / "lib")
    assert bench.imports("import chainer") and not bench.imports(HAS_GPU)
    return bench


@pytest.mark.story("A1", "A2")
def test_check_blames_the_import_and_clears_cuda(small: Bench):
    report = parse_report(small.run(STACKMEND, "check", small.env, "--json", *GPU).stdout)
    (drift,) = report["findings"]
    assert (
        drift["code"] == "api-drift" and "(it has cupy._util); the failure is swallowed" in drift["summary"]
    )
    assert (drift["evidence"][0]["path"], drift["evidence"][0]["line"]) == (
        str(small.site / "chainer/cuda.py"),
        4,
    )
    for part in (f"CUDA 11.0 in {small.root}/odd/place", f"cuDNN 8.0.5 in {small.root}/odd/place/lib"):
        assert f"{part} fits cupy_cuda110 8.5.0" in report["examined"]
    (command,) = drift["remedies"][0]["commands"]
    assert small.run(*command, "--no-cache", *small.from_wheels).returncode == 0
    assert small.imports(HAS_GPU)


@pytest.mark.story("A1")
def test_the_first_symptom_and_a_watched_run_lead_to_fix(small: Bench):
    (small.root / "work/info.log").write_text(
        "Chainer: 7.7.0\nChainerX: Not Available\nCuPy: Not Available\n"
    )
    alone = small.run(STACKMEND, "explain", "info.log")
    assert alone.returncode == 0 and "stackmend check" in alone.stdout
    settled = small.run(STACKMEND, "explain", "info.log", "--env", small.env).stdout
    watched = small.run(STACKMEND, "run", "--", small.python, "-B", "-c", "import chainer").stderr
    for text in (settled, watched):
        assert "error[api-drift]" in text and text.count("from cupy.util import") == 1
        assert ">=7.7.0,<8" in text and text.splitlines()[-1].split()[:2] == ["stackmend", "fix"]


@pytest.mark.story("A3", "A4")
def test_each_printed_command_leads_to_the_next(small: Bench):
    def follow(text: str, *more: str) -> str:
        done = small.run(STACKMEND, *shlex.split(text.splitlines()[-1].split("stackmend ")[-1]), *more)
        return done.stdout

    plan = small.run(STACKMEND, "plan", "chainer==7.7.0", "--env", small.env, *GPU).stdout
    assert "cupy-cuda110==7.8.0" in plan
    fixed = follow(small.run(STACKMEND, "check", small.env, *small.from_wheels).stdout, "--yes")
    assert "7.8.0 in place of 8.5.0" in fixed and small.imports(HAS_GPU)
    assert "undone: " in follow(fixed, "--yes") and not small.imports(HAS_GPU)


def without_chainer_tables(folder: Path) -> Path:
    """The tables are plain text in the executable, so a copy can be made that has never heard the name."""
    program, original = folder / "stackmend", STACKMEND.read_bytes()
    assert b'name = "chainer"' in original
    program.write_bytes(original.replace(b"chainer", b"nothing").replace(b"Chainer", b"Nothing"))
    program.chmod(0o755)
    return program


@pytest.mark.full
@pytest.mark.story("A3")
def test_cupy_7_8_is_found_without_a_table_and_from_few_bytes(tmp_path: Path):
    copy, program = Copy(CASES["story-a"], tmp_path), without_chainer_tables(tmp_path)
    wheels = [wheel_of(each, "3.7") for each in REPAIRS["story-a"].requirements]
    with loopback_index(tmp_path / "index", wheels) as index:
        done = copy.run(program, "fix", copy.env, "--yes", "--json", "--index-url", index.url)
    assert done.returncode == 0, done.stdout + done.stderr
    assert changes(parse_report(done.stdout)["repair"]) == ["replace cupy-cuda110 7.8.0"]
    assert copy.run_statement().returncode == 0
    shares = {
        wheel.name.split("-")[1]: index.bytes_sent(wheel.name) / wheel.stat().st_size for wheel in wheels
    }
    print(shares)
    assert shares.pop("7.8.0") < 1.05 and 0 < max(shares.values()) < 0.05
    shutil.rmtree(tmp_path)
