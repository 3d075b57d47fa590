"""Gives each test the built cases of the kind that its argument names."""

import pytest

from cases import ALL_CASES
from cases.case import Broken, Case, Faulty, Healthy
from recipes.skipping import build_or_skip

CASES_BY_FIXTURE = {
    "healthy": [case for case in ALL_CASES if isinstance(case, Healthy)],
    "faulty": [case for case in ALL_CASES if isinstance(case, Faulty)],
    "broken": [case for case in ALL_CASES if isinstance(case, Broken)],
    "with_unranked_findings": [case for case in ALL_CASES if isinstance(case, Faulty) and case.anywhere],
}


def _built(case: Case) -> Case:
    build_or_skip(case.recipe)
    return case


def _each_of(fixture: str):
    params = [
        pytest.param(case, id=case.name, marks=[pytest.mark.full] if case.large else [])
        for case in CASES_BY_FIXTURE[fixture]
    ]
    return pytest.fixture(params=params)


@_each_of("healthy")
def healthy(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("faulty")
def faulty(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("broken")
def broken(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("with_unranked_findings")
def with_unranked_findings(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)
