"""A small environment that can be broken, and the commands around snapshots."""

from pathlib import Path

from reports import parse_report
from snapshot_twin import without_offers
from workshop import STACKMEND, Venv, run

# Made by the first release. Later ones must go on reading them; the first has no answers.
FORMAT_1 = Path(__file__).with_name("format1.json")
WITH_ANSWERS = {
    system: FORMAT_1.with_name(f"format1_{system}.json") for system in ("linux", "macos", "windows")
}


def install(venv: Venv, name: str, version: str, source: str = "") -> None:
    for old in venv.site.glob(f"{name}-*.dist-info/*"):
        old.unlink()
    for old in venv.site.glob(f"{name}-*.dist-info"):
        old.rmdir()
    venv.write(f"{name}.py", source)
    venv.write(f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    venv.write(f"{name}-{version}.dist-info/RECORD", f"{name}.py,,\n")


def working_venv(prefix: Path) -> Venv:
    venv = Venv(prefix)
    install(venv, "anchor", "1.0")
    install(venv, "trainer", "3.0", "from zoo import model\n")
    install(venv, "zoo", "1.0", "model = 1\n")
    return venv


def break_by_upgrade(venv: Venv) -> Venv:
    install(venv, "anchor", "1.1")
    install(venv, "zoo", "2.0", "network = 1\n")
    return venv


def save(target: Path, output: Path, *options: str, **variables: str) -> Path:
    done = run(STACKMEND, "snapshot", target, "-o", output, *options, **variables)
    assert done.returncode == 0, done.stderr
    return output


def document_of(*arguments: str | Path, **variables: str) -> dict:
    done = run(STACKMEND, *arguments, "--json", **variables)
    assert done.returncode in (0, 1, 3), done.stderr
    return parse_report(done.stdout) | {"status": done.returncode}


def live_document_of(*arguments: str | Path, **variables: str) -> dict:
    return without_offers(document_of(*arguments, **variables))
