"""How the history spells what a name is. src/history/module_rows.cpp reads the same.

A module's rows map "" (the module), "name" and "Class.member" to one of:
    m  m?            a module; with ?, one that may have names besides
    cBASES           a class, with the dotted names of its bases between commas; one that starts with a dot is
                     in the same module. c?: it may have attributes besides. c*: it may have anything besides
    f  f(P)  f~(P)   a function, with its parameters if they are known; with ~, a decorator may take others
    d(P)             the constructor of a dataclass, with that class's own fields
    =NAME  ~NAME     another name for NAME, whose last part is left out if it is the same; with ~, by a stub
    p  v             a property, and any other value
    ?                it may be there
Parameters are as in Python, without `self`, annotations and the values of defaults: a,b=,/,*,c=,**k
"""

Rows = dict[str, str]
Modules = dict[str, Rows]

MAYBE = "?"
CLOSED_MODULE = "m"
OPEN_MODULE = "m?"


def alias(name: str, target: str) -> str:
    scope, _, last = target.rpartition(".")
    return f"={scope}." if scope and last == name else f"={target}"


def target_of(name: str, value: str) -> str:
    return value[1:] + name if value.endswith(".") else value[1:]


def is_alias(value: str) -> bool:
    return value[0] in "=~"
