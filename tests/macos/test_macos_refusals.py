"""Files that macOS will not load: by its policies, or because they are damaged."""

import functools
import random

import pytest

from mac_workshop import calling, defining, dylib, program, quarantine, sign_as_developer, universal
from workshop import check, library

APP = "/app/train"


@pytest.fixture
def leaf(mac):
    built = dylib(mac / "/app/libleaf.dylib", defining("leaf"), "-rpath", "/builder")
    program(mac / APP, calling("leaf"), built, "-rpath", "@loader_path")
    return built


def test_arm64_code_must_be_signed_and_intel_code_need_not(mac, leaf):
    dylib(leaf, defining("leaf"), "-no_adhoc_codesign")
    report = mac.check(APP)
    assert report.codes == ["error blocked-by-os"] and "is not signed" in report.first
    assert report.findings[0]["remedies"][0]["commands"][0][0] == "codesign"
    dylib(leaf, defining("leaf"), "-no_adhoc_codesign", cpu="x86_64")
    assert mac.check("/app/libleaf.dylib").codes == []


def test_an_edited_load_command_breaks_the_signature(mac, leaf):
    leaf.write_bytes(leaf.read_bytes().replace(b"/builder", b"/patched"))
    assert "changed after it was signed" in mac.check(APP).first


def test_a_hardened_program_takes_only_its_own_developers_libraries(mac, leaf):
    sign_as_developer(mac / APP)
    assert mac.check(APP).codes == []
    sign_as_developer(mac / APP, hardened=True)
    assert "library validation" in mac.check(APP).first


def test_quarantine_is_no_fault_once_approved_or_before_macos_10_15(mac, leaf):
    quarantine(leaf, flags="00c1")
    assert mac.check(APP).codes == []
    quarantine(leaf)
    assert mac.check(APP).codes == ["error blocked-by-os"]
    assert "error blocked-by-os" not in mac.check(APP, "--os-version", "10.14").codes


def test_a_developers_library_in_quarantine_may_be_notarised(mac, leaf):
    quarantine(sign_as_developer(leaf))
    report = mac.check(APP)
    assert report.codes == [] and "notarised" in str(report.unknown)


@pytest.mark.parametrize(
    ("sdk", "version", "is_refused"),
    [
        ("15.0", "15.3", False),
        ("15.0", "15.4", True),
        ("11.3", "15.4", False),
        ("15.0", "26.0", False),
        ("0", "26.0", True),
    ],
)
def test_a_duplicate_rpath_is_refused_by_sdk_and_release(mac, leaf, sdk, version, is_refused):
    dylib(leaf, defining("leaf"), "-rpath", "/twice", "-rpath", "/twice", sdk=sdk)
    assert mac.check(APP, "--os-version", version).codes == ["error blocked-by-os"] * is_refused


def test_a_build_for_a_newer_macos_is_named(mac, leaf):
    dylib(leaf, defining("leaf"), minimum="15.0", sdk="15.0")
    report = mac.check(APP)
    assert report.codes == ["error os-too-old"] and "15.0 and later, and this is macOS 14.5" in report.first
    assert mac.check(APP, "--os-version", "15.1").codes == []


@pytest.mark.parametrize(
    ("tag", "severity"), [("macosx_15_0_arm64", "error"), ("macosx_11_0_arm64", "warning")]
)
def test_a_wheel_that_is_tagged_for_this_macos_gets_the_benefit_of_the_doubt(mac, tag, severity):
    mac.install(mac.python("/python"), "fast", tag=tag, minimum="15.0", sdk="15.0")
    assert mac.check("/python").codes == [f"{severity} os-too-old"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[:20], "is cut short"),
        (lambda whole: whole[:-1], "is cut short"),
        (lambda whole: whole[:36] + bytes(4) + whole[40:], "has damaged Mach-O headers"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (lambda whole: b"<!DOCTYPE html>" + bytes(99), "web page"),
    ],
)
def test_a_damaged_file_is_named_with_its_damage(mac, leaf, damage, words):
    leaf.write_bytes(damage(leaf.read_bytes()))
    for target in (APP, "/app/libleaf.dylib", "/app"):
        report = mac.check(target)
        assert report.codes == ["error corrupt-file"] and words in report.first


def test_a_fat_file_that_is_cut_in_the_other_slice_is_refused(mac, leaf):
    universal(leaf, functools.partial(dylib, source=defining("leaf")))
    leaf.write_bytes(leaf.read_bytes()[:-20000])
    assert mac.check("/app/libleaf.dylib", "--arch", "x86_64").codes == ["error corrupt-file"]


def test_a_linux_library_in_its_place_is_for_another_system(mac, leaf):
    library(leaf, defining("leaf"))
    report = mac.check(APP)
    assert report.codes == ["error wrong-architecture"] and "built for Linux" in report.first


def test_scrambled_headers_and_tables_always_get_a_report(tmp_path, leaf):
    whole = leaf.read_bytes()
    chance = random.Random(1)
    places = [index for index, byte in enumerate(whole) if byte]
    for number in range(300):
        data = bytearray(whole)
        for index in chance.sample(places, 4):
            data[index] = chance.choice([0, 0x7F, 0xFF, chance.randrange(256)])
        (tmp_path / f"lib{number}.dylib").write_bytes(data)
    assert "error corrupt-file" in check(tmp_path).codes
