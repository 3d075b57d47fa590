"""`fix` with indexes that differ, want credentials, fail, or serve what must not be unpacked."""

import random
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, changes, differences, fingerprint, lib_files, write_files
from moody_index import MoodyIndex
from reports import parse_report

NEAREST = ["replace lib 1.1"]


def run_fix(bench: Bench, *arguments: str, **variables: str) -> dict:
    done = bench.run(STACKMEND, "fix", bench.env, "--json", *arguments, **variables)
    assert done.returncode in (0, 1) and "s3cr3t" not in done.stdout + done.stderr, done.stdout + done.stderr
    return parse_report(done.stdout)


def planned(bench: Bench, *arguments: str, **variables: str) -> list[str]:
    return changes(run_fix(bench, "--dry-run", *arguments, **variables)["repair"])


def assert_refused(bench: Bench, index: MoodyIndex, code: str, words: str) -> None:
    before = fingerprint(bench.env)
    url = index.url.replace("://", "://alice:s3cr3t@")
    report = run_fix(bench, "--yes", "--index-url", url, PIP_TIMEOUT="1", PIP_RETRIES="0")
    errors = [each for each in report["findings"] if each["severity"] == "error"]
    assert any(each["code"] == code and words in each["summary"] for each in errors), errors
    assert not differences(bench.env, before) and not (bench.env / ".stackmend").exists()


def children_of(pid: int) -> list[str]:
    return " ".join(each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children")).split()


def with_ballast(bench: Bench) -> None:
    for version in ("1.1", "2.0"):
        ballast = {"lib/ballast.bin": random.Random(0).randbytes(1_500_000)}
        bench.wheel("lib", version, lib_files(version, has_helper=version < "2") | ballast)


@pytest.mark.parametrize("speaks_json", [False, True])
def test_yanked_releases_and_those_for_another_python_are_passed_over(drifted: Bench, speaks_json: bool):
    drifted.wheel("lib", "1.2", lib_files("1.2", has_helper=True))
    moods = {"yanked": ("1.2",), "requires_python": {"1.1": "<3"}, "serves_metadata": True}
    with MoodyIndex(drifted.wheels, speaks_json=speaks_json, **moods) as index:
        assert planned(drifted, "--index-url", index.url) == ["replace lib 1.0"]
    assert index.bytes_sent("lib-1.0-py3-none-any.whl.metadata")


@pytest.mark.parametrize("mood", ["speaks_json", "refuses_suffix_ranges", "ignores_ranges"])
def test_a_wheel_is_read_in_parts_where_the_server_allows_and_never_twice(drifted: Bench, mood: str):
    with_ballast(drifted)
    with MoodyIndex(drifted.wheels, **{mood: True}) as index:
        assert changes(run_fix(drifted, "--yes", "--index-url", index.url)["repair"]) == NEAREST
    rejected, taken = (drifted.wheels / f"lib-{version}-py3-none-any.whl" for version in ("2.0", "1.1"))
    share = index.bytes_sent(rejected.name) / rejected.stat().st_size
    assert share == 1 if mood == "ignores_ranges" else 0 < share < 0.05
    assert index.bytes_sent(taken.name) < 1.05 * taken.stat().st_size and drifted.imports()


@pytest.mark.parametrize(("good", "nearest", "most_requests"), [(range(5, 21), 20, 20), ([22], 22, 60)])
def test_a_long_list_is_bisected_and_what_that_skips_is_not_lost(
    bench: Bench, good, nearest: int, most_requests: int
):
    bench.wheel("app", "1.0", {"app.py": "from lib import helper\n"}, ("lib",))
    for number in range(1, 41):
        bench.wheel("lib", f"1.{number}", {"lib.py": "helper = 1\n" if number in good else ""})
    bench.install("app", "lib")
    with MoodyIndex(bench.wheels) as index:
        assert planned(bench, "--index-url", index.url) == [f"replace lib 1.{nearest}"]
    assert len(index.requests) < most_requests


def test_pips_configuration_counts_and_credentials_stay_with_their_host(drifted: Bench):
    with (
        MoodyIndex(drifted.wheels) as files,
        MoodyIndex(drifted.wheels, login="alice:s3cr3t", files_at=files.origin) as index,
    ):
        url = index.url.replace("://", "://alice:s3cr3t@")
        write_files(drifted.root / "home", {".config/pip/pip.conf": f"[global]\r\nindex-url = {url}\r\n"})
        assert planned(drifted) == NEAREST
        assert planned(drifted, "--index-url", index.url) == NEAREST
        assert files.requests and not any(login for _, login, _ in files.requests)
        advice = drifted.run(STACKMEND, "check", drifted.env, "--index-url", url).stdout
        assert f"--index-url {index.url} lib==1.1" in advice and "s3cr3t" not in advice

        write_files(drifted.root / "home", {".config/pip/pip.conf": f"[global]\nindex-url = {index.url}\n"})
        assert "401" in run_fix(drifted)["repair"]["why"]
        write_files(drifted.root / "home", {".netrc": "machine 127.0.0.1 login alice password s3cr3t\n"})
        assert planned(drifted) == NEAREST


def test_pips_proxy_is_used_by_curl_and_by_python_where_there_is_no_curl(drifted: Bench):
    with MoodyIndex(drifted.wheels) as proxy, MoodyIndex(drifted.wheels) as index:
        for path in (drifted.variables["PATH"], str(drifted.root / "tools")):
            assert planned(drifted, "--index-url", index.url, PIP_PROXY=proxy.origin, PATH=path) == NEAREST
    assert proxy.requests and not index.requests


def test_no_process_list_shows_a_password_while_the_index_is_asked(drifted: Bench):
    with MoodyIndex(drifted.wheels, answers={"/simple/": ["silence"]}) as index:
        command = [STACKMEND, "fix", drifted.env, "--index-url", index.url.replace("://", "://alice:s3cr3t@")]
        with subprocess.Popen(command, env=drifted.variables, stdin=subprocess.DEVNULL) as fix:
            assert index.is_asked.wait(60)
            listed = "".join(
                Path(f"/proc/{pid}/cmdline").read_text() for pid in (fix.pid, *children_of(fix.pid))
            )
            fix.kill()
    assert "curl" in listed and "--index-url" in listed and "s3cr3t" not in listed


def test_offline_asks_no_index(drifted: Bench):
    with MoodyIndex(drifted.wheels) as index:
        assert planned(drifted, "--offline", PIP_INDEX_URL=index.url) == []
    assert not index.requests


def test_a_package_from_a_repository_is_not_replaced_by_its_namesake(drifted: Bench):
    origin = '{"url": "https://git.example/lib", "vcs_info": {"vcs": "git", "commit_id": "0"}}'
    write_files(drifted.site, {"lib-2.1.dist-info/direct_url.json": origin})
    with MoodyIndex(drifted.wheels) as index:
        assert planned(drifted, "--index-url", index.url) == []


def test_a_passing_failure_is_waited_out(drifted: Bench):
    with MoodyIndex(drifted.wheels, answers={"/simple/lib": [429, 200], "lib-1.1": [503, 200]}) as index:
        assert planned(drifted, "--index-url", index.url) == NEAREST


@pytest.mark.parametrize(
    ("part", "answer", "code", "words"),
    [
        ("/simple/", "silence", "network", "timed out"),
        ("/simple/", 404, "no-wheel", "404"),
        ("/simple/", 429, "network", "429"),
        ("/files/", 404, "network", "404"),
        ("/files/", 500, "network", "500"),
    ],
)
def test_a_failing_index_gets_a_clear_error(drifted: Bench, part: str, answer, code: str, words: str):
    with MoodyIndex(drifted.wheels, answers={part: [answer]}) as index:
        assert_refused(drifted, index, code, words)


def test_a_wrong_hash_gets_a_clear_error(drifted: Bench):
    with MoodyIndex(drifted.wheels, hash="0" * 64) as index:
        assert_refused(drifted, index, "network", "wrong hash")


@pytest.mark.parametrize("flaw", ["outside its root", "huge size", "cut short"])
def test_a_wheel_that_must_not_be_unpacked_gets_a_clear_error(drifted: Bench, flaw: str):
    (drifted.wheels / "lib-1.0-py3-none-any.whl").unlink()
    wheel = drifted.wheels / "lib-1.1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("lib/../../escaped.py" if flaw == "outside its root" else "lib/table.bin", "")
    content = bytearray(wheel.read_bytes())
    if flaw == "huge size":
        struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 4_000_000_000)
    wheel.write_bytes(content[:-30] if flaw == "cut short" else content)
    with MoodyIndex(drifted.wheels) as index:
        assert_refused(drifted, index, "corrupt-file", flaw)
    assert not list(drifted.root.rglob("escaped.py"))
