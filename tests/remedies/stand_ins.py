"""Tiny wheels under the names and versions of real releases, of which the history knows the rest."""

from fixing import STACKMEND, Bench
from reports import parse_report

HUB = "huggingface_hub"


def install(bench: Bench, name: str, version: str, source: str = "", requires: tuple[str, ...] = ()) -> None:
    bench.wheel(name, version, {f"{name}/__init__.py": source}, requires)
    bench.install(f"{name}=={version}")


def with_hub_drift(bench: Bench, version: str = "0.30.2") -> None:
    install(bench, HUB, version)
    install(bench, "app", "1.0", f"from {HUB} import cached_download\n", (HUB,))


def report_of(bench: Bench, *arguments) -> dict:
    done = bench.run(STACKMEND, arguments[0], "--json", *arguments[1:])
    assert done.stdout, done.stderr
    return parse_report(done.stdout)


def first_finding(bench: Bench, *arguments) -> dict:
    return report_of(bench, *arguments)["findings"][0]


def requirements_of(finding: dict) -> list[str]:
    """Those of its first fix, which is one command for uv."""
    (command,) = finding["remedies"][0]["commands"]
    assert command[:4] == ["uv", "pip", "install", "--python"], command
    return command[5:]
