"""The whole output of each command on small cases, on a terminal and as JSON.

After a change that is meant, `scripts/test --update-outputs` writes `expected/` anew; read its diff.
"""

import os
import re
import shlex
from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, write_files
from reports import parse_report
from workshop import library

EXPECTED = Path(__file__).with_name("expected")
LINUX = "--env ../env --os linux --os-version 2.36 --arch x86_64 --python 3.11"
WHEELS = "--offline --find-links ../wheels"

# Each is a session at a shell, in a directory beside `env`, where app needs a name that lib 2.1 lacks.
SESSIONS = {
    "check": ["check ../env", "check ../env --verbose --import app", "check ../env --import lib"],
    "check-live": ["check ../env --live", "check ../env --live --import app"],
    "check-releases": [f"check ../env {WHEELS}"],
    "check-binary": ["check libuser.so", "check libuser.so ../env"],
    "check-wheel": ["check ../wheels/app-1.0-py3-none-any.whl"],
    "explain": [
        "explain import.log",
        "explain import.log --env ../env",
        "explain build.log",
        "explain unknown.log",
    ],
    "run": ["run -- ../env/bin/python -B -m train", "run -- no-such-program", "run -- true"],
    "run-fix": ["run --fix -- ../env/bin/python -B -m train"],
    "plan": [
        f"plan torch==2.4.0 torchvision {LINUX} --gpu A100 --driver 550",
        f"plan torch==2.4.0 {LINUX} --gpu 'GeForce 9400M'",
    ],
    "fix": [
        f"fix ../env --dry-run {WHEELS}",
        "fix ../env --yes --offline",
        f"fix ../env --yes {WHEELS}",
        "undo ../env --list",
        "undo ../env --yes",
        "undo ../env --yes",
    ],
    "verify": ["verify ../env", "verify ../env --framework torch"],
    "snapshot": [
        "snapshot ../env -o broken.json",
        "check broken.json",
        f"fix ../env --yes {WHEELS}",
        "snapshot ../env -o mended.json",
        "diff mended.json broken.json",
    ],
    "codes": ["codes api-drift", "codes api-drfit"],
    "usage": ["chekc", "check --improt app", "check nowhere", "fix a b", "plan"],
}

FILES = {
    "train.py": "import app\n",
    "import.log": """Traceback (most recent call last):
  File "/srv/train.py", line 1, in <module>
    import app
  File "/srv/env/lib/python3.11/site-packages/app/__init__.py", line 1, in <module>
    from lib import helper
ImportError: cannot import name 'helper' from 'lib' (/srv/env/lib/python3.11/site-packages/lib/__init__.py)
""",
    "build.log": "kernel.c:1:10: fatal error: widget.h: No such file or directory\nmake: *** [all] Error 1\n",
    "unknown.log": "step 1\nERROR: the flux capacitor is empty\n",
}

# What differs between machines and between runs.
VARYING = {
    r"\(/[^\s)]*\.\.\.": "(/...",
    r"\b3\.11\.\d+": "3.11.X",
    r"\d{4}-\d\d-\d\dT[\d:]+Z": "TIME",
    r"\b\d+ (modules|shared librar(y|ies)|librar(y|ies) loaded|recorded files)": r"N \1",
    r"[\d.]+ [kM]B": "SIZE",
    r'("bytes": )\d+': r"\1N",
    r'(?s)("libraries": \[).*?\]': r"\1...]",
}


def transcript(bench: Bench, line: str, flags: list[str]) -> str:
    command, *arguments = shlex.split(line)
    done = bench.run(STACKMEND, command, *flags, *arguments)
    if flags and done.stdout:
        parse_report(done.stdout)
    errors = "".join(f"2> {each}\n" for each in done.stderr.splitlines())
    text = f"$ stackmend {line}\n{errors}{done.stdout}[exit {done.returncode}]\n".replace(
        str(bench.root), "/home/user"
    )
    for pattern, stand_in in VARYING.items():
        text = re.sub(pattern, stand_in, text)
    return text


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["terminal", "json"])
@pytest.mark.parametrize("session", SESSIONS)
def test_the_whole_output(tmp_path: Path, session: str, flags: list[str]):
    bench = Bench(tmp_path).with_drift()
    write_files(bench.root / "work", FILES)
    if session == "check-binary":
        gone = library(tmp_path / "gone/libgone.so.1", "int gone(void) { return 1; }")
        library(tmp_path / "work/libuser.so", "int gone(void); int use(void) { return gone(); }", gone)
        gone.unlink()
    text = "\n".join(transcript(bench, line, flags) for line in SESSIONS[session])
    expected = EXPECTED / f"{session}{'-json' if flags else ''}.txt"
    if os.environ.get("STACKMEND_UPDATE_OUTPUTS") == "1":
        write_files(EXPECTED, {expected.name: text})
    assert text == expected.read_text()
