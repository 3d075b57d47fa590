"""A function that is bound at its first call cannot fail an import, so it changes nothing that follows."""

import pytest

from workshop import Venv, check, library

LAZY = "import os, sys\nsys.setdlopenflags(os.RTLD_LAZY)\n"
CALLS = "int core_call(void); int use(void) { return core_call(); }"
READS = "extern int core_value; int value(void) { return core_value; }"
FIRST_CALL = "it loads, and the first call of a missing function ends the process"


@pytest.fixture
def app(venv: Venv) -> Venv:
    """libcore has lost a function that `_calls` uses, and a variable that `_reads` uses."""
    core = library(venv.site / "app/libcore.so.1", "int core_other(void) { return 0; }")
    for name, source in (("_calls", CALLS), ("_reads", READS)):
        venv.extension(f"app/{name}", source, core, "-Wl,-rpath,$ORIGIN", "-Wl,-z,lazy")
    return venv


@pytest.mark.parametrize("order", ["_calls, _reads", "_reads, _calls"])
def test_it_does_not_hide_a_variable_of_the_same_library(app: Venv, order: str):
    app.write("app/__init__.py", f"{LAZY}from . import {order}\n")
    assert not app.imports("app")
    report = check(app.prefix, "--import", "app")
    assert report.codes == ["error symbol-not-found"]
    assert "core_value" in report.findings[0]["summary"]
    assert report.findings[0]["effect"] == "`import app` fails"


@pytest.mark.parametrize("handler", ["pass", "import absent", "from . import _reads", "raise RuntimeError"])
def test_no_handler_runs_for_it(app: Venv, handler: str):
    app.write(
        "app/__init__.py", f"{LAZY}try:\n    from . import _calls\nexcept ImportError:\n    {handler}\n"
    )
    assert app.imports("app")
    report = check(app.prefix, "--import", "app")
    assert report.codes == ["warning symbol-not-found"]
    assert report.findings[0]["effect"] == FIRST_CALL


def test_the_else_block_runs_after_it(app: Venv):
    block = "try:\n    from . import _calls\nexcept ImportError:\n    pass\nelse:\n    import absent\n"
    app.write("app/__init__.py", LAZY + block)
    assert not app.imports("app")
    assert check(app.prefix, "--import", "app").codes == [
        "error module-not-found",
        "warning symbol-not-found",
    ]


def test_a_probe_after_it_stays_a_probe(app: Venv):
    block = "try:\n    from . import _calls\n    import absent\nexcept ImportError:\n    pass\n"
    app.write("app/__init__.py", LAZY + block)
    assert app.imports("app")
    report = check(app.prefix, "--import", "app")
    assert report.codes == ["warning symbol-not-found"]
    assert report.findings[0]["effect"] == FIRST_CALL
