"""Each way to steer an import, under each way to spell its name: `check` agrees with the real Python."""

import pytest

from workshop import Venv, check

# The module, the name in it, and what is done with that name.
IDIOMS = {
    "insert": ("sys", "path", "{}.insert(0, deps)\nimport helper"),
    "append": ("sys", "path", "{}.append(deps)\nimport helper"),
    "add": ("sys", "path", "{} += [deps]\nimport helper"),
    "slice": ("sys", "path", "{}[:0] = [deps]\nimport helper"),
    "read only": ("sys", "path", "len({})\nimport helper"),
    "site": ("site", "addsitedir", "{}(deps)\nimport helper"),
    "register": ("sys", "modules", "{}['ghost'] = os\nimport ghost"),
    "look up": ("sys", "modules", "{}['os']\nimport ghost"),
    "load": ("ctypes", "CDLL", "{}('libm.so.6')"),
    "load what is not there": ("ctypes", "CDLL", "{}('libnowhere.so.1')"),
}
SPELLINGS = {
    "plain": ("import {module}", "{module}.{name}"),
    "renamed module": ("import {module} as other", "other.{name}"),
    "imported": ("from {module} import {name}", "{name}"),
    "renamed": ("from {module} import {name} as other", "other"),
    "assigned": ("import {module}\nother = {module}.{name}", "other"),
}


@pytest.mark.parametrize("idiom", IDIOMS)
def test_the_spelling_of_a_name_makes_no_difference(venv: Venv, idiom: str):
    module, name, use = IDIOMS[idiom]
    venv.write("app/deps/helper.py", "")
    for binding, spelt in SPELLINGS.values():
        start = "import os\ndeps = os.path.dirname(__file__) + '/deps'\n"
        source = (start + binding + "\n" + use.replace("{}", spelt)).format(module=module, name=name)
        venv.write("app/__init__.py", source + "\n")
        assert (check(venv.prefix, "--import", "app").status == 0) == venv.imports("app"), source


def test_a_star_import_of_an_extension_supplies_only_modules_that_it_names(venv: Venv):
    register = (
        """__attribute__((constructor)) static void add(void) { PyImport_AddModule("app.built_in"); }"""
    )
    venv.extension("app/_C", register)
    venv.write("app/__init__.py", "from app._C import *\n")
    for module, is_there in (("app.built_in", True), ("app._six", False)):
        assert venv.imports(module) == is_there
        assert (check(venv.prefix, "--import", module).status == 0) == is_there
