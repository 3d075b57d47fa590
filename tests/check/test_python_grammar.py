"""Our parser against CPython's `ast`: on real files, and on seeded damage to them."""

import ast
import os
import random
import re
import subprocess
import sys
import sysconfig
import warnings
from pathlib import Path

from programs import STACKMEND

IS_FULL = os.environ.get("STACKMEND_TEST_FULL") == "1"
PIECES = (
    "( ) [ ] : , . = * ** if else for in not lambda async await print 'a' f'{ } 1 01 := -> @ \\ \n \t".split(
        " "
    )
)


def we_refuse(paths: list[Path]) -> list[bool]:
    series = f"{sys.version_info[0]}{sys.version_info[1]:02}"
    listing = "".join(f"{path}\n" for path in paths)
    command = [STACKMEND.parent / "tests/dialect_dump", series]
    lines = subprocess.run(command, input=listing, text=True, capture_output=True, check=True).stdout.split()
    return [line != "0" for line in lines]


def python_refuses(path: Path) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            ast.parse(path.read_bytes())
        except SyntaxError:
            return True
    return False


def real_files() -> list[Path]:
    """Python's own library and the tests' tools, without its samples of bad encodings."""
    roots = {sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")}
    return sorted(path for root in roots for path in Path(root).rglob("*.py") if "bad" not in path.name)


def test_real_files_are_taken_and_refused_as_python_does():
    paths = real_files() if IS_FULL else random.Random(1).sample(real_files(), 150)
    differing = [
        path for path, ours in zip(paths, we_refuse(paths), strict=True) if ours != python_refuses(path)
    ]
    assert differing == []


def test_a_damaged_file_is_never_refused_if_python_takes_it(tmp_path: Path):
    chance = random.Random(2)
    sources = [path.read_text(errors="replace") for path in real_files() if 500 < path.stat().st_size < 3000]
    paths = [tmp_path / f"{number}.py" for number in range(20_000 if IS_FULL else 1500)]
    for path in paths:
        tokens = re.findall(r"\w+|\s+|.", chance.choice(sources))
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.randint(0, 1)] = chance.choice(([], [chance.choice(PIECES) + " "]))
        path.write_text("".join(tokens))
    verdicts = [
        (path, ours, python_refuses(path)) for path, ours in zip(paths, we_refuse(paths), strict=True)
    ]
    assert [path for path, ours, real in verdicts if ours and not real] == []
    refused = [ours for _, ours, real in verdicts if real]
    assert len(refused) > len(paths) // 5 and sum(refused) > 0.9 * len(refused)
