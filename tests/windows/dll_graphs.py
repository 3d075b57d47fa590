"""Seeded random graphs of DLLs, with the program or the Python modules that load them."""

import random
from dataclasses import dataclass, field, replace
from pathlib import Path

from pe_writer import Pe, Symbol

FOLDERS = ("app", "added", "path1", "path2", "work", "elsewhere")


@dataclass
class DllGraph:
    """Paths are relative to the graph's root. The folder `system` stands for System32."""

    files: dict[str, Pe] = field(default_factory=dict)
    damage: dict[str, str] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)

    def write(self, root: Path, system: Path | None = None) -> list[Path]:
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True)
        written = []
        for name, pe in self.files.items():
            path = pe.write(system / Path(name).name if name.startswith("system/") else root / name)
            whole = path.read_bytes()
            damaged = {"cut": whole[:400], "empty": b"", "page": b"<html>" + b"Not Found " * 80}
            path.write_bytes(damaged.get(self.damage.get(name), whole))
            written.append(path)
        for number, code in enumerate(self.modules):
            head = "import ctypes, os\nroot = os.path.dirname(os.path.dirname(__file__))\n"
            (root / f"app/step{number}.py").write_text(f"{head}{code}\n")
        return written


class _Generator:
    def __init__(self, seed: int, folders: dict[str, int]):
        self.random = random.Random(seed)
        self.folders = folders
        self.graph = DllGraph()
        self.names = [f"g{seed}dll{index}" for index in range(self.random.randint(2, 5))]
        for index in range(len(self.names)):
            self._place_copies(index)

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _spelling(self, name: str) -> str:
        return self.random.choice([f"{name}.dll", f"{name}.dll", f"{name}.DLL", f"{name.upper()}.dll"])

    def _symbols(self) -> list[Symbol]:
        return self.random.sample(["old", "old", "new", 2, 5, "passed_on"], self.random.randint(1, 2))

    def imports(self, first: int, at_least: int = 0) -> dict[str, list[Symbol]]:
        later = self.names[first:]
        chosen = self.random.sample(later, min(len(later), self.random.randint(at_least, 2)))
        imports = {self._spelling(name): self._symbols() for name in chosen}
        if self._chance(0.4):
            imports["KERNEL32.dll"] = ["GetTickCount"]
        if self._chance(0.3):
            imports["api-ms-win-core-synch-l1-2-0.dll"] = ["Sleep"]
        return imports

    def _dll(self, index: int) -> Pe:
        is_old = self._chance(0.15)
        pe = Pe(["old", 2] if is_old else ["old", "new", 2, 5], self.imports(index + 1))
        if self._chance(0.1) and index > 0:
            pe = replace(pe, imports={**pe.imports, f"{self.names[0]}.dll": ["old"]})
        if self._chance(0.15):
            pe = replace(pe, delayed={"never_there.dll": ["old"]})
        if self._chance(0.07):
            pe = replace(pe, cpu=self.random.choice(["x86", "arm64"]))
        if self._chance(0.6) and self.names[index + 1 :]:
            target = self.random.choice(self.names[index + 1 :])
            return replace(
                pe, forwarders={"passed_on": f"{target}.{self.random.choice(['old', 'new', '#5'])}"}
            )
        return replace(pe, exports=[*pe.exports, "passed_on"])

    def _place_copies(self, index: int) -> None:
        count = self.random.choices([0, 1, 2, 3], [1, 8, 8, 4])[0]
        for folder in dict.fromkeys(
            self.random.choices(list(self.folders), list(self.folders.values()), k=count)
        ):
            path = f"{folder}/{self._spelling(self.names[index])}"
            self.graph.files[path] = self._dll(index)
            if self._chance(0.05):
                self.graph.damage[path] = self.random.choice(["cut", "empty", "page"])

    def python_step(self, number: int) -> str:
        folder = self.random.choice(["added", "added", "elsewhere"])
        preparation = self.random.choice(
            [
                "",
                "os.environ['PATH'] += os.pathsep + os.path.join(root, 'elsewhere')\n",
                *["os.add_dll_directory(os.path.join(root, 'added'))\n"] * 3,
            ]
        )
        dlls = [path for path in self.graph.files if path.startswith(folder)]
        if dlls and self._chance(0.3):
            folder, name = self.random.choice(dlls).split("/")
            return f"{preparation}ctypes.CDLL(os.path.join(root, '{folder}', '{name}'))"
        if self._chance(0.3):
            mode = self.random.choice(["", ", winmode=0"])
            return f"{preparation}ctypes.CDLL('{self._spelling(self.random.choice(self.names))}'{mode})"
        self.graph.files[f"app/extension{number}.pyd"] = Pe(imports=self.imports(0, at_least=1))
        return f"{preparation}import extension{number}"


def program_graph(seed: int, has_system: bool) -> DllGraph:
    """app/main.exe, to be run in `work` with path1 and path2 on PATH."""
    folders = {"app": 4, "path1": 2, "path2": 2, "elsewhere": 1, "system" if has_system else "work": 2}
    generator = _Generator(seed, folders)
    generator.graph.files["app/main.exe"] = Pe(imports=generator.imports(0, at_least=1))
    return generator.graph


def python_graph(seed: int) -> DllGraph:
    """app/step0.py and so on, to be imported in order."""
    generator = _Generator(seed, {"app": 6, "added": 6, "path1": 1, "work": 1, "elsewhere": 1})
    generator.graph.modules = [generator.python_step(n) for n in range(generator.random.randint(1, 3))]
    return generator.graph
