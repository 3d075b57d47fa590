"""stackmend.exe under Wine, on a real venv whose path has spaces and Japanese, on another drive than Windows."""

import functools
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cross_builds import built, large
from recipes.tools import uv
from reports import parse_report
from windows_stacks import PLAIN_PYTHON, PYTHON
from wine import Wine, started_wine, windows_path

pytestmark = large

FOLDER = "山田 太郎/機械学習 の 環境"
# Flask 2.2 asks for any Werkzeug from 2.2 on, and imports a name that 3.0 dropped.
INSTALLED = ["flask==2.2.2", "werkzeug==3.0.1", "kiwisolver==1.4.7"]
ON_THE_INDEX = ["werkzeug==2.3.8", "werkzeug==3.0.1", "kiwisolver==1.4.7"]


@dataclass(frozen=True)
class Desk:
    wine: Wine
    env: Path
    index: str

    @property
    def python(self) -> str:
        return windows_path(self.env / "Scripts/python.exe")

    def run(self, *words: str, **options) -> subprocess.CompletedProcess[str]:
        return self.wine.run(built("windows-x86_64"), *words, cwd=self.env.parent, **options)

    def report(self, command: str, *words: str, status: int = 1, **options) -> dict:
        done = self.run(command, "--json", *words, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return parse_report(done.stdout)

    def imports(self, module: str) -> bool:
        return self.wine.run(self.python, "-B", "-c", f"import {module}").returncode == 0

    def contents(self) -> dict[Path, bytes | None]:
        paths = (path for path in self.env.rglob("*") if ".stackmend" not in path.parts)
        return {path: path.read_bytes() if path.is_file() else None for path in paths}


@pytest.fixture(scope="module")
def wine():
    built("windows-x86_64")
    PLAIN_PYTHON.build()
    with started_wine() as started:
        yield started


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    for release in ON_THE_INDEX:
        platform = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
        download = ["download", "-q", "--no-deps", *platform, "-d", folder / release.split("=")[0], release]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def desk(wine: Wine, index: str, tmp_path_factory) -> Desk:
    env = tmp_path_factory.mktemp("windows") / FOLDER
    made = wine.run(
        PLAIN_PYTHON.folders.env / "python.exe", "-Bm", "venv", "--without-pip", windows_path(env)
    )
    assert made.returncode == 0, made.stderr
    platform = ("--python-platform", "windows", "--python-version", PYTHON, "--link-mode", "copy")
    uv("pip", "install", "--target", str(env / "Lib/site-packages"), *platform, *INSTALLED)
    # pip asks WMI for the version of Windows, through a function that Wine 8 lacks.
    (env / "Lib/site-packages/no_wmi.pth").write_text('import sys; sys.modules["_wmi"] = None')
    return Desk(wine, env, index)


def test_the_unit_tests_pass(wine: Wine):
    done = wine.run(built("windows-x86_64").parent / "tests/unit_tests.exe", "--gtest_brief=1")
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout[-6000:] + done.stderr


def test_check_takes_the_environment_in_every_spelling(desk: Desk):
    native = windows_path(desk.env)
    for words, variables in [
        ([native], {}),
        ([native.lower().replace("\\", "/") + "/"], {}),
        ([f".\\{desk.env.name}\\Scripts\\python.exe"], {}),
        ([], {"VIRTUAL_ENV": native}),
        ([], {"WINEPATH": native + "\\Scripts"}),
    ]:
        report = desk.report("check", *words, **variables)
        assert report["targets"][0].lower().startswith(f"Z:{desk.env}".lower()), (words, variables)
        errors = [each for each in report["findings"] if each["severity"] == "error"]
        assert [each["code"] for each in errors] == ["api-drift"] and "url_quote" in errors[0]["summary"]


def test_a_remedy_can_be_pasted_into_the_users_shell(desk: Desk):
    for shell, quote in (("pwsh", "'"), ("cmd", '"')):
        report = desk.run("check", desk.env.name, "--import", "flask", STACKMEND_SHELL=shell).stdout
        assert f"--python {quote}{desk.python}{quote}" in report, report


def test_with_no_python_on_the_path_the_registry_names_one(desk: Desk):
    key = r"HKCU\Software\Python\PythonCore\3.12"
    desk.wine.run("reg", "add", key + r"\InstallPath", "/v", "ExecutablePath", "/d", desk.python, "/f")
    try:
        assert f"Z:{desk.env}" in desk.report("check")["targets"][0]
    finally:
        desk.wine.run("reg", "delete", key, "/f")


def test_explain_reads_a_file_as_powershell_saves_it_and_a_pipe(desk: Desk):
    log = desk.wine.run(desk.python, "-B", "-c", "import flask", PYTHONUTF8="1").stderr
    (desk.env.parent / "失敗 1.log").write_text(log, encoding="utf-16", newline="\r\n")
    for report in (
        desk.report("explain", "失敗 1.log", "--env", desk.env.name),
        desk.report("explain", input=log),
    ):
        assert report["findings"][0]["code"] == "api-drift"


def test_run_passes_arguments_input_and_status_through(desk: Desk):
    words = ["", "a b\\", 'say "日本語"', "/C:/x", "%PATH%"]
    script = "import json, sys; print(json.dumps([input(), *sys.argv[1:]])); sys.exit(7)"
    done = desk.run("run", "--", desk.python, "-B", "-c", script, *words, input="typed\n")
    assert (done.returncode, json.loads(done.stdout)) == (7, ["typed", *words]), done.stderr


def test_run_explains_a_swallowed_import_and_a_crash(desk: Desk):
    script = "try:\n import flask\nexcept ImportError:\n pass"
    report = desk.report("run", "--", desk.python, "-B", "-c", script, status=0)
    assert report["findings"][0]["code"] == "api-drift"
    done = desk.run(
        "run", "--json", "--", desk.python, "-B", "-c", "import faulthandler as f; f._read_null()"
    )
    report = parse_report(done.stdout)
    assert (report["status"] % 2**32, report["findings"][0]["code"]) == (0xC0000005, "crash")


def test_run_fix_leaves_a_source_folder_that_shadows(desk: Desk):
    checkout = shutil.copytree(desk.env / "Lib/site-packages/kiwisolver", desk.env.parent / "kiwisolver")
    next(checkout.glob("*.pyd")).unlink()
    try:
        command = [desk.python, "-B", "-c", "import kiwisolver"]
        report = desk.report("run", "--fix", "--yes", "--", *command, status=0, STACKMEND_SHELL="cmd")
        assert report["fix"]["shell"] == f'set "PYTHONSAFEPATH=1"& "{desk.python}" -B -c "import kiwisolver"'
    finally:
        shutil.rmtree(checkout)


def test_fix_repairs_two_faults_and_undo_restores_every_byte(desk: Desk):
    extension = next(desk.env.glob("Lib/site-packages/kiwisolver/*.pyd"))
    whole = extension.read_bytes()
    extension.write_bytes(whole[:5000])
    before = desk.contents()
    assert not desk.imports("flask") and not desk.imports("kiwisolver")
    desk.report("fix", desk.env.name, "--yes", "--index-url", desk.index, status=0, PIP_TIMEOUT="300")
    assert desk.imports("flask, kiwisolver")
    desk.report("undo", desk.env.name, "--yes", status=0)
    assert desk.contents() == before
    extension.write_bytes(whole)
