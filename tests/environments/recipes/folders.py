"""Where the cache keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path


def cache_root() -> Path:
    return Path(os.environ.get("STACKMEND_TEST_CACHE") or "~/.cache/stackmend-tests").expanduser().resolve()


def uv_cache() -> Path:
    return cache_root() / "downloads/uv"


@dataclass(frozen=True)
class Folders:
    """The folders of one recipe. Its texts name them as {env}, {site}, {outside}, {home} and {work}."""

    name: str

    @property
    def env(self) -> Path:
        return cache_root() / "environments" / self.name

    @property
    def outside(self) -> Path:
        """What belongs to the user's machine and not to the environment: checkouts, stray libraries."""
        return cache_root() / "surroundings" / self.name

    @property
    def home(self) -> Path:
        return self.outside / "home"

    @property
    def work(self) -> Path:
        return self.outside / "work"

    @property
    def python(self) -> Path:
        return self.env / "bin" / "python"

    @property
    def site(self) -> Path:
        # Conda links lib/python3.1 to lib/python3.1x, so resolve before insisting on one.
        (site,) = {path.resolve() for path in self.env.glob("lib/python*/site-packages")}
        return site

    def expand(self, text: str) -> str:
        # Not str.format: source files written by a recipe hold braces of their own.
        for folder in ("env", "site", "outside", "home", "work"):
            if f"{{{folder}}}" in text:
                text = text.replace(f"{{{folder}}}", str(getattr(self, folder)))
        return text

    def one_path(self, pattern: str) -> Path:
        """The only path that matches, so that a renamed file fails the build instead of leaving it whole."""
        matches = sorted(Path("/").glob(self.expand(pattern).lstrip("/")))
        if len(matches) != 1:
            raise FileNotFoundError(f"{self.name}: {pattern} must match one path, and matches {matches}")
        return matches[0]
