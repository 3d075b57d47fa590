"""`format_1` is a repair as stackmend 0.1.0 left it, less the Python. It must never be regenerated."""

import shutil
import subprocess
import zlib
from pathlib import Path

from fixing import STACKMEND, write_files
from reports import parse_report


def test_opens_a_journal_of_format_1(tmp_path: Path):
    env = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "env")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", env], check=True)
    done = subprocess.run([STACKMEND, "undo", env, "--yes", "--json"], capture_output=True, text=True)
    report = parse_report(done.stdout)
    assert report["undone"] and report["later_changes"] == []
    assert report["repair"]["packages"] == [{"name": "lib", "from": "2.0", "to": "1.0", "tool": "uv"}]
    site = env / "lib/python3.11/site-packages"
    files = {str(each.relative_to(site)): each.read_text() for each in site.glob("lib/**/*.*")}
    assert files == {"lib/__init__.py": "other = 2\n", "lib/new/table.txt": "only in 2.0\n"}
    assert [each.name for each in site.glob("lib-*")] == ["lib-2.0.dist-info"]


def test_what_format_1_took_for_the_repairs_own_is_left_alone(tmp_path: Path):
    """Its list has every path that changed while the repair ran."""
    env = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "env")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", env], check=True)
    theirs = ("results.db", "lib/python3.11/site-packages/extra.py", "lib/python3.11/site-packages/lib/notes")
    write_files(env, dict.fromkeys(theirs, "mine"))
    changes = env / ".stackmend/repairs/1/changes"
    row = "{}\t0\t-\t0\t0\t0\t0\t0\t0\t\tf\t644\t0\t0\t4\t1\t1\t\t" + f"{zlib.crc32(b'mine')}\n"
    changes.write_text("".join(map(row.format, theirs)) + changes.read_text())
    assert subprocess.run([STACKMEND, "undo", env, "--yes"]).returncode == 0
    assert [(env / path).read_text() for path in theirs] == ["mine"] * 3
    assert (env / "lib/python3.11/site-packages/lib/new/table.txt").exists()


def test_a_killed_repair_of_format_1_is_taken_back_and_later_work_stays(tmp_path: Path):
    """Its list has the environment as it was, and says nothing of what the repair did."""
    env = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "env")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", env], check=True)
    entry, site = env / ".stackmend/repairs/1", env / "lib/python3.11/site-packages"
    rows = [line.split("\t") for line in (entry / "changes").read_text().splitlines()[:-1]]
    absent = ["-", *"000000", "", "0"]
    rows = [row[:10] + absent for row in rows if row[2] != "-"]
    rows += [
        [str(each.relative_to(env)), "0", "d", "755", *"00000", "", *absent]
        for each in (env / "lib", site.parent, site, site / "lib")
    ]
    for name in ("changes", "state.applied"):
        (entry / name).unlink()
    write_files(
        entry, {"files": "".join("\t".join(row) + "\n" for row in rows) + "end\n", "state.applying": ""}
    )
    write_files(site, {"later/__init__.py": "mine"})
    assert subprocess.run([STACKMEND, "undo", env, "--yes"]).returncode == 0
    assert sorted(each.name for each in site.iterdir()) == ["later", "lib", "lib-2.0.dist-info"]
    assert (site / "lib/__init__.py").read_text() == "other = 2\n" and not (site / "lib/old.txt").exists()
