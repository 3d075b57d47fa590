"""The wheel, installed outside the checkout, in surroundings that are not kind to it."""

import json
import os
import signal
from pathlib import Path

import pytest

from packed import TOOLS, pip_install, succeed, target_of
from workshop import SYSTEM_PYTHON, Venv, check, run

NOBODY = 65534
PATH = "/usr/bin:/bin"


@pytest.fixture(scope="module")
def own(public: Path, wheel: Path) -> Venv:
    venv = Venv(public / "機械学習, venv")
    pip_install(venv.python, "--no-index", wheel)
    return venv


@pytest.fixture(scope="module")
def broken(public: Path) -> Venv:
    venv = Venv(public / "broken")
    venv.write("app.py", "import absent_module\n")
    return venv


def test_pip_adds_the_manual_and_no_finding(own: Venv):
    assert (own.prefix / "share/man/man1/stackmend.1").is_file()
    assert "MIT" in next(own.site.glob("stackmend-*/licenses/LICENSE")).read_text()
    assert check(own.prefix, "--live", program=own.prefix / "bin/stackmend").codes == []


def test_it_starts_among_junk_libraries_as_an_ordinary_user_with_a_read_only_home(own, broken, public):
    junk = public / "junk"
    junk.mkdir()
    for name in ("libc.so.6", "libstdc++.so.6", "libssl.so.3", "libm.so.6", "libgcc_s.so.1", "libz.so.1"):
        (junk / name).write_text("junk" * 100)
    (public / "home").mkdir(mode=0o555)
    user = NOBODY if os.getuid() == 0 else None
    options = {
        "user": user,
        "HOME": str(public / "home"),
        "PATH": PATH,
        "program": own.prefix / "bin/stackmend",
    }
    assert check(broken.prefix, **options).codes == ["error module-not-found"]
    assert run(broken.python, "-c", "", LD_LIBRARY_PATH=str(junk)).returncode != 0
    report = check(broken.prefix, LD_LIBRARY_PATH=str(junk), **options)
    assert report.status == 1 and str(junk) in report.first


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("gbk", "c++: 致命错误：已杀死 (program cc1plus)"),  # noqa: RUF001
        ("cp850", "c++: fatal error: Getötet (program cc1plus)"),
    ],
)
def test_a_log_in_a_code_page_is_read_beside_a_junk_c_library(own: Venv, tmp_path, encoding, line):
    (tmp_path / "libc.so.6").write_text("junk" * 100)
    (tmp_path / "build.log").write_text(line + "\n", encoding=encoding)
    done = run(own.prefix / "bin/stackmend", "explain", tmp_path / "build.log", LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 1 and "build-out-of-memory" in done.stdout


def test_the_module_checks_the_python_that_runs_it(own: Venv, broken: Venv):
    variables = {"VIRTUAL_ENV": str(broken.prefix), "PATH": PATH}
    assert target_of(run(own.prefix / "bin/stackmend", "--json", **variables)) == str(broken.prefix)
    assert target_of(run(own.python, "-m", "stackmend", "--json", **variables)) == str(own.prefix)
    named = run(own.python, "-m", "stackmend", "check", "--json", broken.prefix)
    assert (named.returncode, target_of(named)) == (1, str(broken.prefix))


def test_the_module_leaves_no_trace_in_a_command_that_is_run(own: Venv, tmp_path: Path):
    (tmp_path / "signal.py").write_text("raise SystemExit('not the standard one')")
    script = "env; grep SigIgn /proc/self/status"
    done = run(own.python, "-m", "stackmend", "run", "--", "sh", "-c", script, cwd=tmp_path, PATH=PATH)
    assert done.returncode == 0 and "_STACKMEND_PYTHON" not in done.stdout, done.stderr
    ignored = int(done.stdout.split("SigIgn:")[1].split()[0], 16)
    assert not ignored & 1 << (signal.SIGPIPE - 1)


def test_the_module_finds_the_executable_under_target_or_says_that_it_is_gone(wheel: Path, tmp_path: Path):
    pip_install(Path(SYSTEM_PYTHON), "--no-index", "--target", tmp_path, wheel)
    command = (SYSTEM_PYTHON, "-m", "stackmend", "--version")
    assert run(*command, PYTHONPATH=str(tmp_path)).stdout.startswith("stackmend ")
    (tmp_path / "bin/stackmend").unlink()
    done = run(*command, PYTHONPATH=str(tmp_path))
    assert done.returncode == 2 and "is missing" in done.stderr


def activated(venv: Venv) -> dict[str, str]:
    uv = {"UV_CACHE_DIR": str(venv.prefix.parent / "uv"), "UV_OFFLINE": "1"}
    return {"VIRTUAL_ENV": str(venv.prefix), "PATH": f"{venv.prefix}/bin:{PATH}", **uv}


def test_under_uvx_the_python_of_a_command_is_the_users(wheel: Path, broken: Venv):
    command = ("run", "--", "python", "-c", "import sys; print(sys.prefix)")
    done = run(TOOLS / "uvx", "--from", wheel, "stackmend", *command, **activated(broken))
    assert done.stdout.strip() == str(broken.prefix), done.stderr


@pytest.mark.parametrize("entry", [["stackmend"], ["python", "-m", "stackmend"]], ids=" ".join)
@pytest.mark.parametrize("launcher", [["uvx", "--from"], ["uv", "run", "--with"]], ids=" ".join)
def test_under_uv_the_target_is_the_users_environment(wheel, broken, public, launcher, entry):
    done = run(TOOLS / launcher[0], *launcher[1:], wheel, *entry, "--json", cwd=public, **activated(broken))
    assert target_of(done) == str(broken.prefix)
    findings = json.loads(done.stdout)["findings"]
    assert findings[0]["code"] == "module-not-found" and str(public / "uv") not in str(findings)


@pytest.mark.full
def test_under_pipx_the_target_is_the_users_environment(wheel: Path, broken: Venv, tmp_path: Path):
    homes = {"PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin", "PIPX_MAN_DIR": "man", "UV_CACHE_DIR": "uv"}
    succeed(
        TOOLS / "uvx", "pipx", "install", wheel, **{name: str(tmp_path / end) for name, end in homes.items()}
    )
    assert (tmp_path / "man/man1/stackmend.1").is_file()
    tool = tmp_path / "pipx/venvs/stackmend/bin"
    for command in ([tmp_path / "bin/stackmend"], [tool / "python", "-m", "stackmend"]):
        assert target_of(run(*command, "--json", PATH=f"{tool}:{broken.prefix}/bin")) == str(broken.prefix)
