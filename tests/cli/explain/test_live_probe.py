"""What `run` learns from inside Python. STACKMEND_TEST_PYTHONS names further interpreters, as PATH would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from explaining import Answer, run, stackmend

PYTHONS = [sys.executable, *filter(None, os.environ.get("STACKMEND_TEST_PYTHONS", "").split(os.pathsep))]
pytestmark = pytest.mark.parametrize("python", PYTHONS)

GUARDED = "try:\n    {}\nexcept Exception:\n    pass\n"


class Site:
    def __init__(self, python: str, folder: Path):
        self.python = python
        self.folder = folder / "site-packages"

    def add(self, name: str, text: str = "") -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def compile(self, name: str, source: str, *flags: str) -> Path:
        path = self.add(name)
        command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", str(path), f"-L{path.parent}", *flags]
        subprocess.run(command, input=source.encode(), check=True)
        return path

    def variables(self) -> dict[str, str]:
        return {**os.environ, "PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(self, statement: str) -> Answer:
        return run(self.python, "-c", statement, env=self.variables(), cwd=self.folder.parent)


@pytest.fixture
def site(python: str, tmp_path: Path) -> Site:
    return Site(python, tmp_path)


def test_a_working_package_that_is_thrown_away_is_an_error(site: Site):
    site.add("arrays/__init__.py")
    site.add("net/__init__.py", GUARDED.format("import arrays\n    from arrays.util import Timer"))
    answer = site.run("import net")
    assert answer.says("api-drift", "arrays.util", "swallowed"), answer
    assert (answer.status, answer.errors[0]["evidence"][0]["line"]) == (0, 3)


def test_an_installed_package_that_fails_to_load_is_an_error(site: Site):
    site.add("fast/__init__.py", "from . import _native\n")
    site.compile("fast/_native.so", "extern int gone_symbol; int* p = &gone_symbol;")
    site.add("net/__init__.py", GUARDED.format("import fast"))
    answer = site.run("import net")
    assert answer.says("symbol-not-found", "gone_symbol", "fast is installed, but silently not imported"), (
        answer
    )


def test_an_optional_part_that_lacks_a_library_is_a_warning(site: Site):
    helper = site.compile("net/libhelper.so", "int f;")
    site.compile("net/_video.so", "extern int f; int* p = &f;", "-lhelper")
    helper.unlink()
    site.add("net/__init__.py", GUARDED.format("from . import _video"))
    assert site.run("import net").says("library-not-found", "libhelper.so", severity="warning")


@pytest.mark.parametrize(
    "source",
    [
        GUARDED.format("import never_installed"),
        GUARDED.format("from arrays.util import Timer"),
        GUARDED.format("import arrays\n    arrays.newer_function"),
        GUARDED.format("import ctypes\n    ctypes.CDLL('libnever_installed.so.1')"),
        GUARDED.format("from . import absent_speedups"),
        "try:\n    import arrays\n    from arrays.new import f\nexcept ImportError:\n    from arrays import f\n",
    ],
    ids=["optional", "version-probe", "attribute-probe", "library-probe", "own-module", "second-way"],
)
def test_what_healthy_packages_do_is_not_reported(site: Site, source: str):
    site.add("arrays/__init__.py", "f = 1\n")
    site.add("net/__init__.py", source)
    answer = site.run("import net")
    assert (answer.status, answer.findings) == (0, [])


def test_the_libraries_that_were_loaded_are_listed(site: Site):
    library = site.compile("libplugin.so", "int f;")
    assert str(library) in site.run(f"import ctypes; ctypes.CDLL('{library}')").document["libraries"]


@pytest.mark.story("C9")
def test_c9_a_crash_names_the_import_and_the_library(site: Site):
    site.compile("gpu/libdevice.so", "__attribute__((constructor)) void f(void) { *(volatile int*)0 = 1; }")
    site.compile("gpu/_driver.so", "int g;", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-ldevice")
    site.add("gpu/__init__.py")
    site.add("gpu/autoinit.py", "import gpu._driver\n")
    answer = site.run("import gpu.autoinit")
    assert answer.says("crash", "SIGSEGV", "gpu.autoinit", "_driver", "in libdevice.so"), answer
    assert answer.status == 139


@pytest.mark.story("C9")
def test_c9_a_crash_in_a_call_names_the_import_and_the_likely_library(site: Site):
    library = site.compile("gpu/libdriver.so", "void init(void) { *(volatile int*)0 = 1; }")
    site.add("gpu/__init__.py")
    site.add("gpu/autoinit.py", f"import ctypes\nimport json\nctypes.CDLL('{library}').init()\n")
    answer = site.run("import gpu.autoinit")
    assert answer.says("crash", "importing gpu.autoinit", "libdriver.so"), answer


def test_an_illegal_instruction_blames_the_cpu(site: Site):
    site.add("fast/__init__.py", "from . import _avx\n")
    site.compile(
        "fast/_avx.so", "#include <signal.h>\n__attribute__((constructor)) void f(void) { raise(SIGILL); }"
    )
    assert site.run("import fast").says("cpu-unsupported", "_avx.so")


def test_the_program_sees_what_it_would_see_alone(site: Site):
    site.add("sitecustomize.py", "import sys\nsys.customised = True\n")
    statement = (
        "import os, sys, json\nprint(sys.path, sys.customised, os.environ.get('LD_DEBUG'))\nimport warns"
    )
    site.add("warns.py", "import warnings\nwarnings.warn('old', stacklevel=2)\n")
    command = [site.python, "-c", statement]
    alone = subprocess.run(command, env=site.variables(), capture_output=True, check=True)
    watched = stackmend("run", "--", *command, env=site.variables())
    assert (watched.stdout, watched.stderr) == (alone.stdout, alone.stderr)


WATCHED = """
import sys
def is_watched():
    return bool(sys.gettrace() or hasattr(sys, "monitoring") and sys.monitoring.get_tool(4) and sys.monitoring.get_events(4))
"""
PROGRAM = """
import subprocess, sys, threading
from watched import is_watched
seen = [is_watched()]
def work(statement):
    try: exec(statement)
    except Exception: seen.append(is_watched())
    else: seen.append(is_watched())
for statement in ["import json; seen.append(is_watched())", "import absent", "import broken", "import cmath",
                  "from json import absent", "import pkgutil; pkgutil.find_loader('wave')"]:
    work(statement)
thread = threading.Thread(target=work, args=["import decimal"])
thread.start(); thread.join()
seen.append(subprocess.call([sys.executable, "-c", "import watched; exit(watched.is_watched())"]))
sys.stdout.write(str([len(seen), any(seen)]))
"""


@pytest.mark.parametrize(
    "words",
    [["app/job.py"], ["-m", "app.job"], ["-m", "app"], ["-c", PROGRAM]],
    ids=["script", "module", "package", "text"],
)
def test_nothing_is_watched_outside_imports(site: Site, words: list[str]):
    site.add("watched.py", WATCHED)
    site.add("broken.py", "1 / 0\n")
    site.add("app/__init__.py")
    site.add("app/job.py", PROGRAM)
    site.add("app/__main__.py", PROGRAM)
    done = stackmend("run", "--", site.python, *words, env=site.variables(), cwd=site.folder)
    assert done.stdout == b"[10, False]", done.stderr


def test_watching_pauses_while_an_imported_module_works_and_resumes_at_its_next_import(site: Site):
    site.add("watched.py", WATCHED)
    site.add("arrays/__init__.py")
    work = "from watched import *\nassert is_watched()\nfor i in range(60000):\n    try: (lambda: {}[0])()\n    except KeyError: pass\nassert not is_watched()\n"
    site.add("net/__init__.py", work + GUARDED.format("import arrays\n    from arrays.util import Timer"))
    answer = site.run("import net")
    assert answer.says("api-drift", "arrays.util", "swallowed"), answer
    assert (answer.status, answer.errors[0]["evidence"][0]["line"]) == (0, 9)


def test_a_failed_import_that_a_function_catches_later_is_seen(site: Site):
    site.compile("fast.so", "extern int gone_symbol; int* p = &gone_symbol;")
    site.add(
        "net.py", "def load():\n    import fast\ndef use():\n    try: load()\n    except ImportError: pass\n"
    )
    answer = site.run("import net\nnet.use()")
    assert answer.says("symbol-not-found", "gone_symbol", "try: load()"), answer


def test_no_log_ends_up_in_a_file_that_reuses_a_descriptor(site: Site):
    library = site.compile("libdriver.so", "void init(void) { *(volatile int*)0 = 1; }")
    reuse = "os.closerange(3, 4096); files = [open('data', 'a') for _ in range(20)]"
    assert site.run(f"import ctypes, os; {reuse}; ctypes.CDLL('{library}').init()").status == 139
    assert (site.folder.parent / "data").read_text() == ""


def test_a_traceback_and_a_missing_sitecustomize_are_as_they_would_be(site: Site):
    site.add("steps.py", "def steps():\n    yield\n    pass\n    1 / 0\nbegun = steps()\nnext(begun)\n")
    statement = "import sys, steps\nprint(repr(sys.modules.get('sitecustomize')))\n\nnext(steps.begun)"
    alone = subprocess.run([site.python, "-c", statement], env=site.variables(), capture_output=True)
    watched = stackmend("run", "--", site.python, "-c", statement, env=site.variables())
    assert watched.stdout == alone.stdout and watched.stderr.startswith(alone.stderr)


def test_a_part_that_gives_up_without_an_optional_package_is_not_reported(site: Site):
    gives_up = "    raise ImportError('net.deep requires Absent >= 2.0') from None\n"
    site.add("net/deep.py", f"try:\n    import never_installed\nexcept ImportError:\n{gives_up}")
    site.add("net/__init__.py", GUARDED.format("from . import deep"))
    answer = site.run("import net")
    assert (answer.status, answer.findings) == (0, [])
