"""Seeded random graphs of small shared libraries, and the orders in which a program opens them."""

import random
from dataclasses import dataclass, field

FOLDERS = ("app", "a", "b", "c")
NAMES = ("one", "two", "three", "four", "five")


@dataclass
class Library:
    """One file. Several may share a name, as an old and a new copy do."""

    name: str
    folder: str
    has_soname: bool = True
    needs: list[str] = field(default_factory=list)
    search_path: list[str] = field(default_factory=list)
    uses_runpath: bool = False
    # 1 is the old release, and 2 the one that everything was linked against.
    release: int = 2
    has_versions: bool = False
    # Names whose function, or variable, it uses; and the release that introduced the symbol.
    calls: list[tuple[str, int]] = field(default_factory=list)
    reads: list[tuple[str, int]] = field(default_factory=list)
    binds_now: bool = False
    hash_style: str = "gnu"
    # "", "garbage", "empty", "other-cpu", "32-bit", "dangling" or "linked"
    state: str = ""

    @property
    def file(self) -> str:
        return f"{self.folder}/lib{self.name}.so"


@dataclass
class Load:
    """One dlopen, through ctypes or through an extension module that needs the library."""

    target: str
    is_global: bool
    is_lazy: bool
    extension: Library | None


@dataclass
class Graph:
    libraries: list[Library]
    versioned: set[str]
    library_path: list[str]
    loads: list[Load]
    program: Library


def _search_path(chance: random.Random) -> list[str]:
    return chance.sample(FOLDERS, chance.choice((0, 1, 2, 3, 4, 4, 4)))


def _user(chance: random.Random, name: str, folder: str, others: list[str], fewest: int = 0) -> Library:
    needs = chance.sample(others, min(len(others), chance.randint(fewest, 2)))

    def some_symbols(share: float) -> list[tuple[str, int]]:
        # A few references are to libraries that it does not list, which only a scope can satisfy.
        used = [other for other in others if chance.random() < (share if other in needs else 0.05)]
        return [(other, chance.choice((1, 2))) for other in used]

    return Library(
        name,
        folder,
        needs=needs,
        search_path=_search_path(chance),
        uses_runpath=chance.random() < 0.5,
        calls=some_symbols(0.8),
        reads=some_symbols(0.2),
        binds_now=chance.random() < 0.2,
        hash_style=chance.choice(("gnu", "gnu", "sysv", "both")),
    )


def _copies(chance: random.Random, name: str, later: list[str], versioned: bool) -> list[Library]:
    copies = []
    for folder in chance.sample(FOLDERS, chance.choice((1, 1, 2, 2, 3))):
        copy = _user(chance, name, folder, later)
        copy.has_soname = chance.random() < 0.9
        copy.release = 1 if chance.random() < 0.2 else 2
        copy.has_versions = versioned
        if chance.random() < 0.14:
            copy.state = chance.choice(
                ("garbage", "empty", "other-cpu", "32-bit", "dangling", "linked", "linked")
            )
        copies.append(copy)
    return copies


def generate(seed: int) -> Graph:
    chance = random.Random(seed)
    names = list(NAMES[: chance.randint(2, len(NAMES))])
    versioned = {name for name in names if chance.random() < 0.4}
    libraries = []
    for position, name in enumerate(names):
        # Now and then a library needs an earlier one, which makes a cycle.
        others = (
            [other for other in names if other != name] if chance.random() < 0.1 else names[position + 1 :]
        )
        libraries += _copies(chance, name, others, name in versioned)

    loads = []
    for number in range(chance.randint(1, 4)):
        target = chance.choice(libraries)
        extension = _user(chance, f"ext{number}", "app", names, fewest=1) if chance.random() < 0.5 else None
        by_name = chance.random() < 0.2
        loads.append(
            Load(
                target=f"lib{target.name}.so" if by_name else target.file,
                is_global=chance.random() < 0.4,
                is_lazy=extension is not None and chance.random() < 0.3,
                extension=extension,
            )
        )
    library_path = chance.sample(FOLDERS, chance.choice((0, 0, 1, 2)))
    return Graph(libraries, versioned, library_path, loads, _user(chance, "program", "app", names, fewest=1))
