"""A copy of a real broken environment, which a test may repair."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from best_repairs import Repair
from cases import ALL_CASES
from cases.case import Case
from fixing import STACKMEND, UV, differences, fingerprint, link_copy
from loopback_index import loopback_index
from recipes.folders import cache_root
from recipes.tools import run

CASES = {case.name: case for case in ALL_CASES}
# A conda tool needs these to reach its channel.
PASSED_ON = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "https_proxy", "HTTPS_PROXY", "CONDARC")


def wheel_of(requirement: str, python: str) -> Path:
    folder = cache_root() / "wheels" / python / requirement
    if not list(folder.glob("*")):
        options = ("--no-deps", "--no-cache-dir", "--python-version", python)
        run(sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement)
    return next(folder.glob("*"))


class Copy:
    """A case's environment and home folder, copied so that the cache stays as it is."""

    def __init__(self, case: Case, root: Path):
        case.recipe.build()
        self.case, self.root, self.sibling = case, root, case.folders.env
        if not case.large:
            self.sibling = root / "sibling"
            subprocess.run(["cp", "-a", case.folders.env, self.sibling], check=True)
        self.env = link_copy(self.sibling, root / "env")
        self.before = fingerprint(self.env)
        home = shutil.copytree(case.folders.home, root / "home", symlinks=True)
        self.variables = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.variables |= case.process_variables() | {"HOME": str(home), "UV": str(UV)}
        self.variables |= {
            "MAMBA_EXE": shutil.which("micromamba") or "",
            "CONDA_PKGS_DIRS": str(root / "pkgs"),
        }

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            env=self.variables,
            cwd=self.case.working_directory(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def run_statement(self, statement: str = "") -> subprocess.CompletedProcess[str]:
        scripts = [self.env / "bin/activate", self.env / "etc/conda/activate.d/zz-stackmend.sh"]
        activate = "".join(f". {script}; " for script in scripts if script.exists())
        variables = f"NUMBA_CACHE_DIR={self.root}/numba PYTHONDONTWRITEBYTECODE=1"
        return self.run(
            "bash",
            "-c",
            f'{activate}{variables} "$0" -c "$1"',
            self.env / "bin/python",
            statement or self.case.statement,
        )

    def fix(self, repair: Repair):
        wheels = [wheel_of(requirement, repair.python) for requirement in repair.requirements]
        with loopback_index(self.root / "index", wheels) as index:
            return self.run(STACKMEND, "fix", self.env, "--yes", "--json", "--index-url", index.url), index

    def packages(self) -> set[str]:
        """By their records, each with its identity, so that one that was put back counts too."""
        records = [
            *self.env.glob("lib/python*/site-packages/*.dist-info/RECORD"),
            *self.env.glob("conda-meta/*.json"),
        ]
        return {
            (path.parent.name.split("-")[0] if path.name == "RECORD" else path.name.rsplit("-", 2)[0]).lower()
            + f" {path.stat().st_ino}"
            for path in records
        }

    def assert_undo_restores(self) -> None:
        assert not differences(self.sibling, self.before)
        done = self.run(STACKMEND, "undo", self.env, "--yes")
        assert done.returncode == 0 and "warning" not in done.stdout, done.stdout + done.stderr
        # numba makes such a directory when the proof imports a package, and that is not the repair's to remove.
        for cache in list(self.env.rglob("__pycache__")):
            if str(cache.relative_to(self.env)) not in self.before and not any(cache.iterdir()):
                cache.rmdir()
        assert not (left := differences(self.env, self.before)), left
        assert not differences(self.sibling, self.before)
