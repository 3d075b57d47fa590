"""`fix` with servers that pip copes with: other certificates, hashes, pauses and answers to a range."""

import hashlib
import ssl
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, changes
from moody_index import Handler, MoodyIndex
from reports import parse_report

NEAREST = ["replace lib 1.1"]


def serve(bench: Bench, handler: type[Handler], **moods) -> MoodyIndex:
    index = MoodyIndex(bench.wheels, **moods)
    index.RequestHandlerClass = handler
    return index


def dry_run(bench: Bench, url: str, **variables: str) -> tuple[list[str], str]:
    """The changes, and all that was printed."""
    variables = {"PIP_CONFIG_FILE": "/dev/null"} | variables
    done = bench.run(STACKMEND, "fix", bench.env, "--json", "--dry-run", "--index-url", url, **variables)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return changes(parse_report(done.stdout)["repair"]), done.stdout + done.stderr


@pytest.fixture(scope="module")
def authority(tmp_path_factory) -> Path:
    """A folder, laid out for OpenSSL, with a certificate for 127.0.0.1 that has signed itself."""
    folder = tmp_path_factory.mktemp("authority")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out own.pem -days 2"
    names = "-subj /CN=index -addext subjectAltName=IP:127.0.0.1"
    for arguments in (f"{request} {names}", "rehash ."):
        subprocess.run(["openssl", *arguments.split()], cwd=folder, check=True, capture_output=True)
    return folder


class SecureIndex(MoodyIndex):
    def __init__(self, folder: Path, authority: Path, **moods):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(authority / "own.pem", authority / "key")
        super().__init__(folder, **moods)
        self.host = f"127.0.0.1:{self.server_port}"
        self.origin, self.url = f"https://{self.host}", f"https://{self.host}/simple"

    def get_request(self):
        connection, address = super().get_request()
        return self.context.wrap_socket(connection, server_side=True), address


@pytest.fixture(params=["curl", "python"])
def fetcher(request, drifted: Bench) -> dict[str, str]:
    return {"PATH": str(drifted.root / "tools")} if request.param == "python" else {}


def test_only_a_trusted_hosts_certificate_goes_unchecked(drifted: Bench, authority: Path, fetcher):
    with SecureIndex(drifted.wheels, authority) as index:
        for trusted in ("127.0.0.1", f"other.example {index.host}"):
            assert dry_run(drifted, index.url, PIP_TRUSTED_HOST=trusted, **fetcher)[0] == NEAREST
        for trusted in ("", "localhost", f"127.0.0.1:{index.server_port + 1}"):
            planned, output = dry_run(drifted, index.url, PIP_TRUSTED_HOST=trusted, **fetcher)
            assert not planned and "certificate" in output


def test_trust_does_not_follow_a_redirect(drifted: Bench, authority: Path):
    with (
        SecureIndex(drifted.wheels, authority) as files,
        SecureIndex(drifted.wheels, authority, files_at=files.origin) as index,
    ):
        planned, output = dry_run(drifted, index.url, PIP_TRUSTED_HOST=index.host)
    assert not planned and "certificate" in output and index.requests and not files.requests


def test_the_authorities_may_be_a_file_or_a_folder(drifted: Bench, authority: Path, fetcher):
    with SecureIndex(drifted.wheels, authority) as index:
        for variable in ("PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            for path in (authority, authority / "own.pem"):
                assert dry_run(drifted, index.url, **{variable: str(path)}, **fetcher)[0] == NEAREST


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha224", "sha384", "sha512"])
@pytest.mark.parametrize("is_right", [True, False])
def test_every_hash_that_pip_knows_is_checked(drifted: Bench, algorithm: str, is_right: bool):
    class OtherHash(Handler):
        def send_page(self, project: str) -> None:
            page = ""
            for path in sorted(self.server.folder.glob(f"{project}-*")):
                digest = hashlib.new(algorithm, path.read_bytes() if is_right else b"").hexdigest()
                page += f'<a href="/files/{path.name}#egg=x&amp;{algorithm}={digest}">{path.name}</a>'
            self.reply(200, page.encode())

    with serve(drifted, OtherHash) as index:
        planned, output = dry_run(drifted, index.url)
    assert planned == NEAREST if is_right else not planned and f"the index gives {algorithm}" in output


@pytest.mark.parametrize("status", [403, 404, 500])
@pytest.mark.parametrize("refused", ["bytes=-", "bytes="])
def test_a_refused_range_is_asked_for_in_another_way(drifted: Bench, status: int, refused: str):
    class Refusing(Handler):
        def send_file(self, content: bytes) -> None:
            is_refused = self.headers.get("Range", "").startswith(refused)
            self.reply(status) if is_refused else super().send_file(content)

    with serve(drifted, Refusing) as index:
        assert dry_run(drifted, index.url)[0] == NEAREST


@pytest.mark.parametrize("moods", [{}, {"refuses_suffix_ranges": True}, {"speaks_json": True}], ids=str)
def test_a_range_need_not_give_the_files_size(drifted: Bench, moods: dict):
    class Sizeless(Handler):
        def send_header(self, name: str, value: str) -> None:
            super().send_header(name, value.partition("/")[0] + "/*" if name == "Content-Range" else value)

    with serve(drifted, Sizeless, **moods) as index:
        assert dry_run(drifted, index.url)[0] == NEAREST


def test_a_pause_until_a_date_is_waited_out(drifted: Bench):
    opening: list[int] = []

    class Closed(Handler):
        def do_GET(self) -> None:
            opening.append(int(time.time()) + 2)
            if time.time() >= opening[0]:
                return super().do_GET()
            self.reply(503, Retry_After=formatdate(opening[0], usegmt=True))

    with serve(drifted, Closed) as index:
        assert dry_run(drifted, index.url, PIP_RETRIES="1")[0] == NEAREST


def test_a_pause_of_hours_is_named_and_not_waited_out(drifted: Bench):
    class Closed(Handler):
        def do_GET(self) -> None:
            self.reply(429, Retry_After="7200")

    with serve(drifted, Closed) as index:
        assert "a pause of 7200 s" in dry_run(drifted, index.url)[1]


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_no_message_about_an_index_shows_its_token(drifted: Bench, form: tuple[str, ...]):
    with MoodyIndex(drifted.wheels, answers={"/": [401]}) as index:
        url = index.origin.replace("://", "://me@corp:ab/qwzxv@") + "/vxzwq7Kp2Lm9R/simple"
        done = drifted.run(STACKMEND, "fix", drifted.env, "--dry-run", "--index-url", url, *form)
    output = done.stdout + done.stderr
    assert "401" in output and index.origin in output and "qwzxv" not in output and "vxzwq" not in output
