"""A package comes from where uv or pip would take it, and never from an index by a name that is not its own."""

import json
import shutil

import pytest

from fixing import STACKMEND, UV, Bench, changes, differences, fingerprint, lib_files, write_files
from moody_index import MoodyIndex
from projects import PROJECT, chosen, dry_run, move_wheels, paste, remedies, report_of, uv_takes
from test_fix import publish_as_source


def index_entry(url: object, *more: str) -> str:
    return "\n".join(("[[tool.uv.index]]", f'url = "{url}"', *more, ""))


def test_a_package_that_sources_ties_to_an_index_comes_from_there_alone(drifted: Bench):
    login = {"UV_INDEX_OUR_OWN_USERNAME": "alice", "UV_INDEX_OUR_OWN_PASSWORD": "s3cr3t/@"}
    with (
        MoodyIndex(move_wheels(drifted, "private", "1.0", "2.1"), login="alice:s3cr3t/@") as private,
        MoodyIndex(drifted.wheels) as public,
    ):
        settings = index_entry(private.url, 'name = "our-own"', "explicit = true")
        settings += index_entry(public.url, "default = true")
        settings += '[tool.uv.sources]\nlib = {\n  index = "our-own",\n}\n'
        write_files(drifted.root, {"pyproject.toml": PROJECT + settings})
        assert uv_takes(drifted, "lib<2", **login) == "1.0"
        for options in ((), ("--index-url", public.url), ("--find-links", drifted.wheels)):
            assert chosen(drifted, *options, **login) == ["replace lib 1.0"]
        assert "401" in dry_run(drifted)["why"]
        assert "pyproject.toml:14" in dry_run(drifted, *drifted.from_wheels)["why"]
        drifted.declare_bound()
        paste(drifted, remedies(drifted)[0]["commands"][0], **login)
        assert drifted.imports("import lib; assert lib.VERSION == '1.0'")
        assert not any("/lib" in path for path, _, _ in public.requests)


@pytest.mark.parametrize(
    ("more", "first_has", "version"),
    [
        ("", ("1.0", "2.1"), "1.0"),
        ('name = "first"\nexplicit = true', ("1.0", "2.1"), "1.1"),
        ('[tool.uv]\nindex-strategy = "unsafe-best-match"', ("1.0", "2.1"), "1.1"),
        ('[tool.uv]\nindex-strategy = "unsafe-first-match"', ("1.0", "2.1"), "1.0"),
        ('[tool.uv]\nindex-strategy = "unsafe-first-match"', ("2.1",), "1.1"),
    ],
)
def test_indexes_are_asked_in_uvs_order(drifted: Bench, more: str, first_has: tuple, version: str):
    with MoodyIndex(move_wheels(drifted, "first", *first_has)) as first, MoodyIndex(drifted.wheels) as last:
        settings = index_entry(last.url, "default = true") + index_entry(first.url, more)
        write_files(drifted.root, {"pyproject.toml": PROJECT + settings})
        assert uv_takes(drifted, "lib<2") == version
        assert chosen(drifted) == [f"replace lib {version}"]


def test_a_403_ends_the_search_unless_the_index_is_known_to_mean_absent(drifted: Bench):
    with MoodyIndex(drifted.wheels, answers={"/": [403]}) as first, MoodyIndex(drifted.wheels) as last:
        settings = PROJECT + index_entry(last.url, "default = true") + index_entry(first.url)
        write_files(drifted.root, {"pyproject.toml": settings})
        assert "403" in uv_takes(drifted, "lib<2") and "403" in dry_run(drifted)["why"]
        write_files(drifted.root, {"pyproject.toml": settings + "ignore-error-codes = [403]\n"})
        assert uv_takes(drifted, "lib<2") == "1.1" and chosen(drifted) == ["replace lib 1.1"]


def test_a_parents_flat_index_is_found_from_its_own_directory(tmp_path):
    bench = Bench(tmp_path / "deep/project").with_drift()
    write_files(
        tmp_path, {"uv.toml": '[[index]]\nurl = "deep/project/wheels"\nformat = "flat"\ndefault = true\n'}
    )
    repair = dry_run(bench)
    assert changes(repair) == ["replace lib 1.1"]
    paste(bench, repair["commands"][0], UV_OFFLINE="1")
    assert bench.imports()


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("APPDATA", "uv/uv.toml"),
        ("PROGRAMDATA", "uv/uv.toml"),
        ("PROGRAMDATA", "pip/pip.ini"),
        ("USERPROFILE", "pip/pip.ini"),
    ],
)
def test_windows_places_of_configuration_are_read(drifted: Bench, variable: str, file: str):
    for_uv = f'no-index = true\nfind-links = ["{drifted.wheels}"]\n'
    for_pip = f"[global]\nno-index = yes\nfind-links = {drifted.wheels}\n"
    write_files(drifted.root / "place", {file: for_uv if file.endswith("toml") else for_pip})
    spelling = "C:" + str(drifted.root / "place").replace("/", "\\")
    assert chosen(drifted, "--offline", **{variable: spelling}) == ["replace lib 1.1"]


@pytest.mark.parametrize(
    ("setting", "version"),
    [
        ('exclude-newer = "2021-01-01"', "1.0"),
        ('exclude-newer = "2021-06-01T14:00:01+02:00"', "1.1"),
        ('exclude-newer = "1 week"', "1.1"),
        ('exclude-newer = "2021-01-01"\nexclude-newer-package = { lib = false }', "1.1"),
    ],
)
def test_exclude_newer_is_kept_as_uv_keeps_it(drifted: Bench, setting: str, version: str):
    times = {"1.0": "2020-01-01T00:00:00.5Z", "1.1": "2021-06-01T12:00:00Z"}
    with MoodyIndex(drifted.wheels, speaks_json=True, upload_times=times) as index:
        settings = f"[tool.uv]\n{setting}\n" + index_entry(index.url, "default = true")
        write_files(drifted.root, {"pyproject.toml": PROJECT + settings})
        assert uv_takes(drifted, "lib<2") == version and chosen(drifted) == [f"replace lib {version}"]


def test_plan_takes_the_build_of_the_index_that_torch_is_tied_to(bench: Bench):
    gpu = ("--env", bench.env, "--gpu", "A100", "--driver", "570", "--offline")
    (command,) = report_of(bench, "plan", "torch==2.7.1+cu118", *gpu)["commands"]
    settings = index_entry(command[command.index("--index-url") + 1], 'name = "pt"', "explicit = true")
    write_files(bench.root, {"pyproject.toml": settings + '[tool.uv.sources]\ntorch = { index = "pt" }\n'})
    for wish in ("torch", "torchvision"):
        packages = report_of(bench, "plan", wish, *gpu)["packages"]
        assert {"name": "torch", "version": "2.7.1+cu118", "from": "wheel", "cuda": "11.8"} in packages
    refusal = report_of(bench, "plan", "torch==2.7.1+cu128", *gpu)
    assert not refusal["feasible"] and "pyproject.toml:6" in refusal["findings"][0]["summary"]


def test_the_index_of_a_requirements_file_is_used_and_repeated(drifted: Bench):
    with MoodyIndex(drifted.wheels, login="alice:s3cr3t") as index:
        url = index.url.replace("://", "://alice:${TOKEN}@")
        write_files(drifted.root, {"requirements.txt": f"-i {url}\napp\n"})
        repair = dry_run(drifted, TOKEN="s3cr3t")
    assert changes(repair) == ["replace lib 1.1"] and index.url in repair["commands"][0]


def test_a_real_uv_lock_gives_the_hash_and_the_place(drifted: Bench):
    write_files(drifted.root, {"pyproject.toml": PROJECT})
    with MoodyIndex(drifted.wheels) as index:
        drifted.uv(
            "lock", "--directory", drifted.root, "--python", drifted.python, "--default-index", index.url
        )
        write_files(drifted.root, {"pyproject.toml": PROJECT})
        write_files(drifted.site, {"app/__init__.py": "import lib.same\n"})
        (drifted.site / "lib/same.py").unlink()
        assert chosen(drifted, "--import", "app") == ["reinstall lib 2.1"]
        drifted.wheel("lib", "2.1", lib_files("2.1", has_helper=True))
        assert "has other hashes" in dry_run(drifted, "--import", "app")["why"]


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[tool.uv.sources]\nlib = { git = "https://git.example/lib", tag = "v2" }\n'},
        {"pyproject.toml": '[tool.uv.sources]\nlib = { path = "../lib" }\n'},
        {"pyproject.toml": "[tool.uv.sources]\nlib = { workspace = true }\n"},
        {"requirements.txt": "git+https://bob:s3cr3t@git.example/lib#egg=lib\n"},
        {"uv.lock": '[[package]]\nname = "lib"\nsource = { git = "https://git.example/lib?tag=v2#00" }\n'},
        {
            "{site}/lib-2.1.dist-info/direct_url.json": '{"url": "https://files.example/l.zip", "archive_info": {}}'
        },
    ],
)
def test_a_package_with_a_source_of_its_own_is_neither_replaced_nor_suggested_by_name(drifted: Bench, files):
    write_files(drifted.root, {name.format(site=drifted.site): text for name, text in files.items()})
    repair = dry_run(drifted, *drifted.from_wheels)
    assert not changes(repair) and "lib is not taken from an index" in repair["why"]
    assert "lib<" not in json.dumps(remedies(drifted))


def test_a_dependency_by_url_is_suggested_with_its_url(bench: Bench):
    theirs = bench.wheel("clip", "1.0", {"clip.py": "OURS = True\n"}).rename(
        bench.root / "clip-1.0-py3-none-any.whl"
    )
    bench.wheel("clip", "2.0", {"clip.py": ""})
    bench.wheel("app", "1.0", {"app.py": "import clip\n"}, (f"clip @ {theirs.as_uri()}",))
    bench.uv("pip", "install", "--python", bench.python, "--no-deps", *bench.from_wheels, "app")
    assert not chosen(bench, *bench.from_wheels)
    (remedy,) = remedies(bench)
    assert not remedy["automatic"]
    saved, log = bench.root / "saved.json", bench.root / "log"
    log.write_text(bench.run(bench.python, "-B", "-c", "import app").stderr)
    bench.run(STACKMEND, "snapshot", bench.env, "-o", saved)
    for arguments in (("check", saved), ("explain", log, "--env", saved)):
        assert '"clip"]' not in json.dumps(report_of(bench, *arguments)["findings"][0]["remedies"])
    paste(bench, remedy["commands"][0], UV_OFFLINE="1")
    assert bench.imports("import clip; clip.OURS")

    # It now has a direct_url.json, which a reinstall follows.
    bench.uv("pip", "uninstall", "--python", bench.python, "app")
    write_files(bench.site, {"clip.py": ""})
    paste(bench, remedies(bench)[0]["commands"][0], UV_OFFLINE="1")
    assert bench.imports("import clip; clip.OURS")


def test_a_new_release_that_needs_a_url_does_not_bring_its_namesake(drifted: Bench):
    drifted.wheel("extra", "1.0", {"extra.py": ""})
    drifted.wheel("lib", "1.1", lib_files("1.1", has_helper=True), ("extra @ git+https://git.example/extra",))
    (drifted.wheels / "lib-1.0-py3-none-any.whl").unlink()
    assert not chosen(drifted, *drifted.from_wheels)


def with_a_source_to_build(bench: Bench, installer: str = "uv") -> Bench:
    publish_as_source(bench.with_drift(installer))
    bench.wheel("app", "1.1", {"app/__init__.py": "from lib import helper\n"}, ("lib<2",))
    bench.install("app==1.1", installer=installer)
    (bench.wheels / "app-1.0-py3-none-any.whl").unlink()
    return bench


@pytest.mark.parametrize("variables", [{"PIP_ONLY_BINARY": ":all:"}, {"UV_NO_BUILD_PACKAGE": "lib"}])
def test_no_source_is_built_where_only_wheels_are_allowed(bench: Bench, variables: dict):
    repair = dry_run(with_a_source_to_build(bench), *bench.from_wheels, **variables)
    assert not changes(repair) and next(iter(variables)) in repair["why"]


@pytest.mark.parametrize("kept_by", ["order", "constraint"])
def test_a_build_takes_its_requirements_as_uv_would(bench: Bench, kept_by: str):
    with_a_source_to_build(bench)
    (bench.root / "private").mkdir()
    if kept_by == "order":
        shutil.move(bench.wheels / "backend-1.0-py3-none-any.whl", bench.root / "private")
    bench.wheel("backend", "9.0", {"backend.py": "raise SystemExit('the wrong backend ran')\n"})
    with (
        MoodyIndex(bench.root / "private", login="alice:s3cr3t") as private,
        MoodyIndex(bench.wheels) as public,
    ):
        settings = '[tool.uv]\nbuild-constraint-dependencies = ["backend<9"]\n' * (kept_by == "constraint")
        settings += index_entry(public.url, "default = true") + index_entry(private.url, 'name = "own"')
        write_files(bench.root, {"pyproject.toml": settings})
        login = {"UV_INDEX_OWN_USERNAME": "alice", "UV_INDEX_OWN_PASSWORD": "s3cr3t"}
        before = fingerprint(bench.env)
        without_uv = bench.run(STACKMEND, "fix", bench.env, "--yes", PATH="/usr/bin:/bin", **login)
        if not shutil.which(UV.name, path="/usr/bin:/bin"):
            assert "put uv on PATH" in " ".join(without_uv.stdout.split()) and not differences(
                bench.env, before
            )
        report = report_of(bench, "fix", bench.env, "--yes", **login)
    assert bench.imports(), report["repair"]
