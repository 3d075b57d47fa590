#!/usr/bin/env python3
"""Writes data/code_pages from Python's codecs, in the layout that src/logs/code_page.cpp reads."""

from pathlib import Path

PAGES = ("cp932", "gbk", "cp950", "cp949", "cp1251", "cp866", "cp1252", "cp850")
FOLDER = Path(__file__).resolve().parents[1] / "data/code_pages"
NO_CHARACTER = "\ufffd"


def character(codec: str, *codes: int) -> str:
    try:
        text = bytes(codes).decode(codec)
    except UnicodeDecodeError:
        return NO_CHARACTER
    is_control = text < "\xa0"
    return text if len(text) == 1 and not is_control else NO_CHARACTER


def row(codec: str, lead: int) -> str:
    pairs = [character(codec, lead, trail) for trail in range(0x40, 0x100)]
    return "".join(pairs) if set(pairs) != {NO_CHARACTER} else character(codec, lead)


def main() -> None:
    for codec in PAGES:
        rows = (row(codec, lead) + "\n" for lead in range(0x80, 0x100))
        (FOLDER / f"{codec}.txt").write_bytes("".join(rows).encode())


if __name__ == "__main__":
    main()
