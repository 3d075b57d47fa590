"""The Linux builds are run, one of them under qemu. The macOS builds can only be read."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from cross_builds import ROOT, built, large
from reports import parse_report

pytestmark = large

NATIVE = os.environ.get("STACKMEND") or ROOT / "build/stackmend"
RUNNERS = {"linux-x86_64": [], "linux-aarch64": ["qemu-aarch64-static"]}


def output_of(*command: str | Path, **options) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False, **options).stdout


def test_the_unit_tests_pass_on_aarch64():
    program = built("linux-aarch64").parent / "tests/unit_tests"
    done = subprocess.run(["qemu-aarch64-static", program], capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout[-4000:] + done.stderr


@pytest.mark.parametrize("target", RUNNERS)
def test_a_linux_build_is_static_and_finds_what_the_native_one_does(target: str, tmp_path: Path):
    assert not re.search("INTERP|DYNAMIC", output_of("readelf", "-l", built(target)))
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path / "環境"], check=True)
    (site,) = tmp_path.glob("環境/lib/*/site-packages")
    (site / "user.py").write_text("from json import gone\n")
    for command in (
        ["check", "--json", tmp_path / "環境", "--import", "user"],
        ["run", "--json", "--", "gcc", "-xc", "-include", "absent.h", "/dev/null"],
    ):
        findings = parse_report(output_of(*RUNNERS[target], built(target), *command))["findings"]
        if target == "linux-aarch64" and command[0] == "check":
            # Under qemu it takes the machine for an ARM one, on which this Python would not start.
            assert findings[0]["code"] == "wrong-architecture"
            findings = [each for each in findings if each["code"] != "wrong-architecture"]
        assert findings and findings == parse_report(output_of(NATIVE, *command))["findings"]


@pytest.mark.parametrize(("target", "cpu"), [("macos-arm64", "ARM64"), ("macos-x86_64", "X86_64")])
def test_a_macos_build_needs_only_the_system(target: str, cpu: str):
    headers = output_of("llvm-objdump-14", "--macho", "--private-headers", built(target))
    assert re.search(rf"MH_MAGIC_64 +{cpu} .* EXECUTE", headers) and "minos 11.0" in headers
    assert re.findall(r"name (\S+\.dylib)", headers) == ["/usr/lib/libSystem.B.dylib"]
    # The kernel kills an unsigned program on Apple silicon.
    assert cpu != "ARM64" or "LC_CODE_SIGNATURE" in headers
    assert parse_report(output_of(NATIVE, "check", "--json", built(target)))["findings"] == []
