"""A package that is broken inside is one finding, whatever its users fall back on."""

import pytest

from workshop import Venv, check

FALLBACKS = {
    "an older name": "try:\n from base.errors import Old\nexcept ImportError:\n from base import Old\n",
    "another package": "try:\n from base import errors\nexcept ImportError:\n import stand_in\n",
}


@pytest.mark.parametrize("lacking", ["base.core", "dependency"])
@pytest.mark.parametrize("fallback", FALLBACKS)
def test_a_fallback_that_fails_in_its_wake_is_no_second_error(tmp_path, fallback: str, lacking: str):
    venv = Venv(tmp_path)
    venv.write("base/__init__.py", f"import {lacking}\n")
    venv.write("base/errors.py", "class Old: pass\n")
    venv.write("app.py", FALLBACKS[fallback])
    assert not venv.imports("app")
    for options in ([], ["--import", "app"]):
        report = check(venv.prefix, *options)
        assert report.codes == ["error module-not-found"] and lacking in report.first
    venv.write(lacking.replace(".", "/") + ".py", "")
    assert venv.imports("app") and check(venv.prefix).codes == []
