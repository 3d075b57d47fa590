"""stackmend must agree with glibc's and musl's loaders on generated graphs: on success, and on the cause."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from building import GLIBC_LOADER, MUSL_LOADER, Builder
from graphs import Graph, generate
from programs import STACKMEND
from reports import parse_report

SCALE = 4 if os.environ.get("STACKMEND_TEST_FULL") == "1" else 1

# The loader's message, with the name in it; and the codes that may stand for it.
CAUSES = (
    (
        r"(lib\w+\.so): cannot open shared object file",
        {"library-not-found", "wrong-architecture", "corrupt-file"},
    ),
    (r"Error loading shared library (lib\w+\.so): No such file", {"library-not-found"}),
    (
        r"(lib\w+\.so): (?:invalid ELF header|file too short|Exec format error)",
        {"corrupt-file", "library-shadowed"},
    ),
    (r"(lib\w+\.so): wrong ELF class", {"wrong-architecture", "corrupt-file"}),
    (r"(lib\w+\.so): version `\w+' not found", {"symbol-version", "library-shadowed"}),
    (r"undefined symbol: (\w+)|: (\w+): symbol not found", {"symbol-not-found", "library-shadowed"}),
)


@pytest.fixture(scope="module")
def builder(tmp_path_factory) -> Builder:
    return Builder(tmp_path_factory.mktemp("linking"))


@pytest.fixture(scope="module")
def python(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin/python"


def run(graph: Graph, root: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    variables = {"PYTHONPATH": str(root / "app"), "PYTHONDONTWRITEBYTECODE": "1"}
    if graph.library_path:
        variables["LD_LIBRARY_PATH"] = ":".join(str(root / folder) for folder in graph.library_path)
    return subprocess.run(command, env=variables, cwd="/", capture_output=True, text=True, timeout=60)


def write_loading_modules(builder: Builder, graph: Graph, root: Path) -> list[str]:
    (root / "app").mkdir(exist_ok=True)
    for number, load in enumerate(graph.loads):
        scope = "os.RTLD_GLOBAL" if load.is_global else "os.RTLD_LOCAL"
        if load.extension:
            builder.extension(graph, load.extension, root)
            binding = "os.RTLD_LAZY" if load.is_lazy else "os.RTLD_NOW"
            code = f"sys.setdlopenflags({scope} | {binding})\nimport {load.extension.name}"
        else:
            path = f"os.path.join(os.path.dirname(__file__), '..', '{load.target}')"
            code = f"ctypes.CDLL({path if '/' in load.target else repr(load.target)}, mode={scope})"
        (root / f"app/step{number}.py").write_text(f"import ctypes, os, sys\n{code}\n")
    return [f"step{number}" for number in range(len(graph.loads))]


def disagreement(real: subprocess.CompletedProcess[str], checked: subprocess.CompletedProcess[str]) -> str:
    findings = parse_report(checked.stdout)["findings"]
    # A function that is bound lazily and never called fails in neither run.
    errors = [f for f in findings if f["severity"] == "error" and "first call" not in f.get("effect", "")]
    summaries = [f"{error['code']}: {error['summary']}" for error in errors]
    if (real.returncode == 0) != (not errors):
        return f"the loader says {real.stderr[-300:]!r}, and stackmend {summaries}"
    if real.returncode == 0:
        return ""
    for pattern, codes in CAUSES:
        if match := re.search(pattern, real.stderr):
            name = match.group(match.lastindex)
            named = any(error["code"] in codes and name in json.dumps(error) for error in errors)
            return "" if named else f"the loader blames {match.group(0)!r}, and stackmend {summaries}"
    return f"the loader's message is of no known kind: {real.stderr[-300:]!r}"


def assert_agreement(outcomes: dict[int, tuple[int, str]]) -> None:
    problems = [f"seed {seed}: {problem}" for seed, (_, problem) in outcomes.items() if problem]
    assert not problems, "\n".join((f"{len(problems)} disagreements", *problems[:20]))
    # Graphs that nearly all load, or nearly all fail, would prove little.
    loaded = Counter(status == 0 for status, _ in outcomes.values())
    assert min(loaded[True], loaded[False]) > len(outcomes) / 5, loaded


def test_imports_in_one_python_process(builder: Builder, python: Path, tmp_path: Path):
    outcomes = {}
    for seed in range(500 * SCALE):
        graph, root = generate(seed), tmp_path / str(seed)
        builder.libraries(graph, root)
        modules = write_loading_modules(builder, graph, root)
        real = run(graph, root, python, "-S", "-c", "import " + ", ".join(modules))
        checked = run(graph, root, STACKMEND, "check", python, "--json", "--import", ",".join(modules))
        outcomes[seed] = (real.returncode, disagreement(real, checked))
    assert_agreement(outcomes)


@pytest.mark.parametrize("loader", [GLIBC_LOADER, MUSL_LOADER], ids=["glibc", "musl"])
def test_program_start(builder: Builder, loader: str, tmp_path: Path):
    outcomes = {}
    for seed in range(150 * SCALE):
        graph, root = generate(100_000 + seed), tmp_path / str(seed)
        if loader == MUSL_LOADER:
            # musl maps a file for another CPU without looking, and what follows is undefined.
            graph.libraries = [each for each in graph.libraries if each.state not in ("other-cpu", "32-bit")]
        builder.libraries(graph, root)
        program = builder.program(graph, root, loader)
        real = run(graph, root, program)
        outcomes[seed] = (
            real.returncode,
            disagreement(real, run(graph, root, STACKMEND, "check", program, "--json")),
        )
    assert_agreement(outcomes)
