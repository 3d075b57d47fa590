"""scripts/check_layers.py fails on each kind of breach, planted in a small tree with the real table."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = {
    "base/text.h": "",
    "host/files.h": "",
    "host/inside.h": "// No other layer includes it.",
    "formats/elf.h": "",
    "solve/plan.h": "",
    "report/page.h": "",
    "cli/command.h": "",
}


def check(tree: Path, file: str, text: str) -> subprocess.CompletedProcess[str]:
    (tree / "cmake").mkdir(exist_ok=True)
    shutil.copyfile(ROOT / "cmake/layers.cmake", tree / "cmake/layers.cmake")
    for name, content in {**HEADERS, file: "/* One\n   comment. */\n" + text}.items():
        (tree / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / "src" / name).write_text(content + "\n")
    return subprocess.run(
        [sys.executable, ROOT / "scripts/check_layers.py", tree], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('#include "host/files.h"', "diagnose may not use host"),
        ("#  include <host/files.h>", "diagnose may not use host"),
        ('#include "solve/plan.h"', "diagnose may not use solve"),
        ('#include "../../host/files.h"', "must be named from src/"),
        ("#include <unistd.h>", "only host may include unistd.h"),
        ('#include "windows.h"', "only host may include windows.h"),
        ("#include <sys/stat.h>", "only host may include sys/stat.h"),
        ("#include <pthread.h>", "only host may include pthread.h"),
        ("#include <filesystem>", "only host may include filesystem"),
        ("std::ifstream file(path);", "only host may use std::ifstream"),
        ('int size = 1\'000; FILE* file = std::fopen("a//b", "r"); // \'', "only host may use fopen"),
        ("std::remove(path.c_str());", "only host may use std::remove"),
        ("if (c == '\"') system(command);  // \"", "only host may use system"),
        ('return getenv("PATH");', "only host may use getenv"),
        ('fmt::print("{}", text);', "only host may use fmt::print"),
    ],
)
def test_a_breach_fails_and_is_named_with_its_line(tmp_path: Path, line: str, fault: str) -> None:
    result = check(tmp_path, "diagnose/gpu/planted.cpp", line)
    assert result.returncode == 1
    assert re.fullmatch(f"src/diagnose/gpu/planted.cpp:3: .*{re.escape(fault)}.*\n", result.stderr)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('#include "cli/command.h"', "ops may not use cli"),
        ('#include "report/page.h"', "ops may not include report"),
        ("write_to(Stream::error, text);", "only cli may use write_to"),
        ("return read_typed_line();", "only cli may use read_typed_line"),
    ],
)
def test_an_operation_cannot_reach_the_terminal(tmp_path: Path, line: str, fault: str) -> None:
    assert fault in check(tmp_path, "ops/planted.cpp", line).stderr


def test_a_private_header_and_a_folder_without_a_layer_fail(tmp_path: Path) -> None:
    assert "private to host" in check(tmp_path, "probe/planted.cpp", '#include "host/inside.h"').stderr
    assert "src/misc/planted.h:1: is in no layer" in check(tmp_path, "misc/planted.h", "").stderr


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("host/posix.cpp", '#include <unistd.h>\n#include "host/inside.h"\nreturn getenv("PATH");'),
        (
            "diagnose/a.cpp",
            '#include <vector>\n#include <fmt/core.h>\n#include "base/text.h"\n#include "formats/elf.h"',
        ),
        ("cli/a.cpp", '#include "report/page.h"\nwrite_to(Stream::error, text);'),
        ("diagnose/a.cpp", 'say("call dlopen(x)", R"(a " fopen(b)");  // not system(x)'),
        (
            "diagnose/a.cpp",
            "files.open(a); world->system(); Wheel::open(b); std::remove(a.begin(), a.end(), 0);",
        ),
    ],
)
def test_what_is_allowed_passes(tmp_path: Path, file: str, text: str) -> None:
    result = check(tmp_path, file, text)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_documented_table_is_that_of_the_build() -> None:
    calls = re.findall(r"^add_layer\(([^)]+)\)", (ROOT / "cmake/layers.cmake").read_text(), re.M)
    rows = re.findall(
        r"^\| `(\w+)` \|.*\| (.*) \|$", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M
    )
    documented = {name: [] if uses == "nothing" else uses.split(", ") for name, uses in rows}
    assert documented == {name: uses for name, *uses in map(str.split, calls)}
