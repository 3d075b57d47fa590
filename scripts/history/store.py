"""The files of data/history. `zstd -dc` shows one as text; src/history reads it.

A file is a row of zstd frames. The first has lines of tab-separated fields:
    needs    REQUIREMENT...                one for each distinct list
    release  VERSION DATE REQUIRES-PYTHON MARKS NEEDS WHEEL-TAGS
    block    FIRST-MODULE SIZE             one for each frame that follows
MARKS has y for yanked, s for a source release, and the digit of NumPy's ABI. NEEDS counts the `needs` lines from
0, and is empty for a release that was not read. The other frames have the modules in order: a line with a module's
name, then a line for each of its rows (see rows.py), which starts with a tab:
    NAME  FIRST-END VALUE  FIRST-END VALUE...
FIRST and END count releases from 0. END is not included, and is left out if no release ends the span. A member's
name leaves out its class if the line before is of the same class.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import zstandard

from rows import MAYBE, Modules, Rows

BLOCK_SIZE = 400_000  # of text: larger ones pack better, and take longer to look a name up in


@dataclass
class Contents:
    """What is read from a release's files."""

    modules: Modules
    requirements: tuple[str, ...] = ()
    numpy_abi: str = ""


@dataclass
class Release:
    version: str
    date: str
    requires_python: str = ""
    is_yanked: bool = False
    has_sdist: bool = False
    wheel_tags: list[str] = field(default_factory=list)
    contents: Contents | None = None


def module_text(module: str, releases: list[Release]) -> str:
    spans: dict[str, list[tuple[int, str | None]]] = defaultdict(list)
    last: Rows = {}
    for at, release in enumerate(releases):
        rows = release.contents.modules.get(module, {}) if release.contents else last
        if rows is not last and rows != last:
            for name in last.keys() - rows.keys():
                spans[name].append((at, None))
            for name, value in rows.items() - last.items():
                spans[name].append((at, value))
        last = rows
    lines, owner = [module], None
    for name in sorted(spans, key=lambda name: name.split(".")):
        changes = spans[name]
        if all(value in (None, MAYBE) for _, value in changes):
            continue
        # A stub may have left it out before.
        if changes[0][0] and (changes[0][1] or "").startswith("~"):
            changes = [(0, MAYBE), *changes]
        ends = [str(at) for at, _ in changes[1:]] + [""]
        fields = [f"{at}-{end}\t{value}" for (at, value), end in zip(changes, ends, strict=True) if value]
        first, dot, rest = name.partition(".")
        lines.append("\t".join(["", dot + rest if dot and first == owner else name, *fields]))
        owner = first
    return "\n".join(lines) + "\n"


def write(path: Path, releases: list[Release]) -> None:
    pack = zstandard.ZstdCompressor(level=19).compress
    blocks: list[list[str]] = []
    size = BLOCK_SIZE
    for module in sorted({name for each in releases if each.contents for name in each.contents.modules}):
        if size >= BLOCK_SIZE:
            blocks.append([])
            size = 0
        blocks[-1].append(module_text(module, releases))
        size += len(blocks[-1][-1])
    frames = [pack("".join(block).encode()) for block in blocks]
    needs = list(dict.fromkeys(each.contents.requirements for each in releases if each.contents))
    lines = [("needs", *each) for each in needs]
    for each in releases:
        marks = (
            "y" * each.is_yanked + "s" * each.has_sdist + (each.contents.numpy_abi if each.contents else "")
        )
        number = str(needs.index(each.contents.requirements)) if each.contents else ""
        lines.append(
            (
                "release",
                each.version,
                each.date,
                each.requires_python,
                marks,
                number,
                " ".join(each.wheel_tags),
            )
        )
    for block, frame in zip(blocks, frames, strict=True):
        lines.append(("block", block[0].partition("\n")[0], str(len(frame))))
    draft = path.with_suffix(".draft")
    draft.write_bytes(pack("".join("\t".join(line) + "\n" for line in lines).encode()) + b"".join(frames))
    draft.replace(path)


def add_module(module: str, lines: list[list[str]], releases: list[Release]) -> None:
    changes: dict[int, dict[str, str | None]] = defaultdict(dict)
    owner = ""
    for name, *fields in lines:
        name = owner + name if name.startswith(".") else name
        owner = name.partition(".")[0]
        for span, value in zip(fields[::2], fields[1::2], strict=True):
            first, end = span.split("-")
            changes[int(first)][name] = value
            if end:
                changes[int(end)][name] = None
    rows: Rows = {}
    for at, release in enumerate(releases):
        if at in changes:
            rows = {name: value for name, value in (rows | changes[at]).items() if value}
        if "" in rows and release.contents:
            release.contents.modules[module] = rows


def read(path: Path) -> list[Release]:
    with path.open("rb") as file:
        text = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read().decode()
    needs: list[tuple[str, ...]] = []
    releases: list[Release] = []
    modules: dict[str, list[list[str]]] = {}
    for kind, *fields in (line.split("\t") for line in text.split("\n")[:-1]):
        if kind == "needs" and not modules:
            needs.append(tuple(fields))
        elif kind == "release" and fields:
            version, date, python, marks, number, tags = fields
            contents = Contents({}, needs[int(number)], marks.strip("ys")) if number else None
            releases.append(
                Release(version, date, python, "y" in marks, "s" in marks, tags.split(), contents)
            )
        elif kind and not fields:
            lines = modules[kind] = []
        elif not kind:
            lines.append(fields)
    for module, lines in modules.items():
        add_module(module, lines, releases)
    return releases
