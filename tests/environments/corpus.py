"""Builds and lists the real test environments, and shows how to run a command in one by hand."""

import argparse
import os
import shlex
import sys
import time

from cases import ALL_CASES
from cases.case import Broken, Case, Faulty
from recipes.tools import BuildError

CASES_BY_NAME = {case.name: case for case in ALL_CASES}


def build(cases: list[Case]) -> int:
    failed = []
    for case in cases:
        start = time.monotonic()
        try:
            case.recipe.build()
        except (BuildError, OSError) as error:
            failed.append(case.name)
            print(f"{case.name}: {error}", file=sys.stderr)
        else:
            print(f"{case.name:40}{time.monotonic() - start:6.1f} s", flush=True)
    if failed:
        print("could not build:", *failed, file=sys.stderr)
    return 1 if failed else 0


def expectation(case: Case) -> str:
    if isinstance(case, Broken):
        return " or ".join(case.cause.codes)
    if isinstance(case, Faulty):
        return "anywhere: " + ", ".join(" or ".join(expected.codes) for expected in case.anywhere)
    return "healthy"


def list_cases() -> int:
    for case in ALL_CASES:
        size = "large" if case.large else "small"
        state = "built" if case.recipe.is_built() else "-"
        print(f"{case.name:40}{size:7}{state:7}{expectation(case)}")
    return 0


def print_shell_line(case: Case) -> int:
    case.recipe.build()
    variables = [f"{name}={value}" for name, value in case.process_variables().items()]
    print(f"cd {shlex.quote(str(case.working_directory()))} && env -i {shlex.join(variables)}")
    print(case.target)
    return 0


def named_case(name: str) -> Case:
    if name not in CASES_BY_NAME:
        raise argparse.ArgumentTypeError(f"no case is called {name}; `list` shows them")
    return CASES_BY_NAME[name]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "build", help="build the named cases; by default the small ones, or all if STACKMEND_TEST_FULL=1"
    ).add_argument("cases", nargs="*", type=named_case, metavar="NAME")
    commands.add_parser("list", help="show each case's size, state and expected code")
    commands.add_parser(
        "shell-line", help="print a prefix that runs a command as the case's user, then the target's path"
    ).add_argument("case", type=named_case, metavar="NAME")
    arguments = parser.parse_args()

    if arguments.command == "list":
        return list_cases()
    if arguments.command == "shell-line":
        return print_shell_line(arguments.case)
    full = os.environ.get("STACKMEND_TEST_FULL") == "1"
    return build(arguments.cases or [case for case in ALL_CASES if full or not case.large])


if __name__ == "__main__":
    sys.exit(main())
