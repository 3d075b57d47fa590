"""Small real programs, libraries and environments, and stackmend run on them."""

import json
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from programs import STACKMEND
from reports import parse_report
from snapshot_twin import assert_snapshot_agrees, is_sampled

SYSTEM_PYTHON = "/usr/bin/python3"


def run(*command: str | Path, cwd: str | Path = "/", user: int | None = None, **variables: str):
    return subprocess.run(
        command,
        env=variables,
        cwd=cwd,
        user=user,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=60,
    )


@dataclass
class Report:
    status: int
    findings: list[dict]
    unknown: list[dict]

    @property
    def codes(self) -> list[str]:
        return [f"{each['severity']} {each['code']}" for each in self.findings]

    @property
    def first(self) -> str:
        return json.dumps(self.findings[0])


def check(*arguments: str | Path, program: Path = STACKMEND, **options) -> Report:
    done = run(program, "check", "--json", *arguments, **options)
    assert done.returncode in (0, 1, 3), done.stderr
    if is_sampled():
        assert_snapshot_agrees(lambda *words: run(program, *words, **options), arguments, done)
    document = parse_report(done.stdout)
    return Report(done.returncode, document["findings"], document["unknown"])


def compile_to(output: Path, source: str, *options: str | Path, language: str = "c") -> Path:
    output.parent.mkdir(parents=True, exist_ok=True)
    compiler = "gcc" if language == "c" else "g++"
    command = [
        compiler,
        "-fPIC",
        "-o",
        output,
        "-x",
        language,
        "-",
        "-x",
        "none",
        "-Wl,--no-as-needed",
        *options,
    ]
    subprocess.run(command, input=source, text=True, check=True)
    return output


def library(output: Path, source: str, *options: str | Path, language: str = "c") -> Path:
    return compile_to(output, source, "-shared", f"-Wl,-soname,{output.name}", *options, language=language)


class Venv:
    def __init__(self, prefix: Path):
        subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", prefix], check=True)
        self.prefix = prefix
        self.python = prefix / "bin/python"
        (self.site,) = prefix.glob("lib/python*/site-packages")

    def write(self, name: str, text: str) -> Path:
        path = self.site / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def extension(self, name: str, source: str, *options: str | Path) -> Path:
        """`name` is the module's path without its suffix."""
        stem = Path(name).name
        module = f"""
            #include <Python.h>
            {source}
            static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{stem}"}};
            PyMODINIT_FUNC PyInit_{stem}(void) {{ return PyModule_Create(&definition); }}
        """
        output = self.site / (name + sysconfig.get_config_var("EXT_SUFFIX"))
        return compile_to(output, module, "-shared", f"-I/usr/include/{self.site.parent.name}", *options)

    def imports(self, modules: str, **options) -> bool:
        return run(self.python, "-B", "-c", f"import {modules}", **options).returncode == 0
