"""Lists a package's final releases, from an index that speaks PEP 691 and 700."""

import json
import urllib.request

from packaging.utils import (
    InvalidSdistFilename,
    InvalidWheelFilename,
    parse_sdist_filename,
    parse_wheel_filename,
)
from packaging.version import InvalidVersion, Version

from store import Release


def list_releases(index: str, name: str, since: str) -> list[Release]:
    """Oldest first, from the one that was current on that day."""
    accept = {"Accept": "application/vnd.pypi.simple.v1+json"}
    with urllib.request.urlopen(
        urllib.request.Request(f"{index.rstrip('/')}/{name}/", headers=accept)
    ) as reply:
        files = json.load(reply)["files"]
    releases: dict[Version, Release] = {}
    for file in files:
        file_name: str = file["filename"]
        is_wheel = file_name.endswith(".whl")
        try:
            version = (parse_wheel_filename(file_name) if is_wheel else parse_sdist_filename(file_name))[1]
        except (InvalidWheelFilename, InvalidSdistFilename, InvalidVersion):
            continue
        if version.is_prerelease or version.local or not file.get("upload-time"):
            continue
        date = file["upload-time"][:10]
        release = releases.setdefault(version, Release(str(version), date, is_yanked=True))
        release.date = min(release.date, date)
        release.requires_python = release.requires_python or "".join(
            (file.get("requires-python") or "").split()
        )
        release.is_yanked &= bool(file.get("yanked"))
        release.has_sdist |= not is_wheel
        tag = "-".join(file_name.removesuffix(".whl").split("-")[-3:])
        if is_wheel and tag.startswith(("cp", "py")) and tag not in release.wheel_tags:
            release.wheel_tags = sorted([*release.wheel_tags, tag])
    ordered = [releases[version] for version in sorted(releases)]
    earlier = [at for at, each in enumerate(ordered) if each.date < since]
    return ordered[earlier[-1] if earlier else 0 :]
