"""A printed remedy must do the same in each shell, whatever its words hold."""

import json
import os
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from pe_writer import Pe
from recipes.install import Conda
from recipes.recipe import Recipe
from windows_stacks import PLAIN_PYTHON
from windows_tree import WindowsPython, install_into, write
from wine import windows_path
from workshop import STACKMEND, Venv, run

ODD_NAMES = ["plain", "two words", "it's $HOME `id` & (more) ~ * ; ! #", "100%OS% ^ a,b=c", "日本語 ‘x’"]
UNIX_SHELLS = ["bash", "zsh", "fish"]
# Wine's cmd reads what is typed in an old code page.
WINDOWS_SHELLS = [("cmd", name) for name in ODD_NAMES[:-1]] + [("pwsh", name) for name in ODD_NAMES]
POWERSHELL = Recipe("powershell", (Conda("powershell"),))
SAVE_ARGUMENTS = "import json, os, sys; json.dump([*sys.argv[1:], os.environ['PATH']], open('shown', 'w'))"
PRINT_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


def remedy_line(*arguments: str | Path, **variables: str) -> str:
    lines = run(STACKMEND, "check", "--verbose", *arguments, **variables).stdout.splitlines()
    return next(after for line, after in pairwise(lines) if line.startswith(("fix:", "help:"))).strip()


def lose_a_module(site: Path) -> None:
    install_into(site, "app", {"app/__init__.py": "", "app/lost.py": ""})
    (site / "app/lost.py").unlink()


@pytest.mark.parametrize("name", [*ODD_NAMES, 'back\\slash "quote"\ttab'])
@pytest.mark.parametrize("shell", UNIX_SHELLS)
def test_a_command_in_a_unix_shell(tmp_path, shell, name):
    venv = Venv(tmp_path / name)
    lose_a_module(venv.site)
    line = remedy_line(venv.prefix, SHELL=f"/usr/bin/{shell}")
    venv.python.unlink()
    venv.python.write_text(f"#!{sys.executable} -I\n{PRINT_ARGUMENTS}\n")
    venv.python.chmod(0o755)
    done = run(shell, "-c", line, PATH=os.defpath, HOME=str(tmp_path), LANG="C.UTF-8")
    assert json.loads(done.stdout) == ["-m", "pip", "install", "--force-reinstall", "--no-deps", "app==1.0"]


@pytest.mark.parametrize("name", ODD_NAMES)
@pytest.mark.parametrize("shell", UNIX_SHELLS)
def test_a_variable_in_a_unix_shell(tmp_path, shell, name):
    venv = Venv(tmp_path / "env")
    (tmp_path / name / "toolkit").mkdir(parents=True)
    line = remedy_line(venv.prefix, SHELL=shell, CUDA_HOME=f"{tmp_path}/{name}/tolkit")
    done = run(
        shell, "-c", f"{line}; printenv CUDA_HOME", PATH=os.defpath, HOME=str(tmp_path), LANG="C.UTF-8"
    )
    assert done.stdout == f"{tmp_path}/{name}/toolkit\n"


@pytest.mark.parametrize(
    ("variables", "start"),
    [
        ({}, r"& '\it''s here\python.exe' -m pip"),
        ({"PROMPT": "$P$G"}, r""""\it's here\python.exe" -m pip"""),
        ({"PROMPT": "$P$G", "STACKMEND_SHELL": "pwsh"}, "& '"),
        ({"SHELL": r"C:\Windows\System32\CMD.EXE"}, '"\\'),
        ({"MSYSTEM": "MINGW64", "SHELL": "/usr/bin/bash"}, r"'/it'\''s here/python.exe' -m pip"),
    ],
)
def test_the_shell_is_chosen_for_a_windows_target(drive, variables, start):
    python = WindowsPython(drive.root / "it's here")
    lose_a_module(python.site)
    printed = run(STACKMEND, "check", "--root", drive.root, "/it's here", **variables).stdout
    assert printed.splitlines()[-1].strip().startswith(start)


def paste(wine, shell: str, lines: list[str], folder: Path) -> list[str]:
    """Runs lines in which `show` stands for a program that saves its arguments and PATH."""
    (folder / "show.py").write_text(SAVE_ARGUMENTS)
    if shell == "cmd":
        PLAIN_PYTHON.build()
        python = windows_path(PLAIN_PYTHON.folders.env / "python.exe")
        wine.run("cmd", input="&".join([*lines, "exit\n"]).replace("show ", f"{python} show.py "), cwd=folder)
    else:
        POWERSHELL.build()
        (folder / "lines.ps1").write_text("\n".join(lines).replace("show ", f"{sys.executable} show.py "))
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        pwsh = POWERSHELL.folders.env / "bin/pwsh"
        run(pwsh, "lines.ps1", cwd=folder, HOME=str(folder), PATH=os.defpath, LANG="C.UTF-8", **quiet)
    return json.loads((folder / "shown").read_text())


@pytest.mark.full
@pytest.mark.parametrize(("shell", "name"), WINDOWS_SHELLS)
def test_a_command_in_a_windows_shell(wine, tmp_path, shell, name):
    python = WindowsPython(tmp_path / name)
    lose_a_module(python.site)
    (python.site / "app-1.0.dist-info/INSTALLER").write_text("uv")
    line = remedy_line(python.prefix, STACKMEND_SHELL=shell)
    shown = paste(wine, shell, [line.replace("uv ", "show ", 1)], tmp_path)
    assert "Z:" + shown[3] == windows_path(python.prefix / "python.exe") and shown[-2] == "app==1.0"


@pytest.mark.full
# Wine's cmd expands ^%OS^%, which is the usual way to keep Windows' cmd from doing so.
@pytest.mark.parametrize(
    ("shell", "name"), [each for each in WINDOWS_SHELLS if each != ("cmd", ODD_NAMES[3])]
)
def test_a_variable_in_a_windows_shell(wine, drive, tmp_path, shell, name):
    write(drive.root / "app/main.exe", Pe(imports={"leaf.dll": ["leaf"]}))
    write(drive.root / "app/bin/leaf.dll", Pe(["leaf"]))
    path = rf"C:\Windows;C:\{name}"
    line = remedy_line("--root", drive.root, "/app/main.exe", STACKMEND_SHELL=shell, PATH=path)
    assert paste(wine, shell, [line, "show it"], tmp_path)[-1] == rf"\app\bin;{path}"
