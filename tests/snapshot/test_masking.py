"""Plants secrets that nothing gives away in every text that reaches a report, and looks for them in the output."""

import gzip
import json
import os
import random
import string
import subprocess
import tomllib
from pathlib import Path

import pytest

from snapshot_support import document_of, install, save, working_venv
from workshop import STACKMEND, Venv, run

RULES = Path(__file__).parents[2] / "data/logs/rules"
SEEDS = range(200 if os.environ.get("STACKMEND_TEST_FULL") == "1" else 6)
ALPHABETS = (
    string.ascii_lowercase,
    string.ascii_uppercase,
    string.ascii_letters + string.digits,
    string.ascii_lowercase + string.digits,
    "0123456789abcdef",
)
URLS = (
    "https://me:{s}@index.example/simple",
    "https://{s}@index.example:8443/{s}/simple/",
    "https://me@corp.example:{s}/{s}@index.example/simple",
    "https://me:{s}@{s}:{s}#{s}?{s}@index.example/{s}",
    "https://me:12/{s}@index.example/simple",
    "https://{s}/{s}@index.example/simple",
    "https://me:{s}'{s})@index.example/simple",
    "https://index.example/{s}/acme/lib-1.0-py3-none-any.whl?signature={s}#{s}",
    "https://index.example/t/{s}/channel",
    "http://nexus/repository/{s}@{s}",
    "git+https://{s}:x-oauth-basic@git.example/{s}/lib.git@{s}",
)
# What may stand beside any message of a log.
ASIDES = (
    "--token {s}",
    "--login={s}",
    "-p{s}",
    "-u me:{s}",
    "MINE={s}",
    "{s}",
    "{s}/{s}+{s}",
    "'{s}'",
    '"{s} {s}"',
    "{{'k': '{s}', \"{s}\": b'{s}'}}",
    "['python', 'train.py', '--hub', '{s}']",
    "Authorization: Bearer {s}",
    "{url}",
    "with url: /{s}/simple/",
)
FAILURES = (
    "subprocess.CalledProcessError: Command '{aside}' died with <Signals.SIGSEGV: 11>.",
    "run.sh: line 3: 1234 Segmentation fault      (core dumped) python train.py {aside}",
    'ERROR: failed to solve: process "/bin/sh -c login {aside} && pip install x" did not complete successfully',
    'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    main()\nRuntimeError: no {aside}',
    "ERROR: No matching distribution found for lib@{url}",
    "ERROR: Could not install packages due to an OSError: 403 Client Error: Forbidden for url: {url}",
    "train.py: error: unrecognized arguments: --login={s} {aside}",
    "g++: error: unrecognized command-line option '--login={s}'",
    "error: " + "and so on " * 30 + "{aside} " + "and so on " * 30,
)
SOURCE_LINES = (
    "from zoo import lost; key = '{s}'",
    'from zoo import lost; log_in({{"{s}": b"{s}"}}, "{url}")  # {s}',
    "from zoo import lost; x = '''{s}' {s}'''; y = r'{s}\\' {s}'",
    'from zoo import lost; x = f"{s}{{lost}}{s}" """{s}\n{s}"""',
    "import zoo; zoo.lost(pin={digits}, word='" + "x" * 170 + "{s}')",
)
PROFILE_LINES = (
    "export CUDA_HOME=/nowhere mine={s} # {s}",
    "export CUDA_HOME=/nowhere; log-in {s} && echo '{s}' | tee {s}",
    'curl -u "me:{s}" "{url}"; export CUDA_HOME="/nowhere" MINE="{s}\\" {s}"',
    "set -x MINE {s} {s}; setenv CUDA_HOME /nowhere; alias in='log-in {s}'",
    "export CUDA_HOME=/nowhere PATH=$(tool {s}):`tool {s}`",
)
UNQUOTED_PROFILE = 'source <(tool $HOME {s})\n. "$(tool {s})"\nset -x PATH (tool {s}) $PATH\nexport MINE={s}\nsource ~/.more {s}\n'


class Planter(dict):
    """Fills each {s} of a template with a new secret."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.secrets: list[str] = []

    def __missing__(self, field: str) -> str:
        if field in ("url", "aside"):
            return self.any_of(URLS if field == "url" else ASIDES)
        alphabet = string.digits if field == "digits" else self.random.choice(ALPHABETS)
        first = "7" if field == "digits" else self.random.choice(alphabet.strip(string.digits))
        self.secrets.append(first + "".join(self.random.choices(alphabet, k=self.random.randint(9, 30))))
        return self.secrets[-1]

    def fill(self, template: str) -> str:
        return template.format_map(self)

    def any_of(self, templates: tuple[str, ...]) -> str:
        return self.fill(self.random.choice(templates))

    def assert_none_in(self, output: str) -> None:
        """Nor either end of one, which a cut line could leave."""
        ends = {end.lower() for secret in self.secrets for end in (secret[:8], secret[-8:])}
        assert not [line[:400] for line in output.splitlines() if any(end in line.lower() for end in ends)]


def output_of(*arguments: str | Path, **variables: str) -> str:
    done = run(STACKMEND, *arguments, **variables)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout + done.stderr


def explained(log: str, *options: str) -> str:
    done = subprocess.run([STACKMEND, "explain", *options], input=log + "\n", capture_output=True, text=True)
    assert done.returncode in (0, 1, 3), done.stderr
    return done.stdout + done.stderr


def planted_machine(root: Path, plant: Planter) -> tuple[Venv, dict[str, str]]:
    venv = working_venv(root / "env")
    install(venv, "client", "1", plant.any_of(SOURCE_LINES) + "\n")
    install(
        venv, "noisy", "1", plant.fill("import os\nif os.getpid():\n  raise OSError('''no {aside} ''')\n")
    )
    install(venv, "needy", "1", "import absent\n")
    files = {
        "client-1.dist-info/METADATA": "Name: client\nVersion: 1\nHome-page: {url}\nRequires-Dist: gone @ {url}\n\n{s}",
        "client-1.dist-info/direct_url.json": '{{"url": "{url}", "vcs_info": {{"commit_id": "{s}"}}}}',
        "old-1.egg-info/PKG-INFO": "Name: old\nVersion: 1\nAuthor: {s}\n",
        "old-1.egg-info/requires.txt": "zoo @ {url}\n# {s}\n",
        "hook.pth": "# {s}\nimport os, sys, hook; os.environ['A'] = '{s}'; sys.path.append('extra')\n",
        "hook.py": "WORD = '{s}'\n",
    }
    for name, template in files.items():
        venv.write(name, plant.fill(template))
    with (venv.prefix / "pyvenv.cfg").open("a") as settings:
        settings.write(plant.fill("command = venv {aside}\nuv_login = {s}\nprompt = {s}\n"))
    (venv.prefix / "pip.conf").write_text(plant.fill("[global]\nproxy = {url}\n"))
    record = {"name": "tool", "version": "1", "build": "0", "files": [], "url": plant["url"]}
    record |= {"channel": plant["url"], "depends": [plant["url"] + "::zoo", "anchor"]}
    (venv.prefix / "conda-meta").mkdir()
    (venv.prefix / "conda-meta/tool-1-0.json").write_text(json.dumps(record))
    (root / "home").mkdir()
    (root / "home/.bashrc").write_text(plant.any_of(PROFILE_LINES) + "\n" + plant.fill(UNQUOTED_PROFILE))
    variables = {
        "PIP_INDEX_URL": "{url}",
        "PIP_EXTRA_INDEX_URL": "{url} https://me:{s} {s}@index.example/simple me:{s}@index.example",
        "UV_INDEX_URL": "https://me:{s}@index.example/simple",
        "UV_DEFAULT_INDEX": "private={url}",
        "CC": "gcc -DWORD={s} {aside}",
        "CXX": "MINE={s} g++ {aside}",
        "NVCC_APPEND_FLAGS": "-ccbin g++ -D{s} {aside}",
        "MINE": "{s}",
    }
    return venv, {"HOME": str(root / "home")} | {name: plant.fill(each) for name, each in variables.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_secret_of_a_machine_is_shared(tmp_path, seed):
    plant = Planter(seed)
    venv, variables = planted_machine(tmp_path, plant)
    saved = save(venv.prefix, tmp_path / "saved.json.gz", **variables)
    clean = save(working_venv(tmp_path / "clean").prefix, tmp_path / "clean.json")
    markdown = output_of("check", venv.prefix, "--markdown", "--verbose", "--live", **variables)
    for output in (
        gzip.decompress(saved.read_bytes()).decode(),
        markdown,
        output_of("check", saved, "--markdown", "--verbose"),
        output_of("diff", clean, venv.prefix, "--verbose", **variables),
        output_of("diff", clean, saved, "--json"),
    ):
        plant.assert_none_in(output)
    for kept in ("zoo.lost", "CUDA_HOME", "/nowhere", "CC=gcc", "index.example", "OSError"):
        assert kept in markdown

    def causes(report: dict) -> list:
        return [(each["code"], each["severity"], each["subject"]) for each in report["findings"]]

    again, live = document_of("check", saved), document_of("check", venv.prefix, **variables)
    assert causes(again) == causes(live) and len(again["unknown"]) == len(live["unknown"])


def rule_samples() -> list[str]:
    samples = []
    for path in sorted(RULES.glob("*.toml")):
        for rule in tomllib.loads(path.read_text())["rule"]:
            samples += [rule["sample"]] if isinstance(rule["sample"], str) else rule["sample"]
    return samples


@pytest.mark.parametrize("seed", SEEDS)
def test_no_secret_of_a_log_is_shared(seed):
    plant = Planter(seed)
    logs = [plant.fill(each) for each in FAILURES]
    for sample in plant.random.sample(rule_samples(), 8):
        logs.append(
            "\n".join(
                plant.fill("[{aside}] ") + line + plant.fill(" ({aside})") for line in sample.split("\n")
            )
        )
    for log in logs:
        plant.assert_none_in(explained(log, "--markdown", "--verbose"))


@pytest.mark.parametrize("aside", ['("{s}")', "({s})", "[{s}]", "'{s}'", "{{{s}}}"])
def test_what_stands_where_a_name_is_expected_is_not_taken_for_one(aside):
    plant = Planter(0)
    log = plant.fill(f"The following packages are not available from current channels: {aside}")
    output = explained(log, "--markdown", "--verbose")
    assert "no-wheel" in output
    plant.assert_none_in(output)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_ordinary_output_shows_the_secret_of_a_url(tmp_path, seed):
    plant = Planter(seed)
    venv = working_venv(tmp_path / "env")
    install(venv, "client", "1", plant.fill('from zoo import lost; get("{url}")\n'))
    login = plant.any_of((URLS[0], URLS[4], URLS[6]))
    for form in ((), ("--json",)):
        plant.assert_none_in(explained(plant.fill(FAILURES[5]), *form))
        for command in (
            ("check", venv.prefix, *form),
            ("check", plant["url"], *form),
            ("plan", "torch", "--gpu", "none", "--offline", "--find-links", login, *form),
            ("run", *form, "--", "false", login),
        ):
            done = run(STACKMEND, *command, PIP_INDEX_URL=plant["url"])
            plant.assert_none_in(done.stdout + done.stderr)


@pytest.mark.parametrize(
    "line",
    [
        "ImportError: libqwzx.so.7: cannot open shared object file: No such file or directory",
        "ModuleNotFoundError: No module named 'qwzx'",
        "/usr/bin/ld: cannot find -lqwzx: No such file or directory",
        "a.cpp:3:10: fatal error: qwzx/core.h: No such file or directory",
        "a.cpp:5: undefined reference to `qwzx::run(int, char)'",
        "ERROR: No matching distribution found for qwzx==1.4",
        "qwzx 1.0 requires vxzq<2.0, but you have vxzq 2.1 which is incompatible.",
        "RuntimeError: CUDA error: no kernel image is available for execution on the device",
        "g++: error: unrecognized command-line option '-std=c++26'",
        "ValueError: the shapes of the two inputs differ in dimension 2",
    ],
)
def test_a_masked_log_keeps_what_a_maintainer_needs(line):
    assert line in explained(line, "--markdown", "--verbose")


def test_an_earlier_releases_snapshot_is_masked_again_before_it_is_shown(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json", PIP_INDEX_URL="https://index.example/qwzxv/simple")
    earlier = tmp_path / "earlier.json"
    earlier.write_text(saved.read_text().replace("example/***/", "example/qwzxv/"))
    assert "qwzxv" in earlier.read_text() and "qwzxv" not in output_of("check", earlier, "--markdown")
    assert document_of("diff", earlier, saved)["differences"] == []


def test_a_module_that_a_hook_may_serve_is_still_excused(tmp_path):
    venv = working_venv(tmp_path / "env")
    install(venv, "client", "1", "import served\n")
    venv.write("hook.pth", "import hook\n")
    venv.write("hook.py", "import sys\nsys.modules['served'] = sys\n")
    assert document_of("check", save(venv.prefix, tmp_path / "saved.json"))["findings"] == []


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz"])
def test_two_snapshots_of_one_machine_are_the_same_bytes(tmp_path, name):
    venv = working_venv(tmp_path / "env")
    for number in range(40):
        install(venv, f"part{number}", "1", "import decimal, email.parser, json, logging, ssl\n")
    (tmp_path / "out").mkdir()
    assert len({save(venv.prefix, tmp_path / "out" / name).read_bytes() for _ in range(6)}) == 1
