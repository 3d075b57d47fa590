"""Packs what `cmake --install` put in a folder as a wheel and as a plain archive, and lists their checksums."""

import argparse
import hashlib
from pathlib import Path

from archives import member_of, members_of, under, write_tar, write_zip
from metadata import RELEASE, ROOT
from wheels import write_wheel

# A static executable needs no C library, so one wheel serves glibc and musl.
PLATFORM_TAGS = {
    "linux-x86_64": ["manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"],
    "linux-aarch64": ["manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"],
    "windows-x86_64": ["win_amd64"],
    "macos-arm64": ["macosx_11_0_arm64"],
    "macos-x86_64": ["macosx_11_0_x86_64"],
}


def write_archive(installed: Path, target: str, output: Path) -> Path:
    name = f"{RELEASE}-{target}"
    members = under(name, [member_of(ROOT / "README.md", ROOT), *members_of(installed)])
    if target.startswith("windows"):
        return write_zip(output / f"{name}.zip", members)
    return write_tar(output / f"{name}.tar.gz", members)


def write_checksums(output: Path) -> None:
    paths = sorted(output.glob(f"{RELEASE}-*"))
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths)
    (output / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installed", type=Path, help="the prefix that CMake installed to")
    parser.add_argument("target", choices=PLATFORM_TAGS)
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    program = "bin/stackmend.exe" if arguments.target.startswith("windows") else "bin/stackmend"
    if not (arguments.installed / program).is_file():
        parser.error(f"{arguments.installed} has no {program}; fill it with `cmake --install`")
    arguments.output.mkdir(parents=True, exist_ok=True)
    print(write_wheel(arguments.installed, PLATFORM_TAGS[arguments.target], arguments.output))
    print(write_archive(arguments.installed, arguments.target, arguments.output))
    write_checksums(arguments.output)


if __name__ == "__main__":
    main()
