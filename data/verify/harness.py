"""Runs a job of `stackmend verify` in a Python framework. NAME_runner.py translates the operations.

It works on 2.7 and on 3.6 and later, and needs no NumPy. src/verify/job.h describes the job, and
src/verify/transcript.h the records that answer it.
"""

# ruff: noqa: UP004, UP031
import importlib
import os
import sys
import time
import traceback

MYPY = False
if MYPY:
    from typing import Any, Callable  # noqa: F401, UP035

    Values = dict[str, Any]
    Steps = list[list[str]]
    Function = Callable[[Values], Values]
    Differentiated = Callable[[Values], tuple[Any, list[Any]]]

WIRE_BYTES = {"uint8": 1, "float64": 8}
TIMED_SECONDS = 0.1
MOST_TIMED_RUNS = 50
clock = getattr(time, "perf_counter", time.time)


class Unbuilt(Exception):
    """This installation was not made for the device."""


class Lacks(Exception):
    """The framework has no such operation or type."""


class Runner(object):
    """What a framework has to say. A value is whatever its tensors are."""

    operations = {}  # type: dict[str, Callable[..., Any]]

    def compile(self, architecture):
        # type: (str) -> bool
        """Compiles its kernel for a GPU such as sm_80, which need not be there."""
        return False

    def is_for_rocm(self):
        # type: () -> bool
        """Such a build calls AMD's GPU `cuda`, and so does its runner."""
        return False

    def offers(self):
        # type: () -> list[str]
        """The GPUs that the framework itself sees."""
        return []

    def open(self, device):
        # type: (str) -> str
        """Returns the device's own name. Raises Unbuilt, or the framework's reason for not reaching it."""
        return ""

    def put(self, data, wire, kind, shape):
        # type: (bytes, str, str, list[int]) -> Any
        return self.to_device(host_array(data, wire, shape).astype(kind))

    def get(self, value):
        # type: (Any) -> tuple[str, list[int], list[float]]
        array = self.to_host(value)
        return array.dtype.name, list(array.shape), array.astype("float64").ravel().tolist()

    def to_device(self, array):
        # type: (Any) -> Any
        return array

    def to_host(self, value):
        # type: (Any) -> Any
        return value

    def place(self, value):
        # type: (Any) -> str
        """Where the value really is."""
        return "cpu"

    def differentiate(self, function, names):
        # type: (Function, list[str]) -> Differentiated
        """Gives `loss`, and its gradients by the named values. Here the job spells them out."""

        def spelt_out(values):
            # type: (Values) -> tuple[Any, list[Any]]
            results = function(values)
            return results["loss"], [results["d_" + name] for name in names]

        return spelt_out


def host_array(data, wire, shape):
    # type: (bytes, str, list[int]) -> Any
    import numpy

    return numpy.frombuffer(data, wire).reshape(shape)


def open_device(runner, device):
    # type: (Runner, str) -> str
    if device == "rocm" and not runner.is_for_rocm():
        raise Unbuilt("this build has no ROCm")
    return runner.open("cuda" if device == "rocm" else device)


def device_name(runners_name, is_rocm):
    # type: (str, bool) -> str
    return "rocm" if is_rocm and runners_name == "cuda" else runners_name


def merged(values, names, replacements):
    # type: (Values, list[str], Any) -> Values
    return dict(values, **{name: replacements[index] for index, name in enumerate(names)})


class Records(object):
    """Keeps standard output to itself: whatever the framework prints goes to standard error."""

    def __init__(self):
        # type: () -> None
        self.stream = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def say(self, *words):
        # type: (*object) -> None
        line = "\n@stackmend %s\n" % " ".join(str(word) for word in words).replace("\n", "\v")
        self.stream.write(line if isinstance(line, bytes) else line.encode("utf-8", "replace"))
        self.stream.flush()

    def say_error(self, record):
        # type: (str) -> None
        kind, error = sys.exc_info()[:2]
        self.say(record, "%s: %s\n%s" % (getattr(kind, "__name__", ""), error, traceback.format_exc()))


class Task(object):
    """One method for each command of a job."""

    def __init__(self, runner, records, data_path, device):
        # type: (Runner, Records, str, str) -> None
        self.runner = runner
        self.is_on_rocm = device == "rocm"
        self.records = records
        self.data_path = data_path
        self.values = {}  # type: Values
        self.steps = []  # type: Steps
        self.updates = []  # type: Steps
        self.batch_size = 0
        self.batched = {}  # type: Values

    def evaluate(self, steps, values):
        # type: (Steps, Values) -> Values
        values = dict(values)
        for words in steps:
            if words[1] not in self.runner.operations:
                raise Lacks(words[1])
            arguments = [values[word] if word in values else int(word) for word in words[2:]]
            values[words[0]] = self.runner.operations[words[1]](*arguments)
        return values

    def function(self, values):
        # type: (Values) -> Values
        return self.evaluate(self.steps, values)

    def report_step(self, number, loss):
        # type: (int, Any) -> None
        self.records.say("step", number, repr(self.runner.get(loss)[2][0]), repr(clock()))

    def on_input(self, name, kind, wire, offset, *sizes):
        # type: (str, str, str, str, *str) -> None
        shape = [int(size) for size in sizes]
        length = WIRE_BYTES[wire]
        for size in shape:
            length *= size
        with open(self.data_path, "rb") as data:
            data.seek(int(offset))
            self.values[name] = self.runner.put(data.read(length), wire, kind, shape)

    def on_do(self, *words):
        # type: (*str) -> None
        self.values = self.evaluate([list(words)], self.values)

    def on_step(self, *words):
        # type: (*str) -> None
        self.steps.append(list(words))

    def on_update(self, *words):
        # type: (*str) -> None
        self.updates.append(list(words))

    def on_batch(self, size, *names):
        # type: (str, *str) -> None
        self.batch_size = int(size)
        self.batched = {name: self.values[name] for name in names}

    def on_show(self, name):
        # type: (str) -> None
        place = device_name(self.runner.place(self.values[name]), self.is_on_rocm)
        kind, shape, numbers = self.runner.get(self.values[name])
        self.records.say("value", place, kind, len(shape), *(shape + [repr(each) for each in numbers]))

    def on_train(self, count, *names):
        # type: (str, *str) -> None
        differentiated = self.runner.differentiate(self.function, list(names))
        used = {word for words in self.steps for word in words[2:]}
        for index in range(int(count)):
            for name, whole in self.batched.items():
                start = index * self.batch_size % (int(whole.shape[0]) - self.batch_size + 1)
                self.values[name] = self.runner.operations["rows"](whole, start, self.batch_size)
            loss, gradients = differentiated({name: self.values[name] for name in used & set(self.values)})
            self.values = merged(self.values, ["d_" + name for name in names], gradients)
            self.values = self.evaluate(self.updates, self.values)
            self.report_step(index + 1, loss)

    def on_time(self):
        # type: () -> None
        self.report_step(1, self.function(self.values)["loss"])
        end = clock() + TIMED_SECONDS
        for number in range(2, MOST_TIMED_RUNS):
            self.report_step(number, self.function(self.values)["loss"])
            if clock() > end:
                break


def run_job(runner, records, job_path, data_path, device):
    # type: (Runner, Records, str, str, str) -> None
    with open(job_path) as job:
        texts = job.read().split("done\n")[:-1]
    for text in texts:
        task = Task(runner, records, data_path, device)
        try:
            for line in text.splitlines():
                words = line.split()
                getattr(task, "on_" + words[0])(*words[1:])
        except Lacks as lack:
            records.say("lacks", lack)
        except Exception:
            records.say_error("raised")
        else:
            records.say("done")


def main():
    # type: () -> None
    name, job_path, data_path, device, architecture = sys.argv[1:]
    del sys.argv[1:]
    records = Records()
    framework = importlib.import_module(name)
    records.say("ready", getattr(framework, "__version__", getattr(framework, "VERSION_TEXT", "")))
    runner = importlib.import_module(name + "_runner").RUNNER  # type: Runner
    if device == "cuda" and runner.compile(architecture):
        records.say("compiled", architecture)
    try:
        records.say("device", open_device(runner, device))
    except Unbuilt as reason:
        records.say("unbuilt", reason)
    except Exception:
        records.say_error("unreachable")
    else:
        run_job(runner, records, job_path, data_path, device)
        if device == "cpu":
            records.say("offers", *[device_name(each, runner.is_for_rocm()) for each in runner.offers()])
    records.say("end")
