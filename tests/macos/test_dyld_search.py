"""Where dyld looks for a library, and where it binds a symbol."""

import functools

import pytest

from mac_workshop import Mac, bundle, calling, defining, dylib, program, sign_as_developer, universal
from workshop import check

APP = "/app/bin/train"


def app(mac: Mac, *options, name: str = "", path: str = APP, **target: str):
    """A program that calls `leaf` in /app/lib/libleaf.dylib, which is the answer."""
    leaf = dylib(mac / "/app/lib/libleaf.dylib", defining("leaf"), name=name, **target)
    program(mac / path, calling("leaf"), leaf, *options, **target)
    return leaf


@pytest.mark.parametrize(
    ("name", "rpath"),
    [
        ("/app/lib/libleaf.dylib", "/nowhere"),
        ("@executable_path/../lib/libleaf.dylib", "/nowhere"),
        ("@loader_path/../lib/libleaf.dylib", "/nowhere"),
        ("@rpath/libleaf.dylib", "@executable_path/../lib"),
        ("@rpath/lib/libleaf.dylib", "/app"),
    ],
)
def test_each_kind_of_install_name_leads_to_the_file(mac, name, rpath):
    leaf = app(mac, "-rpath", rpath, name=name)
    assert mac.check(APP).codes == []
    leaf.unlink()
    report = mac.check(APP)
    assert report.codes == ["error library-not-found"] and report.findings[0]["subject"] == "libleaf.dylib"


def test_the_rpaths_of_all_files_on_the_way_count(mac):
    leaf = dylib(mac / "/app/deep/libleaf.dylib", defining("leaf"))
    middle = dylib(mac / "/app/lib/libmiddle.dylib", calling("leaf", "middle"), leaf)
    program(mac / APP, calling("middle"), middle, "-rpath", "/app/lib", "-rpath", "@loader_path/../deep")
    assert mac.check(APP).codes == []
    program(mac / APP, calling("middle"), middle, "-rpath", "/app/lib")
    assert "train -> libmiddle.dylib -> @rpath/libleaf.dylib" in mac.check(APP).first


def test_a_library_that_is_loaded_answers_to_its_install_name(mac):
    leaf = dylib(mac / "/app/deep/libleaf.dylib", defining("leaf"))
    first = dylib(mac / "/app/lib/libfirst.dylib", calling("leaf"), leaf, "-rpath", "/app/deep")
    second = dylib(mac / "/app/lib/libsecond.dylib", calling("leaf"), leaf)
    program(mac / APP, "", first, second, "-rpath", "/app/lib")
    assert mac.check(APP).codes == []
    program(mac / APP, "", second, first, "-rpath", "/app/lib")
    assert mac.check(APP).codes == ["error library-not-found"]


def test_loader_path_is_the_folder_that_a_link_leads_to(mac):
    app(mac, name="@loader_path/../lib/libleaf.dylib")
    mac.symlink("/usr/local/bin/train", APP)
    assert mac.check("/usr/local/bin/train").codes == []


def test_names_match_without_case(mac):
    leaf = app(mac, name="/app/lib/libleaf.dylib")
    leaf.rename(leaf.with_name("libLeaf.dylib"))
    assert mac.check(APP).codes == []


def test_dyld_library_path_outranks_an_absolute_name(mac):
    app(mac, name="/app/lib/libleaf.dylib")
    dylib(mac / "/old/libleaf.dylib", defining("other"))
    report = mac.check(APP, DYLD_LIBRARY_PATH="/old")
    assert report.codes == ["error library-shadowed"]
    assert report.findings[0]["remedies"][0]["commands"] == [["unset", "DYLD_LIBRARY_PATH"]]
    assert mac.check(APP, DYLD_FALLBACK_LIBRARY_PATH="/old").codes == []


def test_dyld_library_path_also_hides_the_shared_cache(mac):
    stub = dylib(mac / "/sdk/libiconv.2.dylib", defining("iconv"), name="/usr/lib/libiconv.2.dylib")
    program(mac / APP, calling("iconv"), stub)
    dylib(mac / "/conda/lib/libiconv.2.dylib", defining("libiconv"))
    assert mac.check(APP).codes == []
    assert mac.check(APP, DYLD_LIBRARY_PATH="/conda/lib").codes == ["error library-shadowed"]


def test_a_file_for_another_cpu_does_not_end_the_search(mac):
    app(mac, name="/app/lib/libleaf.dylib")
    dylib(mac / "/intel/libleaf.dylib", defining("leaf"), cpu="x86_64")
    assert mac.check(APP, DYLD_LIBRARY_PATH="/intel").codes == []


def test_the_remedy_for_a_copy_off_the_path_works(mac):
    app(mac, name="/gone/libleaf.dylib")
    ((verb, setting),) = mac.check(APP).findings[0]["remedies"][0]["commands"]
    name, value = setting.split("=")
    assert (verb, name) == ("export", "DYLD_FALLBACK_LIBRARY_PATH")
    assert mac.check(APP, **{name: value}).status == 0


@pytest.mark.parametrize(("sdk", "codes"), [("13.0", []), ("14.0", ["error library-not-found"])])
def test_only_older_builds_fall_back_on_usr_local_lib(mac, sdk, codes):
    app(mac, name="/gone/libleaf.dylib", sdk=sdk)
    mac.symlink("/usr/local/lib/libleaf.dylib", "/app/lib/libleaf.dylib")
    assert mac.check(APP).codes == codes


@pytest.mark.parametrize(
    ("path", "why"), [("/usr/bin/train", "Integrity Protection"), (APP, "hardened runtime")]
)
@pytest.mark.story("C12")
def test_protected_and_hardened_programs_ignore_the_variables(mac, path, why):
    app(mac, name="/gone/libleaf.dylib", path=path)
    if path == APP:
        sign_as_developer(mac / path, hardened=True)
    report = mac.check(path, DYLD_LIBRARY_PATH="/app/lib")
    assert report.codes == ["error library-not-found"] and why in report.first
    assert "export" not in report.first and "csrutil" not in report.first


def test_a_weak_library_may_be_absent(mac):
    leaf = dylib(mac / "/app/lib/libleaf.dylib", defining("leaf"))
    program(mac / APP, calling("leaf"), "-weak_library", leaf)
    assert mac.check(APP).codes == []


def test_a_two_level_symbol_is_taken_only_from_its_library_and_what_that_reexports(mac):
    other = dylib(mac / "/app/lib/libother.dylib", defining("other"))
    leaf = app(mac, other, "-rpath", "/app/lib")
    dylib(other, defining("leaf"))
    dylib(leaf, "", other)
    report = mac.check(APP)
    assert report.codes == ["error symbol-not-found"] and "libleaf.dylib lacks leaf" in report.first
    dylib(leaf, "", "-reexport_library", other)
    assert mac.check(APP).codes == []


def test_a_flat_symbol_that_the_system_may_have_is_unknown(mac):
    plugin = bundle(mac / "/app/plugin.so", calling("CFRelease"))
    report = mac.check("/app/plugin.so")
    assert report.codes == [] and "CFRelease" in str(report.unknown)
    bundle(plugin, calling("__kmpc_barrier"))
    assert mac.check("/app/plugin.so").codes == ["error symbol-not-found"]


@pytest.mark.parametrize(("version", "codes"), [("10.11", ["error symbol-version"]), ("14.5", [])])
def test_only_an_old_dyld_compares_compatibility_versions(mac, version, codes):
    old = {"cpu": "x86_64", "minimum": "10.9", "sdk": "10.11"}
    leaf = dylib(mac / "/app/libleaf.dylib", defining("leaf"), "-compatibility_version", "3", **old)
    program(mac / APP, calling("leaf"), leaf, "-rpath", "/app", **old)
    dylib(leaf, defining("leaf"), "-compatibility_version", "2", **old)
    mac.set_version(version)
    assert mac.check(APP).codes == codes


def test_a_fat_program_runs_as_the_mac_and_an_intel_one_under_rosetta(mac):
    leaf = universal(mac / "/app/libleaf.dylib", functools.partial(dylib, source=defining("leaf")))
    options = (calling("leaf"), leaf, "-rpath", "/app")
    universal(mac / APP, lambda output, cpu: program(output, *options, cpu=cpu))
    program(mac / "/app/intel", *options, cpu="x86_64")
    assert mac.check(APP, "/app/intel", "--arch", "arm64").codes == []
    dylib(leaf, defining("leaf"))
    assert mac.check(APP, "--arch", "arm64").codes == []
    assert mac.check(APP, "--arch", "x86_64").codes == ["error wrong-architecture"]
    assert "under Rosetta" in mac.check("/app/intel", "--arch", "arm64").first


def test_homebrew_is_unknown_from_a_copied_folder_and_judged_on_the_whole_mac(mac):
    name = "/opt/homebrew/opt/libomp/lib/libomp.dylib"
    bundle(
        mac / "/app/boost.so", calling("omp"), dylib(mac / "/sdk/libomp.dylib", defining("omp"), name=name)
    )
    copied = check(mac / "/app/boost.so")
    assert copied.codes == [] and name in str(copied.unknown)
    assert ["brew", "install", "libomp"] in mac.check("/app/boost.so").findings[0]["remedies"][-1]["commands"]
