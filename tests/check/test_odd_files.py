"""Each oddity costs one finding or one `unknown`, never a crash or a hang."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from reports import parse_report
from workshop import STACKMEND, Venv, check, library, run

NOBODY = 65534


def cost(venv: Venv, **options) -> tuple[list[str], list[str]]:
    report = check(venv.prefix, **options)
    return report.codes, [Path(each["what"]).name for each in report.unknown if each["what"].startswith("/")]


@pytest.fixture
def app(venv: Venv) -> Path:
    return venv.write("app/__init__.py", "").parent


@pytest.mark.parametrize("keep", [0, 3, 70, 1000, 9000])
def test_truncated_library(venv: Venv, app: Path, keep: int):
    extension = venv.extension("app/_native", "")
    extension.write_bytes(extension.read_bytes()[:keep])
    assert cost(venv) == (["error corrupt-file"], [])


@pytest.mark.parametrize("start", [b"", b"\x7fELF\x02\x01\x01"])
def test_garbage_library(venv: Venv, app: Path, start: bytes):
    venv.extension("app/_native", "").write_bytes(start + bytes(range(256)) * 40)
    assert cost(venv) == (["error corrupt-file"], [])


def test_link_loops(venv: Venv, app: Path):
    (app / "libloop.so").symlink_to("libloop.so")
    (app / "again").symlink_to(".")
    assert cost(venv) == ([], ["libloop.so"])


@pytest.mark.parametrize("name", ["app/libpipe.so", "app/pipe.py", "pipe.pth"])
def test_named_pipe(venv: Venv, app: Path, name: str):
    os.mkfifo(venv.site / name)
    assert cost(venv) == ([], [Path(name).name])


def test_named_pipe_as_metadata(venv: Venv):
    (venv.site / "app-1.dist-info").mkdir()
    os.mkfifo(venv.site / "app-1.dist-info/METADATA")
    assert cost(venv) == ([], ["app-1.dist-info"])


def test_a_catalogue_of_plain_packages_hides_nothing_that_is_recorded(venv: Venv):
    sources = ["app/__init__.py", "app/models/__init__.py"]
    sources += [f"app/models/m{number}/{name}.py" for number in range(120) for name in ("__init__", "code")]
    for path in sources:
        venv.write(path, "")
    extension = venv.extension("app/models/m7/_native", "")
    recorded = [*sources, str(extension.relative_to(venv.site))]
    venv.write("app-1.dist-info/METADATA", "Name: app\nVersion: 1\n")
    venv.write("app-1.dist-info/RECORD", "".join(f"{path},,\n" for path in recorded))
    assert cost(venv) == ([], [])

    pipe = venv.site / "app/models/m3/code.py"
    pipe.unlink()
    os.mkfifo(pipe)
    assert cost(venv) == ([], ["code.py"])

    extension.write_bytes(extension.read_bytes()[:1000])
    assert cost(venv) == (["error corrupt-file"], ["code.py"])


@pytest.mark.parametrize("device", ["/dev/zero", "/dev/null", "/"])
def test_metadata_that_is_a_link_to_no_file(venv: Venv, device: str):
    (venv.site / "app-1.dist-info").mkdir()
    (venv.site / "app-1.dist-info/METADATA").symlink_to(device)
    assert cost(venv) == ([], ["app-1.dist-info"])


def test_name_that_is_not_utf8(venv: Venv):
    name = os.fsdecode(b"caf\xe9\x1b[2J")
    venv.write("app-1.dist-info/METADATA", "Name: app\nVersion: 1\n")
    (venv.site / "app-1.dist-info/RECORD").write_bytes(os.fsencode(f"app/{name}.py,,\n"))
    assert cost(venv) == (["error module-not-found"], [])
    assert r"caf\xe9\x1b[2J.py is gone" in run(STACKMEND, "check", venv.prefix).stdout


@pytest.mark.parametrize(
    "source", ["def broken(:\n", "\0\1\2", "x = " + "[" * 100_000, "x = '''"], ids=range(4)
)
def test_source_that_cannot_be_parsed(venv: Venv, source: str):
    venv.write("app/__init__.py", source)
    assert cost(venv) == ([], ["__init__.py"])


def test_very_long_chains(venv: Venv):
    for number in range(3000):
        venv.write(f"app/_m{number}.py", f"from ._m{number + 1} import *\n" if number < 2999 else "")
    venv.write(
        "app/__init__.py", "from ._m0 import *\nx = " + "1+" * 100_000 + "1\ny = a" + ".b()" * 100_000 + "\n"
    )
    venv.write("user.py", "import app\napp.anything\n")
    assert cost(venv) == ([], [])


def test_unreadable_folder():
    # Root may read anything, so stackmend runs as nobody, from a folder that nobody can reach.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        venv = Venv(Path(folder) / "env")
        venv.write("app/__init__.py", "from .secret import x\n")
        secret = venv.write("app/secret/__init__.py", "x = 1\n").parent
        secret.chmod(0)
        program = Path(shutil.copy(STACKMEND, folder))
        assert cost(venv, program=program, user=NOBODY if os.getuid() == 0 else None) == ([], ["secret"])


def test_a_closed_folder_in_an_rpath_is_not_blamed_but_a_closed_library_is():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        core = library(folder / "closed/libcore.so", "")
        user = library(folder / "libuser.so", "", core, f"-Wl,-rpath,{core.parent}")
        options = {
            "program": Path(shutil.copy(STACKMEND, folder)),
            "user": NOBODY if os.getuid() == 0 else None,
        }
        core.chmod(0)
        assert check(user, **options).codes == ["error permission-denied"]
        core.parent.chmod(0)
        assert check(user, **options).codes == ["error library-not-found"]


def test_what_is_no_environment_gets_exit_2_and_what_was_looked_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "notes.txt").write_text("hello")
    for name, message in (
        ("", "pyvenv.cfg"),
        ("pipe", "pipe"),
        ("loop", "leads nowhere"),
        ("notes.txt", "neither a Python interpreter nor"),
        ("notes.tx", "did you mean notes.txt"),
    ):
        done = run(STACKMEND, "check", tmp_path / name, "--json")
        assert done.returncode == 2
        assert message in done.stderr
        assert message in parse_report(done.stdout)["error"]
