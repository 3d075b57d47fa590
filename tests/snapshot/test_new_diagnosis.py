"""What `check` and `explain` work out from a snapshot's answers, and what they leave unknown."""

import json
import shutil
from pathlib import Path

import pytest

from programs import STACKMEND
from snapshot_support import (
    FORMAT_1,
    WITH_ANSWERS,
    break_by_upgrade,
    document_of,
    install,
    live_document_of,
    save,
    working_venv,
)
from workshop import library, run


def codes_in(document: dict) -> list[str]:
    return [each["code"] for each in document["findings"] if each["severity"] == "error"]


def change_answers(saved: Path, change) -> Path:
    document = json.loads(saved.read_text())
    change(document)
    saved.write_text(json.dumps(document, sort_keys=True))
    return saved


@pytest.mark.parametrize("module", ["anchor", "trainer", "absent"])
def test_an_import_is_chosen_later(broken, tmp_path, module):
    live = live_document_of("check", broken.prefix, "--import", module)
    saved = save(broken.prefix, tmp_path / "saved.json.gz")
    shutil.rmtree(broken.prefix)
    assert live["status"] == (module != "anchor")
    assert document_of("check", saved, "--import", module) | {"targets": live["targets"]} == live


def test_a_clash_in_one_order_of_imports_is_found_later(tmp_path):
    venv = working_venv(tmp_path / "env")
    sources = {"old": "int old(void) { return 1; }"}
    sources["new"] = sources["old"] + "int new(void) { return 2; }"
    for name in sources:
        core = library(venv.site / name / "libcore.so.1", sources[name])
        use = f"int {name}(void); int use(void) {{ return {name}(); }}"
        venv.extension(f"{name}/_native", use, core, "-Wl,-rpath,$ORIGIN")
        venv.write(f"{name}/__init__.py", "from . import _native\n")
    saved = save(venv.prefix, tmp_path / "saved.json")
    assert codes_in(document_of("check", saved)) == []
    assert codes_in(document_of("check", saved, "--import", "old,new")) == ["library-shadowed"]


def test_the_findings_come_from_the_answers_and_not_from_the_stored_report(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json")
    change_answers(saved, lambda it: it["check"].update(findings=[]))
    assert codes_in(document_of("check", saved)) == ["api-drift"]


def test_the_default_target_is_found_again(broken, tmp_path):
    saved = tmp_path / "saved.json"
    assert run(STACKMEND, "snapshot", "-o", saved, VIRTUAL_ENV=str(broken.prefix)).returncode == 0
    again = document_of("check", saved)
    assert codes_in(again) == ["api-drift"] and "from VIRTUAL_ENV" in again["targets"][0]


def test_what_was_never_recorded_is_neither_an_error_nor_fine(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json", "--import", "anchor")
    assert run(STACKMEND, "check", saved).stdout.splitlines()[-1] == "no error found"
    again = document_of("check", saved, "--import", "trainer")
    assert again["findings"] == [] and "trainer.py" in again["unknown"][0]["what"]
    assert "undecided" in run(STACKMEND, "check", saved, "--import", "trainer").stdout.splitlines()[-1]


def test_a_folder_whose_name_is_withheld_is_not_called_absent(broken, tmp_path):
    (tmp_path / "work/tax_returns").mkdir(parents=True)
    (tmp_path / "work/letter to Sam.txt").touch()
    saved = tmp_path / "saved.json"
    assert run(STACKMEND, "snapshot", broken.prefix, "-o", saved, cwd=tmp_path / "work").returncode == 0
    assert "tax_returns" not in saved.read_text() and "Sam." not in saved.read_text()
    again = document_of("check", saved, "--import", "tax_returns")
    assert again["findings"] == [] and "tax_returns" in again["unknown"][0]["what"]


def test_an_error_that_does_not_come_out_again_is_unknown(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json")
    change_answers(saved, lambda it: it["answers"].pop(str(broken.site / "trainer.py")))
    again = document_of("check", saved)
    assert again["findings"] == [] and "trainer 3.0 imports zoo.model" in again["unknown"][0]["what"]


def test_private_code_and_unused_symbols_stay_on_the_machine(broken, tmp_path):
    source = (
        '"""A trade secret."""\nimport zoo\nRATE = 0.31337\ndef price(margin):\n    return margin * RATE\n'
    )
    install(broken, "pricing", "1", source)
    code = 'int needed(void) { return 1; } const char* unrelated(void) { return "recipe"; }'
    core = library(broken.site / "libcore.so", code)
    broken.extension(
        "fast", "int needed(void); int use(void) { return needed(); }", core, "-Wl,-rpath,$ORIGIN"
    )
    (broken.site / "hook.pth").write_text("import os; os.environ['DB'] = 'swordfish'\n")
    text = save(broken.prefix, tmp_path / "saved.json").read_text()
    assert "export\\tneeded" in text and "plan of pricing" in text
    assert [
        word for word in ("trade", "31337", "margin", "unrelated", "recipe", "swordfish") if word in text
    ] == []


def test_a_masked_name_does_not_change_the_diagnosis(tmp_path):
    home = tmp_path / "Zoë Müller"
    venv = break_by_upgrade(working_venv(home / "env"))
    core = library(home / "libs/libcore.so", "int core(void) { return 1; }")
    venv.extension(
        "fast", "int core(void); int use(void) { return core(); }", core, f"-Wl,-rpath,{core.parent}"
    )
    (home / ".bashrc").write_text('TOOLS=~/tools\nDIARY=~/diary\nexport CUDA_HOME="$TOOLS/cuda"\n')
    live = live_document_of("check", venv.prefix, HOME=str(home))
    saved = save(venv.prefix, tmp_path / "saved.json", HOME=str(home))
    text = json.dumps(json.loads(saved.read_text()), ensure_ascii=False)
    assert [word for word in ("Zoë", "üller", "diary") if word in text] == []
    masked = json.loads(json.dumps(live, ensure_ascii=False).replace(home.name, "USER"))
    assert [each["code"] for each in live["findings"]] == ["api-drift", "env-path-invalid"]
    assert document_of("check", saved) | {"targets": masked["targets"]} == masked


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--live", "needs the machine itself"), ("--python=3.9", "give it to `stackmend snapshot`")],
)
def test_an_option_that_needs_the_files_is_refused(option, cause):
    done = run(STACKMEND, "check", WITH_ANSWERS["linux"], option)
    assert done.returncode == 2 and cause in done.stderr


def test_explain_settles_a_log_from_it(broken, tmp_path):
    log = tmp_path / "log"
    log.write_text(run(broken.prefix / "bin/python", "-c", "import trainer").stderr)
    live = live_document_of("explain", log, "--env", broken.prefix)
    again = document_of("explain", log, "--env", save(broken.prefix, tmp_path / "saved.json.gz"))
    assert again["findings"] == live["findings"] != document_of("explain", log)["findings"]


@pytest.mark.parametrize("system", WITH_ANSWERS)
def test_a_stored_snapshot_of_format_1_is_still_diagnosed(system):
    stored = json.loads(WITH_ANSWERS[system].read_text())["check"]
    again = document_of("check", WITH_ANSWERS[system])
    assert codes_in(again) == codes_in(stored) != []
    # Whether a module has a table of old names was not recorded then. No finding rests on it.
    gaps = [each["what"] for each in again["unknown"] if "snapshot" in str(each) or "recorded" in str(each)]
    zoo = "more evidence about /opt/env/lib/python3.11/site-packages/zoo/__init__.py"
    assert gaps == ([zoo] if system == "linux" else [])


def test_a_stored_snapshot_answers_for_another_gpu():
    def codes_with(gpu: str) -> list[str]:
        return codes_in(
            document_of(
                "check", WITH_ANSWERS["linux"], "--import", "kernels", "--gpu", gpu, "--driver", "570"
            )
        )

    assert (codes_with("8.6"), codes_with("6.1")) == ([], ["gpu-arch-unsupported"])


def test_one_without_answers_refuses_a_what_if():
    for option in (("--import", "cupy"), ("--gpu", "8.6")):
        done = run(STACKMEND, "check", FORMAT_1, *option)
        assert done.returncode == 2 and f"{option[0]} needs a new diagnosis" in done.stderr


def test_a_withheld_name_with_the_digest_of_a_module_leaves_no_gap(tmp_path):
    venv = working_venv(tmp_path / "env")
    install(venv, "server", "1.0")
    (tmp_path / "project/.github").mkdir(parents=True)
    saved = save(venv.prefix, tmp_path / "saved.json", cwd=tmp_path / "project")
    assert ".github" not in saved.read_text()
    assert document_of("check", saved, "--import", "server")["status"] == 0
