"""`format_1` is a repair as stackmend 0.1.0 left it, less the Python. It must never be regenerated."""

import shutil
import subprocess
from pathlib import Path

from fixing import STACKMEND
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
