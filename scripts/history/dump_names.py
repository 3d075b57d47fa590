"""Runs in a release's own Python, from 2.7 on, and writes the names that its modules really have.

Standard input has JSON: the top-level "packages", and the "modules" to import, each with names to ask it for.
The answer goes to the file that the argument names.
"""

import importlib
import inspect
import json
import sys
import warnings


def row_for(value, module, name, packages):
    # type: (object, str, str, list[str]) -> str
    try:
        if inspect.ismodule(value):
            return "v" if value.__name__ == module + "." + name else "=" + value.__name__
        home, own_name = getattr(value, "__module__", None), getattr(value, "__name__", None)
        if home and own_name and home.split(".")[0] in packages and (home, own_name) != (module, name):
            if vars(sys.modules[home]).get(own_name) is value:
                return "=" + str(home) + "." + str(own_name)
        return "c" if inspect.isclass(value) else "f" if inspect.isroutine(value) else "v"
    except Exception:
        return "v"


def rows_of(module, asked, packages):
    # type: (str, list[str], list[str]) -> dict[str, str]
    loaded = sys.modules[module]
    values, rows = dict(vars(loaded)), {}
    for name in set(asked) - set(values):
        try:
            values[name] = getattr(loaded, name)
        except AttributeError:
            pass
        except Exception:  # it may need a package that is not here
            rows[name] = "?"
    for name, value in values.items():
        rows[name] = row_for(value, module, name, packages)
        if rows[name] == "c" and isinstance(value, type):
            for member in set(dir(value)) - set(dir(object)):
                is_own = member in vars(value)
                rows[name + "." + member] = ("f" if callable(vars(value)[member]) else "p") if is_own else "i"
    return rows


def main():
    # type: () -> None
    request = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    for module in request["modules"]:
        try:
            importlib.import_module(module)
        except BaseException:
            pass
    answer = {}
    for module, loaded in list(sys.modules.items()):
        if loaded is not None and module.split(".")[0] in request["packages"]:
            try:
                answer[module] = rows_of(module, request["modules"].get(module, []), request["packages"])
            except Exception:
                pass
    with open(sys.argv[1], "w") as file:
        json.dump(answer, file)


main()
