"""`fix` with the real conda, mamba, micromamba and opam."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from best_repairs import Repair
from cases.case import Healthy
from fixing import STACKMEND, Bench, changes, differences, fingerprint, write_files
from real_copy import CASES, Copy
from recipes.install import Conda
from recipes.recipe import Recipe
from reports import parse_report

pytestmark = pytest.mark.full

CONDA_TOOLS = Recipe("base-conda-tools", (Conda("conda mamba"),))


def made_by(tool: str, case, root: Path) -> Copy:
    """The case, with a history that names the tool."""
    CONDA_TOOLS.build()
    copy = Copy(case, root)
    history = (copy.env / "conda-meta/history").read_text()
    write_files(copy.env, {"conda-meta/history": re.sub(r"(?<=# cmd: )\S+", f"/opt/bin/{tool}", history)})
    copy.variables["CONDA_EXE"] = str(CONDA_TOOLS.folders.env / "bin/conda")
    # mamba brings its own list of authorities, and must be told of the machine's.
    if "SSL_CERT_FILE" in copy.variables:
        copy.variables["MAMBA_SSL_VERIFY"] = copy.variables["SSL_CERT_FILE"]
    return copy


def assert_repaired_and_undone(copy: Copy, tool: str, change: str) -> None:
    before, shared = fingerprint(copy.env), fingerprint(copy.sibling)
    assert copy.run_statement().returncode != 0
    done, _ = copy.fix(Repair(""))
    assert done.returncode == 0, done.stderr + done.stdout
    repair = parse_report(done.stdout)["repair"]
    assert changes(repair) == [change] and repair["packages"][0]["tool"] == tool
    assert copy.run_statement().returncode == 0 and not differences(copy.sibling, shared)
    assert copy.run(STACKMEND, "undo", copy.env, "--yes").returncode == 0
    assert not differences(copy.env, before) and not differences(copy.sibling, shared)


@pytest.mark.parametrize("tool", ["conda", "mamba"])
def test_the_tool_that_made_the_prefix_changes_a_release(tool: str, tmp_path: Path):
    copy = made_by(tool, CASES["conda-library-at-another-soname"], tmp_path)
    assert_repaired_and_undone(copy, tool, "replace libtiff 4.4.0")


@pytest.mark.parametrize("tool", ["mamba", "micromamba"])
def test_a_damaged_conda_package_is_put_back_although_the_cache_shares_the_damage(tool: str, tmp_path: Path):
    whole = Healthy(name="conda-zmq", steps=(Conda("python=3.11 pyzmq=26.2.0"),), statement="import zmq")
    copy = made_by(tool, whole, tmp_path)
    (record,) = copy.env.glob("conda-meta/libsodium-*.json")
    package = json.loads(record.read_text())
    program = shutil.which(tool, path=CONDA_TOOLS.folders.env / "bin") or shutil.which(tool)
    spec = ("--override-channels", "--channel", "conda-forge", "{name}={version}={build}".format_map(package))
    # micromamba cannot reinstall what its cache does not hold yet.
    for step in (["--download-only"], []):
        again = copy.run(program, "install", "--yes", "--prefix", copy.env, "--force-reinstall", *step, *spec)
        assert again.returncode == 0, again.stdout + again.stderr
    library = (copy.env / "lib/libsodium.so").resolve()
    assert any(library.samefile(each) for each in (tmp_path / "pkgs").rglob(library.name))
    library.write_bytes(library.read_bytes()[:5000])
    assert_repaired_and_undone(copy, tool, f"reinstall libsodium {package['version']}")


OPAM_PACKAGE = """opam-version: "2.0"
build: [["sh" "-c" "echo 'int stub(void) { return 1; }' | gcc -shared -fPIC -xc - -o dllstub.so"]]
install: [["mkdir" "-p" stublibs] ["cp" "dllstub.so" stublibs]]
"""


def test_opam_rebuilds_the_owner_of_a_damaged_stub(bench: Bench):
    repository, bench.env = bench.root / "repository", bench.root / "home/.opam/ml"
    write_files(repository, {"repo": 'opam-version: "2.0"\n', "packages/stub/stub.1.0/opam": OPAM_PACKAGE})
    for arguments in (
        ("init", "--bare", "--no-setup", "--disable-sandboxing", "local", repository),
        ("switch", "create", "ml", "--empty"),
        ("install", "--yes", "stub"),
    ):
        subprocess.run(["opam", *arguments], env=bench.variables, check=True, capture_output=True)
    stub = bench.env / "lib/stublibs/dllstub.so"
    stub.write_bytes(stub.read_bytes()[:2000])
    before = fingerprint(bench.env)

    assert changes(bench.fix("--yes")) == ["reinstall stub 1.0"]
    assert bench.run("/usr/bin/python3", "-c", f"import ctypes; ctypes.CDLL('{stub}').stub()").returncode == 0
    bench.undo("--yes")
    assert not differences(bench.env, before)
