"""One environment, how the user runs it, and what must be said about it."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from recipes.folders import Folders
from recipes.recipe import Recipe, Step


@dataclass(frozen=True)
class Finding:
    """Matches a finding that has one of the codes, and each of the words in its subject or summary."""

    codes: tuple[str, ...]
    words: tuple[str, ...]

    def matches(self, reported: Mapping) -> bool:
        text = f"{reported['subject']} {reported['summary']}".lower()
        return reported["code"] in self.codes and all(word.lower() in text for word in self.words)


def finding(codes: str, *words: str) -> Finding:
    """`codes` is one code, or "a or b" where the contract does not choose between them."""
    return Finding(tuple(codes.split(" or ")), words)


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    steps: tuple[Step, ...]
    statement: str
    """Python that succeeds in a healthy environment and fails in a broken one."""
    variables: Mapping[str, str] = field(default_factory=dict)
    directory: str = "{work}"
    interpreter: str | None = None
    """Only for an interpreter that no recipe builds. It is then also the target."""
    large: bool = False

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.name, self.steps)

    @property
    def folders(self) -> Folders:
        return Folders(self.name)

    @property
    def target(self) -> str:
        return self.interpreter or str(self.folders.env)

    @property
    def python(self) -> str:
        return self.interpreter or str(self.folders.python)

    def working_directory(self) -> Path:
        return Path(self.folders.expand(self.directory))

    def process_variables(self) -> dict[str, str]:
        variables = {"PATH": "/usr/bin:/bin", "HOME": "{home}", **self.variables}
        return {name: self.folders.expand(value) for name, value in variables.items()}

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs a command as this case's user would, with nothing inherited from the caller."""
        return subprocess.run(
            command,
            env=self.process_variables(),
            cwd=self.working_directory(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
        )


@dataclass(frozen=True, kw_only=True)
class Healthy(Case):
    pass


@dataclass(frozen=True, kw_only=True)
class Faulty(Case):
    failure: str
    """A regular expression for the real failure's output. A death by signal reads `killed by SIGBUS`."""
    anywhere: tuple[Finding, ...] = ()
    """Findings that must be in the list, at any place and of any severity."""


@dataclass(frozen=True, kw_only=True)
class Broken(Faulty):
    cause: Finding
    """The first finding, which is an error."""
