"""The one place where the suites parse a `--json` report, so that each is held to the published schema."""

import functools
import json
from pathlib import Path

SCHEMA = Path(__file__).parents[1] / "share/schema/report.schema.json"


@functools.cache
def _validator():
    # Not at the top: scripts that only borrow a suite's builders run without it.
    import jsonschema_rs

    return jsonschema_rs.validator_for(json.loads(SCHEMA.read_text()))


def schema_faults(document: object) -> list[str]:
    return [f"{error.instance_path}: {error.message[:300]}" for error in _validator().iter_errors(document)]


def parse_report(text: str | bytes) -> dict:
    document = json.loads(text)
    faults = schema_faults(document)
    assert not faults, "the report does not fit scripts/reference/schema.py:\n" + "\n".join(faults)
    return document
