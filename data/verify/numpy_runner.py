import numpy
from arrays import array_operations
from harness import Runner


class NumpyRunner(Runner):
    operations = array_operations(numpy)


RUNNER = NumpyRunner()
