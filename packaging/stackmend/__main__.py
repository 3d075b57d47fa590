"""Starts the installed executable, with this Python as its default target.

It works on 2.7 and on 3, and imports little: the Python that runs it may be the broken one.
"""

# ruff: noqa: UP024, UP031, UP036
import os
import sys

NAME = "stackmend.exe" if os.name == "nt" else "stackmend"
SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def places_of_executable():
    # type: () -> list[str]
    """Installers put it in different folders, and write down which. With --target they write the wrong one."""
    places = [os.path.join(SITE, folder, NAME) for folder in ("bin", "Scripts")]
    for entry in os.listdir(SITE):
        record = os.path.join(SITE, entry, "RECORD")
        if not entry.startswith("stackmend-") or not os.path.isfile(record):
            continue
        with open(record, "rb") as lines:
            for line in lines:
                field = line.rsplit(b",", 2)[0].strip(b'"')
                path = field if isinstance(field, str) else field.decode("utf-8")
                folder, name = os.path.split(path)
                if name == NAME and os.path.basename(folder).lower() in ("bin", "scripts"):
                    places.append(os.path.normpath(os.path.join(SITE, path)))
    return places


def start(command):
    # type: (list[str]) -> int
    # A signal.py in the working folder is not the standard library's.
    sys.path[:] = [folder for folder in sys.path if folder not in ("", os.path.dirname(os.path.abspath("x")))]
    import signal

    if sys.platform == "win32":
        import subprocess

        # Ctrl-C reaches the child too, which decides what it means.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        status = subprocess.call(command)
        return status - 2**32 if status >= 2**31 else status
    # Python ignores these, and a command under `run` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


def main():
    # type: () -> int
    found = [path for path in places_of_executable() if os.path.isfile(path)]
    again = "install it again with `%s -m pip install --force-reinstall`" % sys.executable
    if not found:
        sys.stderr.write("stackmend: the executable that goes with %s is missing; %s\n" % (SITE, again))
        return 2
    words = sys.argv[1:]
    # `run` has no default target, and would hand the variable on to the command.
    if [word for word in words if not word.startswith("-")][:1] != ["run"]:
        os.environ["_STACKMEND_PYTHON"] = sys.executable
    try:
        return start([found[0]] + words)
    except OSError as error:
        sys.stderr.write("stackmend: %s cannot be started: %s; %s\n" % (found[0], error.strerror, again))
        return 2


if __name__ == "__main__":
    sys.exit(main())
