"""stackmend must agree with Wine's loader on generated graphs: on success, and on the cause.

Where Windows refuses a load for want of an export, Wine puts a stub in its place and says so in its trace.
"""

import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from dll_graphs import program_graph, python_graph
from recipes.lock import locked
from windows_stacks import PLAIN_PYTHON
from wine import windows_path
from workshop import Report, check

pytestmark = pytest.mark.full

TRACE = "-all,warn+module,err+module"
# Wine's words with the name in them, and the codes that may stand for them.
CAUSES = (
    (r"Library (\S+) \(which is needed by", {"library-not-found", "wrong-architecture", "corrupt-file"}),
    (r"module not found for forward '(\w+)", {"library-not-found", "wrong-architecture", "corrupt-file"}),
    (r"Loading library (\S+) \(which is needed by", {"corrupt-file", "wrong-architecture"}),
    (r"function not found for forward '(\w+)", {"symbol-not-found"}),
    (r"No implementation for (g\d+dll\d)", {"symbol-not-found"}),
    (
        r"Failed to load module L\"[^\"]*(g\d+dll\d)",
        {"library-not-found", "wrong-architecture", "corrupt-file"},
    ),
)


@pytest.fixture(autouse=True)
def alone(wine):
    """The graphs' libraries have the same names, and one test puts some into the shared system32."""
    with locked(wine.prefix / "graphs.lock"):
        yield


def loaded(wine, *command: str | Path, **options):
    """On a busy machine Wine has ended without a word of its trace, which is no verdict."""
    real = wine.run(*command, **options)
    return real if real.returncode == 0 or real.stderr else wine.run(*command, **options)


def first_cause(trace: str) -> tuple[str, set[str]] | None:
    for line in trace.splitlines():
        for pattern, codes in CAUSES[:-1]:
            if match := re.search(pattern, line, re.IGNORECASE):
                return match[1].lower().removesuffix(".dll"), codes
    match = re.search(CAUSES[-1][0], trace, re.IGNORECASE)
    return (match[1].lower(), CAUSES[-1][1]) if match else None


def compare(real, report: Report, verdicts: Counter) -> str:
    """Returns the disagreement, if there is one."""
    errors = [each for each in report.findings if each["severity"] == "error"]
    said = [f"{each['code']}: {each['summary']}" for each in errors]
    cause = first_cause(real.stderr)
    assert cause or real.returncode == 0, real.stderr[-2000:]
    verdicts[errors[0]["code"] if errors else "loads"] += 1
    if cause is None:
        return f"Wine loads it, and stackmend says {said}" if errors else ""
    name, codes = cause
    if any(each["code"] in {*codes, "library-shadowed"} and name in str(each).lower() for each in errors):
        return ""
    return f"Wine blames {name} ({' or '.join(sorted(codes))}), and stackmend says {said}"


def assert_agreement(disagreements: dict[int, str], verdicts: Counter) -> None:
    assert not {seed: text for seed, text in disagreements.items() if text}
    kinds = (
        "library-not-found",
        "symbol-not-found",
        "library-shadowed",
        "corrupt-file",
        "wrong-architecture",
    )
    assert verdicts["loads"] >= len(disagreements) // 5 and all(verdicts[kind] for kind in kinds), verdicts


def search_path(root: Path) -> dict[str, str]:
    return {"WINEPATH": f"{windows_path(root / 'path1')};{windows_path(root / 'path2')}", "WINEDEBUG": TRACE}


def test_programs_with_a_working_folder(wine, tmp_path):
    verdicts, disagreements = Counter(), {}
    for seed in range(100):
        root = tmp_path / str(seed)
        program_graph(seed, has_system=False).write(root)
        real = loaded(wine, root / "app/main.exe", cwd=root / "work", **search_path(root))
        report = check(root / "app/main.exe", cwd=root / "work", PATH=f"{root}/path1:{root}/path2")
        disagreements[seed] = compare(real, report, verdicts)
    assert_agreement(disagreements, verdicts)


def test_programs_on_a_whole_drive(wine):
    verdicts, disagreements = Counter(), {}
    for seed in range(100, 200):
        root = Path(tempfile.mkdtemp(dir=wine.drive_c))
        written = program_graph(seed, has_system=True).write(root, wine.drive_c / "windows/system32")
        try:
            real = loaded(wine, root / "app/main.exe", cwd=root / "work", **search_path(root))
            there = f"C:\\{root.name}"
            report = check(
                "--root", wine.drive_c, rf"{there}\APP\main.exe", PATH=rf"{there}\path1;{there}\Path2"
            )
        finally:
            for path in written:
                path.unlink()
            shutil.rmtree(root)
        disagreements[seed] = compare(real, report, verdicts)
    assert_agreement(disagreements, verdicts)


def test_imports_in_one_python_process(wine, tmp_path):
    PLAIN_PYTHON.build()
    python = PLAIN_PYTHON.folders.env / "python.exe"
    verdicts, disagreements = Counter(), {}
    for seed in range(200, 350):
        root = tmp_path / str(seed)
        graph = python_graph(seed)
        graph.write(root)
        modules = [f"step{number}" for number in range(len(graph.modules))]
        code = "import " + ", ".join(modules)
        variables = search_path(root) | {"PYTHONPATH": windows_path(root / "app")}
        real = loaded(wine, python, "-S", "-c", code, cwd=root / "work", **variables)
        imports = [word for module in modules for word in ("--import", module)]
        variables = {"PYTHONPATH": f"{root}/app", "PATH": f"{root}/path1:{root}/path2"}
        disagreements[seed] = compare(real, check(python, *imports, cwd=root / "work", **variables), verdicts)
    assert_agreement(disagreements, verdicts)
