"""Story row A3: CuPy 7.8.0 is found from the wheels alone."""

import shutil
from pathlib import Path

import pytest

from best_repairs import REPAIRS
from fixing import STACKMEND, changes
from loopback_index import loopback_index
from real_copy import CASES, Copy, wheel_of
from reports import parse_report


def without_chainer_tables(folder: Path) -> Path:
    """The tables are plain text in the executable, so a copy can be made that has never heard the name."""
    program, original = folder / "stackmend", STACKMEND.read_bytes()
    assert b'name = "chainer"' in original
    program.write_bytes(original.replace(b"chainer", b"nothing").replace(b"Chainer", b"Nothing"))
    program.chmod(0o755)
    return program


@pytest.mark.full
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
