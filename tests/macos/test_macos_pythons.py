"""The ways in which Python gets onto a Mac, each with a package whose library then goes missing."""

import shutil

import pytest

from mac_workshop import Mac, apple_double, calling, defining, dylib
from workshop import check

ORG = "/Library/Frameworks/Python.framework/Versions/3.11"
CELLAR = "/opt/homebrew/Cellar/python@3.11/3.11.9/Frameworks/Python.framework/Versions/3.11"
TOOLS = "/Library/Developer/CommandLineTools"


def python_org(mac: Mac) -> tuple[str, str]:
    mac.symlink("/usr/local/bin/python3", f"{ORG}/bin/python3")
    return "/usr/local/bin/python3", mac.framework(ORG)


def python_org_user(mac: Mac) -> tuple[str, str]:
    return python_org(mac)[0], "/Users/me/Library/Python/3.11/lib/python/site-packages"


def homebrew(mac: Mac) -> tuple[str, str]:
    mac.framework(CELLAR)
    mac.symlink("/opt/homebrew/bin/python3", f"{CELLAR}/bin/python3")
    return "/opt/homebrew/bin/python3", "/opt/homebrew/lib/python3.11/site-packages"


def venv_on_homebrew(mac: Mac) -> tuple[str, str]:
    mac.symlink("/Users/me/.venv/bin/python", homebrew(mac)[0])
    mac.write("/Users/me/.venv/pyvenv.cfg", "home = /opt/homebrew/bin\nversion = 3.11.9\n")
    return "/Users/me/.venv", "/Users/me/.venv/lib/python3.11/site-packages"


def apple(mac: Mac) -> tuple[str, str]:
    prefix = f"{TOOLS}/Library/Frameworks/Python3.framework/Versions/3.9"
    mac.framework(prefix, "3.9", "Python3")
    mac.symlink(f"{TOOLS}/usr/bin/python3", f"{prefix}/bin/python3")
    mac.write("/usr/bin/python3")
    return "/usr/bin/python3", "/Library/Python/3.9/site-packages"


def pyenv(mac: Mac) -> tuple[str, str]:
    mac.write("/Users/me/.pyenv/shims/python", "#!/usr/bin/env bash\n")
    mac.write("/Users/me/.pyenv/version", "3.11\n")
    return "/Users/me/.pyenv/shims/python", mac.python("/Users/me/.pyenv/versions/3.11.9")


def install_with_library(mac: Mac, site: str, **target: str):
    name = "@loader_path/.dylibs/libleaf.dylib"
    leaf = dylib(mac / f"{site}/fast/.dylibs/libleaf.dylib", defining("leaf"), name=name, **target)
    mac.install(site, "fast", leaf, source=calling("leaf"), **target)
    return leaf


@pytest.mark.parametrize("layout", [python_org, python_org_user, homebrew, venv_on_homebrew, apple, pyenv])
def test_packages_are_found_and_loaded(mac, layout):
    target, site = layout(mac)
    leaf = install_with_library(mac, site)
    assert mac.check(target, HOME="/Users/me").codes == []
    leaf.unlink()
    report = mac.check(target, HOME="/Users/me")
    assert report.codes == ["error library-not-found"]
    assert "libleaf.dylib" in report.first and "`import fast` fails" in report.first


def test_condas_python_lends_its_rpath(mac):
    site = mac.python("/conda", "3.11", "-rpath", "@loader_path/../lib")
    leaf = dylib(mac / "/conda/lib/libleaf.dylib", defining("leaf"))
    mac.install(site, "fast", leaf, source=calling("leaf"))
    assert mac.check("/conda").codes == []
    mac.install(mac.python("/plain"), "fast", leaf, source=calling("leaf"))
    assert mac.check("/plain").codes == ["error library-not-found"]


def test_a_fat_python_runs_as_its_wheels_unless_the_mac_is_given(mac):
    target, site = python_org(mac)
    mac.install(site, "fast", tag="macosx_10_9_x86_64", cpu="x86_64")
    assert mac.check(target).codes == []
    assert mac.check(target, "--arch", "arm64").codes == ["error wrong-architecture"]


def test_an_intel_python_under_rosetta_cannot_take_an_arm64_wheel(mac):
    mac.install(mac.python("/python", cpu="x86_64"), "fast")
    report = mac.check("/python", "--arch", "arm64")
    assert report.codes == ["error wrong-architecture"] and "under Rosetta" in report.first


def test_an_extension_for_another_python_lacks_its_symbols(mac):
    mac.install(mac.python("/python"), "fast", source=calling("PyType_GetModuleName"))
    assert mac.check("/python").codes == ["error python-abi"]


def test_a_venv_whose_python_homebrew_has_removed_is_dead(mac):
    target, site = venv_on_homebrew(mac)
    mac.install(site, "fast")
    shutil.rmtree(mac / "/opt/homebrew/Cellar")
    assert mac.check(target).codes == ["error env-path-invalid"]


def test_a_venv_that_was_copied_from_a_mac_is_checked_without_its_python(mac):
    target, site = venv_on_homebrew(mac)
    leaf = install_with_library(mac, site)
    for path in list((mac / site).rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(apple_double({"com.apple.provenance": b"\1"}))
    report = check(mac / target)
    assert report.codes == [] and "Python 3.11 itself" in str(report.unknown)
    leaf.write_bytes(leaf.read_bytes()[:9000])
    assert check(mac / target).codes == ["error corrupt-file"]


@pytest.mark.parametrize(
    ("line", "severity"),
    [("", "error"), ('os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "True")', "warning")],
)
def test_two_openmp_runtimes_abort_unless_a_package_turns_that_off(mac, line, severity):
    site = mac.python("/python")
    for name in ("first", "second"):
        path = f"{site}/{name}/libomp.dylib"
        runtime = dylib(mac / path, defining("__kmpc_fork_call"), name=path)
        mac.install(site, name, runtime, source=calling("__kmpc_fork_call"))
    (mac / f"{site}/second/__init__.py").write_text(f"import os\n{line}\nfrom . import _core\n")
    assert mac.check("/python", "--import", "first,second").codes == [f"{severity} duplicate-runtime"]


def test_an_extension_that_was_swapped_for_another_library_is_named(mac):
    extension = mac.install(mac.python("/python"), "fast")
    swapped = dylib(extension.with_name("_core.abi3.so"), defining("unrelated", "and_larger"))
    extension.unlink()
    record = extension.parents[1] / "fast-1.dist-info/RECORD"
    record.write_text(record.read_text().replace(extension.name, swapped.name))
    report = mac.check("/python")
    assert report.codes == ["error corrupt-file"] and "not this module" in report.first
