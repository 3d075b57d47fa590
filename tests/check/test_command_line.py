import re
import subprocess
from pathlib import Path

from reports import parse_report
from workshop import STACKMEND, Venv, check, run


def test_bare_stackmend_checks_the_active_environment_and_names_it(venv: Venv):
    done = run(STACKMEND, VIRTUAL_ENV=str(venv.prefix))
    assert done.returncode == 0
    assert re.match(rf"{venv.prefix} \(venv, Python 3\.\d+.*, from VIRTUAL_ENV\)", done.stdout)
    assert "examined:" in done.stdout
    assert "unknown:" in done.stdout


def test_the_json_has_the_contracts_keys(venv: Venv):
    venv.write("app.py", "import absent\n")
    done = run(STACKMEND, "--json", "check", venv.python)
    document = parse_report(done.stdout)
    assert (done.returncode, document["schema"], document["command"]) == (1, 1, "check")
    (finding,) = document["findings"]
    assert finding.keys() >= {"code", "severity", "confidence", "subject", "summary", "evidence", "remedies"}
    assert finding["evidence"][0].items() >= {"path": str(venv.site / "app.py"), "line": 1}.items()
    (remedy,) = finding["remedies"]
    assert remedy["commands"] == [[str(venv.python), "-m", "pip", "install", "absent"]]
    assert remedy["automatic"] is False


def test_no_code_runs_and_nothing_is_written(venv: Venv, tmp_path: Path):
    trap = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    for name in ("trap.pth", "sitecustomize.py", "app/__init__.py"):
        venv.write(name, trap)
    (tmp_path / ".bashrc").write_text(f"export PATH=$(mkdir {tmp_path / 'ran'})\n")
    trace = tmp_path / "trace"
    command = ["strace", "-f", "-o", trace, "-e", "trace=%file,%process", STACKMEND, "check", venv.prefix]
    subprocess.run(command, env={"HOME": str(tmp_path), "PATH": "/usr/bin"}, check=True, capture_output=True)
    calls = trace.read_text()
    assert "trap.pth" in calls
    assert not (tmp_path / "ran").exists()
    assert not re.findall(r"O_WRONLY|O_RDWR|O_CREAT|\b(?:mkdir|rename|unlink)\w*\(", calls)
    assert str(venv.prefix / "bin") not in "".join(re.findall(r'execve\("[^"]*', calls))


def test_no_color_outranks_force_color(venv: Venv):
    assert "\x1b[" in run(STACKMEND, venv.prefix, FORCE_COLOR="1").stdout
    assert "\x1b[" not in run(STACKMEND, venv.prefix, FORCE_COLOR="1", NO_COLOR="1").stdout


def test_a_profile_gives_the_same_result_however_it_was_saved(venv: Venv, tmp_path: Path):
    home = tmp_path / "home/me"
    (home / "cuda/lib").mkdir(parents=True)
    text = f"# 設定\nexport LD_LIBRARY_PATH={home}/cud/lib\n"
    results = []
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp932", "\n")):
        (home / ".bashrc").write_text(text, encoding=encoding, newline=newline)
        results.append(check(venv.prefix, HOME=str(home)).findings)
    assert f"probably meant {home}/cuda/lib" in results[0][0]["summary"]
    assert all(each == results[0] for each in results)


def test_neither_a_packages_compiler_nor_a_program_in_the_working_folder_is_run(venv: Venv, tmp_path):
    toolkit = venv.site / "nvidia/cu13"
    venv.write("nvidia/cu13/version.txt", "CUDA Version 13.0.0")
    for name in ("nvcc", "gcc", "nvidia-smi"):
        venv.write(f"nvidia/cu13/bin/{name}", f"#!/bin/sh\n: >{tmp_path}/ran-{name}\n").chmod(0o755)
    check(venv.prefix, cwd=toolkit / "bin", CUDA_HOME=str(toolkit))
    assert not list(tmp_path.glob("ran-*"))


def test_wrong_usage_gets_exit_2_and_the_near_spelling():
    for arguments, hint in (
        (("check", "--improt", "x"), "did you mean --import"),
        (("plan", "--import", "x"), "not an option of `plan`, but of `check`"),
        (("run", "make", "-j4"), "come after `--`"),
        (("fix", "--trust=no"), "--trust takes no value"),
        (("check", "--root"), "--root needs a value"),
        (("snapshot", "-o", "--verbose"), "-o needs a value"),
        (("chekc",), "did you mean `stackmend check`"),
        (("codes", "api-drfit"), "did you mean api-drift"),
        (("check", "--import", "a b"), "module's name"),
        (("check", "--import", "a.3d"), "module's name"),
        (("check", "--root", "/no/such/folder"), "not a directory"),
    ):
        done = run(STACKMEND, *arguments)
        assert done.returncode == 2
        assert hint in done.stderr


def test_help_version_and_codes():
    assert "Examples:" in run(STACKMEND, "--help").stdout
    assert re.fullmatch(r"stackmend \d+\.\d+\.\d+\n", run(STACKMEND, "--version").stdout)
    assert "repair:" in run(STACKMEND, "codes", "numpy-abi").stdout
