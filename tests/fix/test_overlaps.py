"""Of packages that own the same files, `check` and `fix` keep the same one: what the user chose and uses."""

from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, changes
from reports import parse_report

PLAIN, HEADLESS, CONTRIB = "opencv_python", "opencv_python_headless", "opencv_contrib_python"
LIBRARY = next(Path("/usr/lib").glob("python3*/lib-dynload/_json*.so"))


def install_variants(bench: Bench, variants: list[str], required: str | None, own_module: str = "") -> None:
    for number, name in enumerate(variants):
        files = {
            "cv2/__init__.py": f"NAME = '{name}'\n",
            "cv2/libcv.so": LIBRARY.read_bytes() + bytes(number),
        }
        bench.wheel(name, "1.0", files | ({f"{name}_{own_module}.py": ""} if own_module else {}))
        bench.install(name)
    bench.wheel("app", "1.0", {"app/__init__.py": "import cv2\n"}, (required,) if required else ())
    bench.install("app")


@pytest.mark.parametrize(
    "in_order, required, kept",
    [
        ([HEADLESS, CONTRIB], HEADLESS, CONTRIB),
        ([CONTRIB, HEADLESS], HEADLESS, CONTRIB),
        ([PLAIN, HEADLESS], PLAIN, HEADLESS),
        ([PLAIN, CONTRIB], CONTRIB, CONTRIB),
        ([CONTRIB, PLAIN], None, CONTRIB),
        ([CONTRIB, HEADLESS], None, HEADLESS),
        ([PLAIN, CONTRIB, HEADLESS], HEADLESS, CONTRIB),
    ],
)
def test_check_and_fix_keep_the_same_package(
    bench: Bench, in_order: list[str], required: str | None, kept: str
):
    install_variants(bench, in_order, required)
    (finding,) = parse_report(bench.run(STACKMEND, "check", bench.env, "--json").stdout)["findings"]
    assert finding["remedies"][0]["commands"][-1][-1] == f"{kept}==1.0"
    made = changes(bench.fix("--yes"))
    assert len(made) == len(in_order) and made[-1] == f"reinstall {kept.replace('_', '-')} 1.0"
    assert bench.imports(f"import app, cv2; assert cv2.NAME == '{kept}'")


def test_the_other_one_is_no_substitute_when_the_users_choice_cannot_be_had(bench: Bench):
    install_variants(bench, [HEADLESS, CONTRIB], HEADLESS)
    next(bench.wheels.glob(f"{CONTRIB}-*")).unlink()
    assert changes(bench.fix("--yes", status=1)) == []


def test_a_package_with_a_module_of_its_own_is_not_removed(bench: Bench):
    install_variants(bench, [HEADLESS, CONTRIB], HEADLESS, own_module="tools")
    assert changes(bench.fix("--yes", status=1)) == []
