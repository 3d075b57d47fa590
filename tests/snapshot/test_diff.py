"""`diff`: two environments, and the nodes of a cluster."""

import json
import os
import socket
import subprocess

import pytest

from snapshot_support import FORMAT_1, break_by_upgrade, document_of, save, working_venv
from workshop import STACKMEND, library, run


def changes(document: dict) -> list[tuple]:
    return [
        (each["name"], each["before"], each["after"], each["explains"]) for each in document["differences"]
    ]


def test_two_copies_of_an_environment_do_not_differ(tmp_path):
    one, other = (working_venv(tmp_path / name).prefix for name in ("one", "other"))
    done = run(STACKMEND, "diff", one, other)
    assert done.returncode == 0 and done.stdout.startswith("no difference")


def test_the_upgrade_that_broke_it_comes_before_the_others(tmp_path):
    venv = working_venv(tmp_path / "env")
    yesterday = save(venv.prefix, tmp_path / "yesterday.json.gz")
    break_by_upgrade(venv)
    document = document_of("diff", yesterday, venv.prefix)
    assert changes(document) == [("zoo", "1.0", "2.0", "api-drift"), ("anchor", "1.0", "1.1", None)]
    assert document["status"] == 1 and [each["code"] for each in document["findings"]] == ["api-drift"]
    assert changes(document_of("diff", venv.prefix, yesterday))[0] == ("zoo", "2.0", "1.0", "api-drift")
    assert (
        "may explain api-drift:\n  package zoo: 1.0 -> 2.0\n"
        in run(STACKMEND, "diff", yesterday, venv.prefix).stdout
    )


@pytest.mark.parametrize("has_faults", [True, False])
def test_a_stored_finding_explains_by_its_parts_and_not_by_its_sentences(tmp_path, has_faults):
    venv = working_venv(tmp_path / "env")
    yesterday = save(venv.prefix, tmp_path / "yesterday.json")
    break_by_upgrade(venv)
    today = save(venv.prefix, tmp_path / "today.json")
    stored = json.loads(today.read_text())
    for finding in stored["check"]["findings"]:
        finding["summary"] = "a sentence that mentions anchor"
        if has_faults:
            finding["evidence"] = finding["remedies"] = []
        else:
            # As 0.1.0 stored it.
            del finding["fault"]
            finding["remedies"][0]["commands"] = [["python", "-m", "pip", "install", "zoo<2.0"]]
    today.write_text(json.dumps(stored))
    found = changes(document_of("diff", yesterday, today))
    assert found == [("zoo", "1.0", "2.0", "api-drift"), ("anchor", "1.0", "1.1", None)]


def test_a_variable_and_the_library_that_it_brings_explain_a_shadowing(tmp_path):
    venv = working_venv(tmp_path / "env")
    good = library(tmp_path / "good/libcore.so", "int core_new(void) { return 0; }")
    library(tmp_path / "old/libcore.so", "int core_old(void) { return 0; }")
    venv.extension(
        "fast", "int core_new(void); int use(void) { return core_new(); }", good, f"-Wl,-rpath,{good.parent}"
    )
    works = save(venv.prefix, tmp_path / "works.json", CC="gcc")
    fails = save(venv.prefix, tmp_path / "fails.json", CC="clang", LD_LIBRARY_PATH=str(tmp_path / "old"))
    found = [(name, explains) for name, _, _, explains in changes(document_of("diff", works, fails))]
    assert found == [
        ("LD_LIBRARY_PATH", "library-shadowed"),
        ("libcore.so", "library-shadowed"),
        ("CC", None),
    ]


def test_the_odd_one_among_a_thousand_nodes_is_named(tmp_path):
    usual = FORMAT_1.read_text()
    paths = [tmp_path / f"node{number}.json" for number in range(1000)]
    for path in paths:
        path.write_text(usual)
    paths[617].write_text(usual.replace('"driver": "450.80"', '"driver": "470.57"'))
    document = document_of("diff", *paths)
    assert document["odd"] == [str(paths[617])] and changes(document) == [
        ("driver", "450.80", "470.57", None)
    ]
    assert f"9 are equal; the odd one is: {paths[617]}" in run(STACKMEND, "diff", *paths[610:620]).stdout


def test_one_target_is_not_enough():
    assert run(STACKMEND, "diff", FORMAT_1).returncode == 2


def test_the_output_takes_the_host_and_the_launchers_rank(tmp_path):
    save(working_venv(tmp_path / "env").prefix, tmp_path / "nodes/{host}-{rank}.json", SLURM_PROCID="12")
    assert os.listdir(tmp_path / "nodes") == [f"{socket.gethostname().split('.')[0]}-12.json"]


def test_nodes_may_write_into_one_folder_at_once(tmp_path):
    command = [STACKMEND, "snapshot", "/bin/true", "-o", tmp_path / "{rank}.json"]
    nodes = [subprocess.Popen(command, env={"RANK": str(rank), "CC": f"cc{rank}"}) for rank in range(8)]
    assert [node.wait() for node in nodes] == [0] * 8 and len(os.listdir(tmp_path)) == 8
    assert all(f'"cc{rank}"' in (tmp_path / f"{rank}.json").read_text() for rank in range(8))


@pytest.mark.parametrize("odd_rank", [0, 3])
@pytest.mark.full
def test_under_mpirun_each_rank_saves_its_own_and_diff_names_the_odd_one(tmp_path, odd_rank):
    prefix = working_venv(tmp_path / "env").prefix
    script = f'[ $OMPI_COMM_WORLD_RANK != {odd_rank} ] || export CUDA_HOME=/gone; exec "$@"'
    launcher = "/usr/bin/mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca plm isolated -n 4"
    command = (STACKMEND, "snapshot", prefix, "-o", tmp_path / "nodes/{rank}.json.gz")
    done = run(
        *launcher.split(), "sh", "-c", script, "sh", *command, PATH="/usr/bin:/bin", HOME=str(tmp_path)
    )
    assert done.returncode == 0, done.stderr
    document = document_of("diff", *sorted((tmp_path / "nodes").iterdir()))
    assert document["odd"] == [str(tmp_path / f"nodes/{odd_rank}.json.gz")]
    assert changes(document) == [("CUDA_HOME", None, "/gone", "env-path-invalid")]
