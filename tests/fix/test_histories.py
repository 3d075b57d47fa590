"""Seeded histories of repairs, kills and undos, among another program's writes, edits and installs."""

import contextlib
import os
import random
import select
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from fixing import STACKMEND, UV, Bench, link_copy, write_files

# These stop at the points where the other program gets its turn, and wait for the test's word.
INSTALLER = """#!/bin/sh
echo before >{root}/events; read -r kill_at <{root}/answers
if [ -n "$kill_at" ]; then
    strace -f -o /dev/null -e trace="${{kill_at%:*}}" -e inject="${{kill_at%:*}}:signal=KILL:when=${{kill_at#*:}}" {uv} "$@"
else
    {uv} "$@"
fi
status=$?
echo after >{root}/events; read -r _ <{root}/answers
exit $status
"""
APP = """import dep
from lib import helper
with open('{root}/events', 'w') as events: events.write('proof\\n')
open('{root}/answers').readline()
"""


class History:
    def __init__(self, bench: Bench, seed: int):
        self.bench, self.random, self.log = bench, random.Random(seed), [f"seed {seed}"]
        self.originals = {path: path.read_bytes() for path in (bench.site / "lib").rglob("*.*")}
        self.sibling = link_copy(bench.env, bench.root / "sibling") if self.random.random() < 0.5 else None
        self.own_files: dict[Path, bytes] = {}  # which have to stay where they are
        self.edits: list[bytes] = []  # to the repair's files, which may be moved to kept/
        self.count = 0
        self.pipes = {}
        for name in ("events", "answers"):
            os.mkfifo(bench.root / name)
            self.pipes[name] = os.open(bench.root / name, os.O_RDWR | os.O_NONBLOCK)

    def close(self) -> None:
        for name, pipe in self.pipes.items():
            os.close(pipe)
            (self.bench.root / name).unlink()

    def new_text(self) -> bytes:
        self.count += 1
        return f"# work of another program, part {self.count}\n".encode()

    def save(self, path: Path, text: bytes) -> None:
        """In place, or by rename as editors do."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.random.random() < 0.5:
            path.unlink(missing_ok=True)
        path.write_bytes(text)

    def write(self) -> None:
        site = self.bench.site
        places = [site, site / "lib", site / "lib/only_1_1", site / "lib/only_2_1", site / "dep"]
        places = [each for each in places if each.is_dir()] + [
            self.bench.env / each for each in ("", "bin", "share")
        ]
        path = self.random.choice(places) / f"theirs_{self.count}.txt"
        if self.own_files and self.random.random() < 0.3:
            path = self.random.choice(sorted(self.own_files))
        self.own_files[path] = self.own_files.get(path, b"") + self.new_text()
        self.save(path, self.own_files[path])

    def install(self) -> None:
        name, text = f"later{self.count}", self.new_text()
        requires = self.random.choice([(), (), (), ("lib",), ("dep",)])
        wheel = self.bench.wheel(name, "1.0", {f"{name}/__init__.py": text}, requires)
        zipfile.ZipFile(wheel).extractall(self.bench.site)
        wheel.unlink()
        self.own_files[self.bench.site / name / "__init__.py"] = text

    def edit(self) -> None:
        site = self.bench.site
        path = self.random.choice(
            [site / "lib/same.py", site / "lib/only_1_1/__init__.py", site / "dep/__init__.py"]
        )
        if path.exists():
            self.edits.append(self.new_text())
            self.originals.pop(path, None)
            self.save(path, path.read_bytes() + self.edits[-1])

    def edit_sibling(self) -> None:
        path = self.bench.site / "lib/parts/part_0.py"
        twin = self.sibling and self.sibling / path.relative_to(self.bench.env)
        if twin and not (path.exists() and twin.samefile(path)):
            twin.write_bytes(self.new_text())

    def let_the_other_program_work(self, may_edit: bool = True) -> None:
        for _ in range(self.random.randrange(3)):
            acts = [self.write, self.write, self.write, self.install, self.edit_sibling] + [
                self.edit
            ] * may_edit
            act = self.random.choice(acts)
            self.log.append(act.__name__)
            act()

    def run(self, *command: str | Path) -> None:
        if self.random.random() < 0.25:
            call, number = (
                self.random.choice(["rename", "unlink", "mkdir", "rmdir"]),
                self.random.randint(1, 14),
            )
            injection = f"inject={call}:signal=KILL:when={number}"
            command = ("strace", "-o", os.devnull, "-e", f"trace={call}", "-e", injection, *command)
        self.log.append(" ".join(map(str, command)))
        with open(self.bench.root / "output", "w+") as output:
            process = subprocess.Popen(
                command,
                env=self.bench.variables,
                cwd=self.bench.root / "work",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            while process.poll() is None:
                if select.select([self.pipes["events"]], [], [], 0.005)[0]:
                    self.answer(process, os.read(self.pipes["events"], 99).decode().strip())
            output.seek(0)
            self.log.append(output.read())
        assert process.returncode in (0, 1, -signal.SIGINT, -signal.SIGKILL), "\n".join(self.log)

    def answer(self, process: subprocess.Popen, event: str) -> None:
        # The installer itself overwrites an edit that is made to its package as it starts.
        self.let_the_other_program_work(may_edit=event != "before")
        fate = self.random.choices(
            ["go on", "kill", "stop", "kill the installer"], [6, 2, 1, 3 * (event == "before")]
        )[0]
        self.log.append(f"{event}: {fate}")
        word = ""
        if fate == "kill the installer":
            word = f"{self.random.choice(['unlink', 'linkat', 'mkdir'])}:{self.random.randint(1, 16)}"
        if fate == "stop" and process.args[0] != "strace":
            process.send_signal(signal.SIGINT)
        if fate == "kill":
            # With its children, which have process groups of their own.
            process.kill()
            subprocess.run(["pkill", "-KILL", "--session", str(process.pid)])
        else:
            os.write(self.pipes["answers"], f"{word}\n".encode())

    def assert_nothing_is_lost(self) -> None:
        story = "\n".join(self.log)
        for path, text in self.own_files.items():
            assert path.exists() and path.read_bytes() == text, f"{path} after\n{story}"
        everything = b"".join(each.read_bytes() for each in self.bench.env.rglob("*.py*") if each.is_file())
        everything += b"".join(
            each.read_bytes() for each in self.bench.env.glob(".stackmend/repairs/*/saved/*")
        )
        for text in self.edits:
            assert text in everything, f"{text} after\n{story}"

    def play(self) -> None:
        fix, undo = self.bench.fix_command("--yes"), [STACKMEND, "undo", self.bench.env, "--yes"]
        for command in [fix] + [self.random.choice([fix, undo]) for _ in range(self.random.randint(1, 2))]:
            self.run(*command)
            self.assert_nothing_is_lost()
            self.let_the_other_program_work()
        # Without the later packages, nothing stands in the way of an undo.
        for record in self.bench.site.glob("later*.dist-info"):
            shutil.rmtree(record)
        while (done := self.bench.run(*undo)).returncode == 0:
            self.log.append(done.stdout)
        self.assert_nothing_is_lost()
        story = "\n".join([*self.log, done.stdout])
        assert "has no repair" in done.stdout, story
        for path, text in self.originals.items():
            assert path.exists() and path.read_bytes() == text, f"{path} after\n{story}"
        assert sorted(each.name for each in self.bench.site.glob("*.dist-info")) == [
            "app-1.1.dist-info",
            "lib-2.1.dist-info",
        ], story


@pytest.mark.parametrize(
    "seeds",
    [
        range(8),
        *(pytest.param(range(first, first + 100), marks=pytest.mark.full) for first in range(100, 1100, 100)),
    ],
    ids=lambda seeds: f"{seeds.start}-{seeds.stop}",
)
def test_no_byte_of_another_program_is_lost(drifted: Bench, seeds: range):
    root = drifted.root
    drifted.wheel("dep", "1.0", {"dep/__init__.py": "", "dep-1.0.data/data/share/dep.txt": "data"})
    drifted.wheel("app", "1.1", {"app/__init__.py": APP.format(root=root)}, ("lib", "dep"))
    drifted.install("app==1.1")
    write_files(root / "tools", {"uv": INSTALLER.format(root=root, uv=UV)})
    (root / "tools/uv").chmod(0o755)
    subprocess.run(["cp", "-a", drifted.env, root / "start"], check=True)
    for seed in seeds:
        with contextlib.closing(History(drifted, seed)) as history:
            history.play()
        subprocess.run(["rm", "-rf", drifted.env, root / "sibling"], check=True)
        subprocess.run(["cp", "-a", root / "start", drifted.env], check=True)
