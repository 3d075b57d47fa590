"""Watches a Python process's imports for stackmend, which runs it as `sitecustomize`.

It works on 2.7 and on 3.6 and later, prints nothing, and imports only what is built in. Each record is a line
of tab-separated fields, appended at once so that it survives a crash. src/probe/live_probe.cpp reads them.
"""

# ruff: noqa: UP004, UP024, UP031, UP036
import os
import sys

MYPY = False
if MYPY:
    from types import FrameType, TracebackType  # noqa: F401
    from typing import Any  # noqa: F401

FOLDER = os.path.dirname(os.path.abspath(__file__))
MOST_RECORDS = 50000
MOST_FRAMES = 40
# Tracing stops when so many calls pass outside any import: the import that started it found nothing.
IDLE_CALLS = 500


class Probe(object):
    def __init__(self):
        # type: () -> None
        self.process = os.getpid()
        self.path = os.path.join(FOLDER, "%d.records" % self.process)
        self.records = 0
        self.depth = 0
        self.idle_calls = 0
        self.monitors = False
        self.involved = set()  # type: set[str]
        self.names = {}  # type: dict[str, str]
        self.last_import = ""
        self.tracer = self.trace_call

    def record(self, *fields):
        # type: (*object) -> None
        self.records += 1
        if self.records > MOST_RECORDS or os.getpid() != self.process:
            return
        try:
            line = (
                "\t".join(str(each)[:4000].replace("\t", " ").replace("\n", "\v") for each in fields) + "\n"
            )
            # Opened anew each time: a program may close descriptors and reuse their numbers.
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                os.write(descriptor, line if isinstance(line, bytes) else line.encode("utf-8", "replace"))
            finally:
                os.close(descriptor)
        except Exception:  # nothing that goes wrong here may reach the program
            pass

    def record_exception(self, kind, error, traceback):
        # type: (Any, object, TracebackType | None) -> None
        if traceback is None or not issubclass(kind, Exception):
            return
        if traceback.tb_frame.f_code.co_name != "<module>" and not issubclass(kind, (ImportError, OSError)):
            return
        if getattr(error, "errno", None) is not None:  # a file operation; the loader's errors have no number
            return
        frames = []  # type: list[object]
        while traceback is not None and len(frames) < 4 * MOST_FRAMES:
            code = traceback.tb_frame.f_code
            # Python 2 empties the globals of a module that failed.
            name = traceback.tb_frame.f_globals.get("__name__") or self.names.get(code.co_filename)
            module = self.names[code.co_filename] = str(name)
            if not code.co_filename.startswith("<frozen"):
                frames += [code.co_filename, traceback.tb_lineno, code.co_name, module]
                self.involved.add(module)
            traceback = traceback.tb_next
        missing = getattr(error, "name", None) if issubclass(kind, ImportError) else None
        if sys.version_info < (3,) and kind is ImportError and str(error).startswith("No module named"):
            missing = self.last_import  # the message names only its last part
            error = "No module named " + missing
        self.involved.add(str(missing).split(".")[0])
        if frames:
            self.record("raise", kind.__name__, error, missing or "", *frames)

    # As the first finder on sys.meta_path, it sees each import start and leaves the finding to the others.
    def find_spec(self, name, path=None, target=None):
        # type: (str, object, object) -> None
        self.record("import", name)
        self.last_import = name
        if not self.monitors and sys.gettrace() is None:
            self.idle_calls = 0
            sys.settrace(self.tracer)

    def find_module(self, name, path=None):
        # type: (str, object) -> None
        self.find_spec(name)

    def invalidate_caches(self):
        # type: () -> None
        pass

    # Before 3.12, tracing slows every call, so it is on only while a module is imported.
    def trace_call(self, frame, _event, _argument):
        # type: (FrameType, str, object) -> Any
        if frame.f_code.co_name == "<module>":
            self.depth += 1
            self.record("enter", frame.f_globals.get("__name__"))
        elif self.depth == 0:
            self.idle_calls += 1
            if self.idle_calls > IDLE_CALLS:
                sys.settrace(None)
            return None
        if sys.version_info >= (3, 7):
            frame.f_trace_lines = False
        return self.trace_frame

    def trace_frame(self, frame, event, argument):
        # type: (FrameType, str, Any) -> Any
        if event == "exception":
            self.record_exception(*argument)
        elif event == "return" and frame.f_code.co_name == "<module>":
            self.depth = max(0, self.depth - 1)
            self.record("leave")
            if self.depth == 0 and sys.gettrace() is self.tracer:
                sys.settrace(None)
        return self.trace_frame

    def monitor(self):
        # type: () -> None
        monitoring = getattr(sys, "monitoring", None)
        free_tool = 4  # 0, 1, 2 and 5 are reserved for debuggers, coverage, profilers and optimisers
        if monitoring is None or monitoring.get_tool(free_tool) is not None:
            return
        monitoring.use_tool_id(free_tool, "stackmend")
        monitoring.register_callback(free_tool, monitoring.events.EXCEPTION_HANDLED, self.on_handled)
        monitoring.set_events(free_tool, monitoring.events.EXCEPTION_HANDLED)
        self.monitors = True

    def on_handled(self, _code, _offset, error):
        # type: (object, int, BaseException) -> None
        self.record_exception(type(error), error, error.__traceback__)

    def watch_for_crashes(self):
        # type: () -> None
        if sys.version_info >= (3, 3):
            import faulthandler

            if not faulthandler.is_enabled():
                stack = os.open(
                    os.path.join(FOLDER, "%d.stack" % self.process), os.O_WRONLY | os.O_CREAT, 0o600
                )
                faulthandler.enable(stack, all_threads=False)

    def record_end(self):
        # type: () -> None
        self.records = 0
        for name in list(self.involved):
            module = sys.modules.get(name)
            if module is not None:
                self.record(
                    "present", name, "-packages" in str(getattr(module, "__dict__", {}).get("__file__"))
                )
        try:
            with open("/proc/self/maps") as maps:
                paths = set(line.split(None, 5)[-1].strip() for line in maps if ".so" in line)
        except (EnvironmentError, ValueError):
            paths = set()
        self.record("end", *sorted(paths))


def hide_from_program():
    # type: () -> None
    """Leaves sys.path as it would be, and keeps the loader's log to this one process."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    if os.environ.get("LD_DEBUG_OUTPUT", "").startswith(FOLDER):
        del os.environ["LD_DEBUG_OUTPUT"]
        os.environ.pop("LD_DEBUG", None)


def run_real_sitecustomize():
    # type: () -> None
    own = sys.modules.pop("sitecustomize")
    # Python 2 empties a module that nothing refers to.
    sys.modules["_stackmend_probe"] = own
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


def start():
    # type: () -> None
    import atexit

    probe = Probe()
    probe.record("start", sys.executable)
    try:
        probe.watch_for_crashes()
    except EnvironmentError:  # the process has outlived stackmend, or runs as another user
        return
    atexit.register(probe.record_end)
    sys.meta_path.insert(0, probe)
    probe.monitor()


hide_from_program()
try:
    run_real_sitecustomize()
finally:
    start()
