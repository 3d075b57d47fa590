"""The labelled logs, as they are and as people save them."""

import gzip
import html
import json
import textwrap
from collections.abc import Callable

import pytest

from explaining import SHARED_LOGS, LabelledLog, explain, own_logs, shared_logs

SHARED = shared_logs()
needs_shared = pytest.mark.skipif(not SHARED, reason=f"the shared logs are not at {SHARED_LOGS}")


def each_line(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def broken_at(width: int) -> Callable[[str], str]:
    return each_line(lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


def coloured(line: str) -> str:
    return " ".join(f"\x1b[1;3{len(word) % 7}m{word}\x1b[0m" for word in line.split(" "))


def notebook(text: str) -> str:
    output = {"output_type": "stream", "text": text.splitlines(keepends=True)}
    return json.dumps({"cells": [{"outputs": [output]}]}, indent=1, ensure_ascii=False)


def in_a_long_build(text: str) -> str:
    filler = "".join(f"[{step}/90000] Building CXX object ops/part_{step}.cc.o\n" for step in range(45000))
    return filler + text + "\n" + filler


SAVED_FORMS: dict[str, Callable[[str], str | bytes]] = {
    "utf-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "returns only": lambda text: text.replace("\n", "\r"),
    "doubled line ends": lambda text: text.replace("\n", "\r\r\n\n"),
    "GBK": lambda text: text.encode("gbk", "replace") if "错" in text or "找" in text else text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "colours": each_line(coloured),
    "colours without their escape": lambda text: each_line(coloured)(text).replace("\x1b", ""),
    "progress bars": each_line(lambda line: line and " 10%|#   | 1/10\r 90%|### | 9/10\r\x1b[K" + line),
    "CI timestamps": each_line(lambda line: "2025-03-01T10:20:30.1234567Z " + line),
    "Docker": each_line(lambda line: "#7 12.34 " + line),
    "Compose and rank": each_line(lambda line: "trainer-1  | [rank3]: " + line),
    "quoted twice": each_line(lambda line: "> > " + line),
    "Markdown fence": lambda text: f"It fails:\n\n```console\n{text}\n```\nAny idea?\n",
    "HTML entities": html.escape,
    "notebook file": notebook,
    "terminal of 80 columns": broken_at(80),
    "terminal of 117 columns": broken_at(117),
    "wrapped between words": each_line(
        lambda line: textwrap.fill(line, 100, break_long_words=False, break_on_hyphens=False)
    ),
    "middle of a long log": in_a_long_build,
}


@needs_shared
@pytest.mark.parametrize("log", SHARED + shared_logs("logs-2/*") or [None], ids=lambda log: log and log.name)
def test_shared_log(log: LabelledLog):
    answer = explain(log.text)
    assert log.is_right(answer), answer
    assert answer.status == (1 if answer.errors else 0)


@pytest.mark.parametrize("log", own_logs(), ids=lambda log: log.name)
def test_own_log(log: LabelledLog):
    answer = explain(log.text)
    assert not answer.errors if log.missed else log.is_right(answer), answer


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_form_gives_the_same_cause(form: str):
    logs = SHARED + own_logs()
    if form == "middle of a long log":
        logs = logs[::8]
    # Nothing tells a single broken line from a long one, so a name may be cut where the width is unusual.
    compared = 1 if form in ("terminal of 117 columns", "wrapped between words") else 2
    verdicts = {
        log.name: (explain(log.text).verdict, explain(SAVED_FORMS[form](log.text)).verdict) for log in logs
    }
    changed = {name: both for name, both in verdicts.items() if both[0][:compared] != both[1][:compared]}
    assert not changed


def test_the_decisive_line_is_quoted_with_its_number():
    filler = "copying a.py -> build/a.py\n" * 150_000
    cause = "ImportError: libfoo.so.1: cannot open shared object file"
    evidence = explain(filler + cause + "\n" + filler).errors[0]["evidence"][0]
    assert (evidence["line"], evidence["excerpt"]) == (150_001, cause)
