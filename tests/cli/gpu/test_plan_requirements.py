"""`plan -r` reads a requirements file whole, and its command loses nothing of it."""

import json
import subprocess
from pathlib import Path

import pytest

from gpu_support import errors, report, run, versions, write
from programs import STACKMEND

NEW_GPU = ("--python", "3.11", "--gpu", "A100", "--driver", "570", "--os", "linux", "--arch", "x86_64")
HASH = " --hash=sha256:" + "a" * 64


def plan(folder: Path, files: dict[str, str], *more: str, **variables: object) -> dict:
    return report("plan", "-r", write(folder, files) / "r.txt", *(more or NEW_GPU), **variables)


@pytest.mark.parametrize("wish", ["torch", "torchvision"])
def test_a_constraint_limits_what_is_asked_for_and_what_that_needs(tmp_path: Path, wish: str) -> None:
    result = plan(tmp_path, {"r.txt": f"-c sub/c.txt\n{wish}\n", "sub/c.txt": "torch==2.4.0\njax==0.6.2\n"})
    assert versions(result)["torch"] == "2.4.0" and "jax" not in versions(result)
    assert str(tmp_path / "sub/c.txt") in result["commands"][-1]


def test_pips_own_constraints_count_too(tmp_path: Path) -> None:
    files = {"r.txt": "torch\n", "c.txt": "torch<2.5\n"}
    assert versions(plan(tmp_path, files, PIP_CONSTRAINT=tmp_path / "c.txt"))["torch"] == "2.4.1"


@pytest.mark.parametrize("line", ["torch>=2.6", "torchvision==0.22.0", "einops<0.5"])
def test_a_constraint_in_the_way_is_named(tmp_path: Path, line: str) -> None:
    result = plan(tmp_path, {"r.txt": f"-c c.txt\n{line}\n", "c.txt": "\ntorch==2.4.0\neinops>0.6\n"})
    assert errors(result) == ["requirement-conflict"] and "c.txt:" in result["findings"][0]["summary"]


def test_a_file_with_hashes_is_installed_whole_or_not_at_all(tmp_path: Path) -> None:
    files = {"r.txt": f"torch==2.8.0{HASH}\neinops==0.8.0{HASH}\n"}
    (command,) = plan(tmp_path, files)["commands"]
    assert command[-3:] == ["--requirement", str(tmp_path / "r.txt"), "--require-hashes"]
    refusal = plan(tmp_path, files, *NEW_GPU[:2], "--gpu", "GTX 1080 Ti", *NEW_GPU[4:])
    assert not refusal["commands"] and "r.txt:1" in refusal["findings"][0]["summary"]


def test_urls_and_editables_stay_as_they_are_and_secrets_stay_in_the_file(tmp_path: Path) -> None:
    lines = "torch==2.4.0\nclip @ git+https://git.example/clip\n-e ./own\n--only-binary :all:\n"
    (command,) = plan(tmp_path, {"r.txt": lines})["commands"]
    assert {"clip @ git+https://git.example/clip", "--editable=./own", ":all:"} <= set(command)
    result = plan(tmp_path, {"r.txt": lines + "-i https://index.example/${TOKEN}/simple\n"}, TOKEN="s3cr3t")
    assert "s3cr3t" not in json.dumps(result) and str(tmp_path / "r.txt") in result["commands"][-1]


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_is_read(name: str) -> None:
    command = [STACKMEND, "plan", "-r", name, *NEW_GPU, "--json"]
    done = subprocess.run(command, input="torch==2.4.0\r\n".encode("utf-16"), capture_output=True, env={})
    assert versions(json.loads(done.stdout))["torch"] == "2.4.0"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--frobnicate", "not an option"),
        ("-c gone.txt", "does not exist"),
        ("torch --hash=1", "--hash takes"),
    ],
)
def test_a_line_that_is_not_understood_is_named(tmp_path: Path, line: str, cause: str) -> None:
    result = run("plan", "-r", write(tmp_path, {"r.txt": f"jax\n{line}\n"}) / "r.txt")
    assert result.returncode == 2 and "r.txt:2" in result.stderr and cause in result.stderr
