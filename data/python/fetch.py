"""Stands in for curl: reads its configuration from standard input, and answers as `curl --include` would.

It runs on the user's Python, 2.7 included, and ends with curl's exit statuses.
"""

import sys

# The working folder may shadow the standard library.
sys.path = [folder for folder in sys.path if folder]

import base64  # noqa: E402
import importlib  # noqa: E402
import netrc  # noqa: E402
import os  # noqa: E402
import re  # noqa: E402

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

CONNECTION_FAILED, CUT_SHORT, BAD_CERTIFICATE = 7, 18, 60
web = importlib.import_module("urllib2" if sys.version_info[0] == 2 else "urllib.request")


def read_options():
    # type: () -> dict[str, str]
    data = getattr(sys.stdin, "buffer", sys.stdin).read()
    text = data if isinstance(data, str) else data.decode("utf-8", "replace")
    lines = re.findall(r'(\S+)(?: = "(.*)")?\n', text)
    return {name: re.sub(r"\\(.)", r"\1", value) for name, value in lines}


def credentials_for(options):
    # type: (dict[str, str]) -> str
    if "user" in options:
        return options["user"]
    try:
        entry = netrc.netrc(options.get("netrc-file")).authenticators(re.split("[/:]", options["url"])[3])
    except Exception:
        return ""
    return entry[0] + ":" + (entry[2] or "") if entry else ""


def request_for(options):
    # type: (dict[str, str]) -> Any
    headers = {"User-Agent": options["user-agent"]}
    if "header" in options:
        name, value = options["header"].split(": ", 1)
        headers[name] = value
    if "range" in options:
        headers["Range"] = "bytes=" + options["range"]
    login = credentials_for(options)  # type: Any
    if login:
        token = base64.b64encode(login if isinstance(login, bytes) else login.encode("utf-8"))
        headers["Authorization"] = "Basic " + str(token.decode("ascii"))
    return web.Request(options["url"], headers=headers)


def opener_for(options):
    # type: (dict[str, str]) -> Any
    """One that follows no redirect and raises for no status."""
    opener = web.OpenerDirector()
    proxy = options.get("proxy")
    opener.add_handler(web.ProxyHandler({"http": proxy, "https": proxy} if proxy else None))
    opener.add_handler(web.HTTPHandler())
    if options["url"].startswith("https:"):
        import ssl

        context = ssl.create_default_context(cafile=options.get("cacert"), capath=options.get("capath"))
        if "insecure" in options:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        if "cert" in options:
            context.load_cert_chain(options["cert"])
        opener.add_handler(web.HTTPSHandler(context=context))
    return opener


def write(data):
    # type: (bytes) -> None
    while data:
        data = data[os.write(1, data) :]


def fetch(options):
    # type: (dict[str, str]) -> int
    response = opener_for(options).open(request_for(options))
    fields = [": ".join(field) for field in response.info().items()]
    head = "\r\n".join(["HTTP/1.1 " + str(response.code)] + fields + ["", ""])  # type: Any
    write(head if isinstance(head, bytes) else head.encode("latin-1"))
    size = 0
    read = getattr(response, "read1", response.read)
    for piece in iter(lambda: read(1 << 16), b""):
        write(piece)
        size += len(piece)
    if size < int(response.info().get("Content-Length", 0)):
        sys.stderr.write("the connection closed before the end\n")
        return CUT_SHORT
    return 0


try:
    if sys.platform == "win32":
        importlib.import_module("msvcrt").setmode(1, os.O_BINARY)
    status = fetch(read_options())
except Exception as error:
    sys.stderr.write(str(getattr(error, "reason", error)) + "\n")
    status = BAD_CERTIFICATE if "CERTIFICATE" in str(error) else CONNECTION_FAILED
sys.exit(status)
