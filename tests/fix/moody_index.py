"""A package index on loopback that can be told to misbehave."""

import base64
import hashlib
import html
import json
import threading
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit


@dataclass
class Moods:
    speaks_json: bool = False
    serves_metadata: bool = False
    ignores_ranges: bool = False
    refuses_suffix_ranges: bool = False
    login: str = ""
    hash: str = ""
    """In place of each file's true one."""
    files_at: str = ""
    """Another server, to which requests for files are redirected."""
    answers: dict[str, list] = field(default_factory=dict)
    """For paths with this part: statuses or "silence", one for each request. The last one repeats; 200 is no mood."""
    yanked: tuple[str, ...] = ()
    requires_python: dict[str, str] = field(default_factory=dict)
    upload_times: dict[str, str] = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    server: "MoodyIndex"

    def log_message(self, *_) -> None:
        pass

    def reply(self, status: int, body: bytes = b"", **fields: str) -> None:
        self.server.requests.append((self.path, self.headers.get("Authorization"), len(body)))
        self.send_response(status)
        for name, value in {"Content_Length": str(len(body)), **fields}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_HEAD(self) -> None:
        self.reply(405)

    def do_GET(self) -> None:
        moods, path = self.server.moods, urlsplit(self.path).path
        token = base64.b64encode(moods.login.encode()).decode()
        answers = next((each for part, each in moods.answers.items() if part in path), [200])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "silence":
            self.server.is_asked.set()
            self.server.closing.wait()
        elif answer != 200:
            self.reply(answer, Retry_After="0")
        elif moods.login and self.headers.get("Authorization") != f"Basic {token}":
            self.reply(401)
        elif path.startswith("/simple/"):
            self.send_page(path.split("/")[2])
        elif moods.files_at:
            self.reply(302, Location=moods.files_at + path)
        elif path.endswith(".metadata"):
            self.reply(200, metadata_of(self.server.folder / Path(path).stem))
        else:
            self.send_file((self.server.folder / Path(path).name).read_bytes())

    def send_page(self, project: str) -> None:
        files = [self.describe(path) for path in sorted(self.server.folder.glob(f"{project}-[0-9]*"))]
        if not files:
            self.reply(404)
        elif self.server.moods.speaks_json and "json" in self.headers["Accept"]:
            page = json.dumps({"meta": {"api-version": "1.1"}, "files": files})
            self.reply(200, page.encode(), Content_Type="application/vnd.pypi.simple.v1+json")
        else:
            self.reply(200, "".join(map(link_to, files)).encode(), Content_Type="text/html")

    def describe(self, path: Path) -> dict:
        moods, version = self.server.moods, path.name.split("-")[1]
        has_metadata = moods.serves_metadata and path.suffix == ".whl"
        return {
            "filename": path.name,
            "url": f"../../files/{path.name}",
            "hashes": {"sha256": moods.hash or hashlib.sha256(path.read_bytes()).hexdigest()},
            "size": path.stat().st_size,
            "yanked": version in moods.yanked,
            "requires-python": moods.requires_python.get(version, ""),
            "upload-time": moods.upload_times.get(version, "2000-01-01T00:00:00Z"),
            "core-metadata": has_metadata and {"sha256": hashlib.sha256(metadata_of(path)).hexdigest()},
        }

    def send_file(self, content: bytes) -> None:
        first, _, last = self.headers.get("Range", "bytes=-")[6:].partition("-")
        if self.server.moods.ignores_ranges or not first + last:
            self.reply(200, content)
        elif not first and self.server.moods.refuses_suffix_ranges:
            self.reply(501)
        else:
            start = int(first) if first else max(len(content) - int(last), 0)
            part = content[start : int(last) + 1 if first else None]
            self.reply(206, part, Content_Range=f"bytes {start}-{start + len(part) - 1}/{len(content)}")


def metadata_of(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(next(name for name in archive.namelist() if name.endswith("/METADATA")))


def link_to(file: dict) -> str:
    more = " data-yanked" * file["yanked"] + f' data-requires-python="{html.escape(file["requires-python"])}"'
    if file["core-metadata"]:
        more += f' data-core-metadata="sha256={file["core-metadata"]["sha256"]}"'
    return f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}"{more}>{file["filename"]}</a>\n'


class MoodyIndex(ThreadingHTTPServer):
    """It also answers as a proxy would, for any host."""

    request_queue_size = 64

    def __init__(self, folder: Path, **moods):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.moods = folder, Moods(**moods)
        self.requests: list[tuple[str, str | None, int]] = []
        self.is_asked, self.closing = threading.Event(), threading.Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/simple"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def bytes_sent(self, ending: str) -> int:
        return sum(size for path, _, size in self.requests if path.endswith(ending))

    def handle_error(self, *_) -> None:
        """A client may hang up once it has enough."""

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()
