"""`fix` and `undo` with the real micromamba, on tiny packages from a channel on loopback."""

import functools
import hashlib
import http.server
import io
import json
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest

from fixing import Bench, changes, differences, fingerprint, write_files
from programs import STACKMEND
from recipes.install import conda_python
from recipes.skipping import build_or_skip
from reports import parse_report

PYTHON = conda_python("3.11")


class Channel(http.server.ThreadingHTTPServer):
    def __init__(self, root: Path):
        self.root, self.packages, self.requests = root, {}, []
        requests = self.requests

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=root))
        self.url = f"http://127.0.0.1:{self.server_port}"
        write_files(root, {"linux-64/repodata.json": '{"info": {"subdir": "linux-64"}, "packages": {}}'})

    def publish(self, name: str, version: str, files: dict[str, str]) -> None:
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        index |= {"subdir": "noarch", "noarch": "generic"}
        paths = [
            {
                "_path": path,
                "path_type": "hardlink",
                "size_in_bytes": len(text),
                "sha256": hashlib.sha256(text.encode()).hexdigest(),
            }
            for path, text in files.items()
        ]
        info = {
            "info/index.json": json.dumps(index),
            "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}),
        }
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
            for path, text in (files | info).items():
                member = tarfile.TarInfo(path)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        data, file = packed.getvalue(), f"{name}-{version}-0.tar.bz2"
        self.packages[file] = index | {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        repodata = json.dumps({"info": {"subdir": "noarch"}, "packages": self.packages})
        write_files(self.root / "noarch", {file: data, "repodata.json": repodata})


class Prefix:
    """app requires lib<2, and has lib 2."""

    def __init__(self, bench: Bench, channel: Channel):
        build_or_skip(PYTHON)
        self.bench, self.channel, self.micromamba = bench, channel, shutil.which("micromamba")
        shutil.rmtree(bench.env)
        subprocess.run(["cp", "-a", PYTHON.folders.env, bench.env], check=True)
        # Without their records, the real packages name no other channel.
        shutil.rmtree(bench.env / "conda-meta")
        write_files(bench.env, {"conda-meta/history": ""})
        bench.variables |= {"MAMBA_ROOT_PREFIX": str(bench.root / "mamba"), "MAMBA_EXE": self.micromamba}
        write_files(bench.root, {"home/.condarc": f"channels: [{channel.url}]\n"})
        site = "lib/python3.11/site-packages"
        channel.publish("lib", "1", {f"{site}/lib/__init__.py": "helper = 1\n", "share/lib/old": "1"})
        channel.publish("lib", "2", {f"{site}/lib/__init__.py": "", "share/lib/new": "2"})
        channel.publish("app", "1", {f"{site}/app/__init__.py": "from lib import helper\n"})
        channel.publish("later", "1", {"share/later": "1"})
        self.install("app", "lib=2")
        record = bench.env / "conda-meta/app-1-0.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"depends": ["lib <2"]}))

    def install(self, *specs: str) -> None:
        done = self.bench.run(self.micromamba, "install", "--yes", "--prefix", self.bench.env, *specs)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def prefix(bench: Bench):
    with Channel(bench.root / "channel") as channel:
        threading.Thread(target=channel.serve_forever, daemon=True).start()
        yield Prefix(bench, channel)
        channel.shutdown()


@pytest.mark.parametrize("has_proxy", [False, True])
def test_offline_asks_no_channel(prefix: Prefix, has_proxy: bool):
    if has_proxy:
        with open(prefix.bench.root / "home/.condarc", "a") as settings:
            settings.write(f"proxy_servers: {{http: '{prefix.channel.url}'}}\n")
    prefix.channel.requests.clear()
    assert "--offline" in prefix.bench.fix("--yes", "--import", "app", status=1)["why"]
    assert prefix.channel.requests == []


def test_undo_leaves_other_programs_files_and_later_packages(prefix: Prefix):
    bench = prefix.bench
    prefix.install("--download-only", "lib=1")
    meanwhile = f"mkdir -p {bench.env}/share/runs; echo mine >{bench.env}/share/runs/$$"
    write_files(bench.root, {"tools/micromamba": f'#!/bin/sh\n{meanwhile}\nexec {prefix.micromamba} "$@"\n'})
    (bench.root / "tools/micromamba").chmod(0o755)
    before, history = fingerprint(bench.env), (bench.env / "conda-meta/history").read_text()
    assert changes(bench.fix("--yes", "--import", "app")) == ["replace lib 1"]
    written = sorted((bench.env / "share/runs").iterdir())
    prefix.install("--no-deps", "later")

    assert bench.undo("--yes")["later_changes"] == []
    theirs = ["conda-meta/history", "conda-meta/later-1-0.json", "share/later", "share/runs"]
    assert differences(bench.env, before) == theirs + [f"share/runs/{each.name}" for each in written]
    added = (bench.env / "conda-meta/history").read_text().removeprefix(history)
    assert "later-1-0" in added and "lib-1-0" not in added


def test_the_loop_has_conda_change_its_own_package(prefix: Prefix):
    bench, site = prefix.bench, "lib/python3.11/site-packages"

    def publish(name: str, version: str, source: str) -> None:
        info = f"{name}-{version}.dist-info"
        files = {f"{name}/__init__.py": source, f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n"}
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
        prefix.channel.publish(name, version, {f"{site}/{path}": text for path, text in files.items()})

    publish("core", "1", "V = 1\n")
    publish("core", "2", "V = 2\n")
    publish("tool", "1", "import core\ndef go():\n    assert core.V < 2, 'tool requires core below 2'\n")
    shutil.rmtree(bench.root / "mamba/pkgs/cache")
    prefix.install("--no-deps", "tool", "core=2")
    before = fingerprint(bench.env)
    command = [STACKMEND, "fix", "--yes", "--json", "--", bench.python, "-c", "import tool; tool.go()"]
    repair = parse_report(bench.run(*command, PIP_NO_INDEX="1").stdout)["repair"]
    assert repair["outcome"] == "repaired" and "replace core 1" in changes(repair), repair
    bench.undo("--yes")
    assert differences(bench.env, before) == []
