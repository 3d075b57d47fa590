"""nginx on loopback as a package index over some wheels."""

import hashlib
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class LoopbackIndex:
    url: str
    log: Path

    def bytes_sent(self, file_name: str) -> int:
        rows = (line.split() for line in self.log.read_text().splitlines())
        return sum(int(size) for path, size in rows if path.endswith(file_name))


def _publish(root: Path, files: Iterable[Path]) -> None:
    for file in files:
        project = root / "simple" / re.sub(r"[-_.]+", "-", file.name.split("-")[0]).lower()
        project.mkdir(parents=True, exist_ok=True)
        (project / file.name).symlink_to(file)
        with open(file, "rb") as content, open(project / "index.html", "a") as page:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
            page.write(f'<a href="{file.name}#sha256={digest}">{file.name}</a>\n')


@contextmanager
def loopback_index(root: Path, files: Iterable[Path], login: str = "") -> Iterator[LoopbackIndex]:
    root.mkdir()
    _publish(root, files)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (root / "users").write_text(login.replace(":", ":{PLAIN}", 1))
    temporary = "".join(
        f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    guard = f"auth_basic index; auth_basic_user_file {root}/users;" if login else ""
    (root / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {temporary} types {{ text/html html; }} default_type application/octet-stream;
            log_format sizes '$uri $body_bytes_sent'; access_log access.log sizes;
            server {{ listen 127.0.0.1:{port}; root {root}; {guard} }}
        }}""")
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    server = subprocess.Popen([nginx, "-p", root, "-c", "nginx.conf", "-e", "error.log"])
    try:
        while not (root / "nginx.pid").exists():
            assert server.poll() is None, (root / "error.log").read_text()
            time.sleep(0.01)
        yield LoopbackIndex(f"http://127.0.0.1:{port}/simple", root / "access.log")
    finally:
        server.kill()
        server.wait()
