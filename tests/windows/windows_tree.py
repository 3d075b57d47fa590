"""A small Windows drive with a Python on it."""

import json
from pathlib import Path

from pe_writer import Pe
from workshop import Report, check

DYNAMIC_MODULE = "globals()\n"


def write(path: Path, content: str | bytes | Pe) -> Path:
    if isinstance(content, Pe):
        return content.write(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def install_into(site: Path, name: str, files: dict, version: str = "1.0") -> None:
    sizes = {path: write(site / path, content).stat().st_size for path, content in files.items()}
    info = site / f"{name}-{version}.dist-info"
    write(info / "METADATA", f"Name: {name}\r\nVersion: {version}\r\n")
    write(info / "RECORD", "".join(f"{path},,{size}\r\n" for path, size in sizes.items()))


class Drive:
    def __init__(self, root: Path):
        self.root = root
        self.system = root / "Windows/System32"
        write(self.system / "kernel32.dll", Pe(["Sleep"]))

    def check(self, target: str | Path, *arguments: str, **variables: str) -> Report:
        there = "/" + str(target.relative_to(self.root)) if isinstance(target, Path) else target
        return check("--root", self.root, there, *arguments, **variables)


class WindowsPython:
    def __init__(self, prefix: Path, version: str = "312", cpu: str = "x86_64"):
        self.prefix = prefix
        self.site = prefix / "Lib/site-packages"
        self.site.mkdir(parents=True)
        self.dll = f"python{version}.dll"
        write(prefix / "python.exe", Pe(imports={self.dll: ["Py_Main"]}, cpu=cpu))
        write(prefix / self.dll, Pe(["Py_Main", "PyModuleDef_Init"], cpu=cpu))
        for module in ("os", "ctypes", "glob", "pathlib"):
            write(prefix / f"Lib/{module}.py", DYNAMIC_MODULE)

    def install(self, name: str, files: dict, version: str = "1.0", site: Path | None = None) -> None:
        install_into(site or self.site, name, files, version)

    def install_user_of(self, dll: str, symbol: str | int = "leaf", code: str = "", site: Path | None = None):
        """The package `app`, which runs `code` and then imports an extension that needs the DLL."""
        extension = Pe(imports={dll: [symbol]}, python_dll=self.dll)
        start = f"import ctypes, os\nhere = os.path.dirname(__file__)\n{code}\nfrom . import core\n"
        self.install("app", {"app/__init__.py": start, "app/core.pyd": extension}, site=site)

    def install_with_conda(self, name: str, files: dict, **more_for_each_file: str) -> None:
        sizes = {path: write(self.prefix / path, content).stat().st_size for path, content in files.items()}
        paths = [{"_path": path, "size_in_bytes": size, **more_for_each_file} for path, size in sizes.items()]
        record = {
            "name": name,
            "version": "1.0",
            "build": "0",
            "files": list(files),
            "paths_data": {"paths": paths},
        }
        write(self.prefix / f"conda-meta/{name}-1.0-0.json", json.dumps(record))
