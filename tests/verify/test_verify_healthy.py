"""No healthy framework fails, and what could not be tried is never counted as passed."""

import os
import pty
import subprocess
import termios
from pathlib import Path

import pytest

from verify_support import REPOSITORY, Stack, assert_linear_model_is_right, stack_of

large = pytest.mark.full
TRAINING = "training on generated data"


@pytest.mark.parametrize(
    ("environment", "framework"),
    [
        ("python-2.7", "numpy"),
        ("newest-python", "numpy"),
        ("jax", "jax"),
        pytest.param("torch-cuda", "torch", marks=large),
        pytest.param("tensorflow", "tensorflow", marks=large),
        pytest.param("story-a-mended", "chainer", marks=large),
    ],
)
def test_a_healthy_framework_passes_and_trains(environment: str, framework: str):
    verdict = stack_of(environment).verify("--framework", framework)
    verdict.assert_healthy()
    checks = verdict.checks(framework)
    assert len(checks) > 60 and TRAINING in checks
    assert ("gradient of conv2d" in checks) == (framework != "numpy")
    assert [each["gigaflops"] > 0 for each in verdict.document["speeds"]] == [True]


def test_bare_verify_takes_all_that_is_installed(scientific: Stack):
    verdict = scientific.verify()
    verdict.assert_healthy()
    assert {each["framework"] for each in verdict.document["checks"]} == {"numpy", "onnxruntime"}
    assert {"argmax dim=none", "argmax dim=1", "conv2d", "add int8"} <= verdict.checks("onnxruntime").keys()
    assert verdict.checks("onnxruntime", "cuda") == {}
    assert verdict.why_untested("onnxruntime", "cuda").startswith("not tested")


def test_an_absent_device_is_not_passed(scientific: Stack):
    words = ("--framework", "onnxruntime", "--device", "cuda")
    verdict = scientific.verify(*words)
    assert (verdict.status, verdict.document["checks"]) == (3, [])
    assert scientific.verify(*words, "--device", "cpu").status == 3
    text = scientific.run(*words).stdout
    assert "nothing was tested" in text and "no error found" not in text


def test_a_cpu_build_cannot_use_the_gpu_that_is_asked_for(scientific: Stack):
    verdict = scientific.verify("--framework", "onnxruntime", "--device", "cuda", "--gpu", "T4")
    assert verdict.only_error["code"] == "cpu-only-build"


@pytest.mark.parametrize(
    ("environment", "framework"), [("jax", "jax"), pytest.param("torch-cuda", "torch", marks=large)]
)
@pytest.mark.story("B8")
def test_it_says_whether_this_build_and_os_can_have_apples_gpu(environment: str, framework: str):
    verdict = stack_of(environment).verify("--framework", framework, "--device", "mps")
    assert verdict.document["checks"] == []
    why = verdict.why_untested(framework, "mps")
    assert "needs macOS" in why and ("no MPS backend" in why or "plug-in" in why)


def test_a_plugin_of_jax_that_fails_to_start_is_not_called_absent(tmp_path: Path):
    """Off a Mac, verify does not try Apple's GPU, so this asks the runner itself."""

    def last_line() -> str:
        program = "import jax_runner; jax_runner.JaxRunner().open('mps')"
        command = [f"{stack_of('jax').target}/bin/python", "-Bc", program]
        variables = {"PYTHONPATH": f"{REPOSITORY}/data/verify:{tmp_path}"}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        return done.stderr.splitlines()[-1]

    assert "is not installed" in last_line()
    (tmp_path / "jax_plugins").mkdir()
    (tmp_path / "jax_plugins/metal_plugin.py").write_text("def initialize():\n    raise OSError\n")
    assert last_line().startswith("RuntimeError")


def test_a_framework_that_is_asked_for_must_be_there(scientific: Stack):
    error = scientific.verify("--framework", "torch").only_error
    assert (error["code"], error["subject"]) == ("module-not-found", "torch")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--framework trch", "did you mean torch?"),
        ("--device tpu", "cpu, cuda, rocm, xpu or mps"),
        ("--model conv", "add --mnist"),
        ("--mnist . --model resnet", "linear, mlp or conv"),
    ],
)
def test_wrong_usage_is_refused(scientific: Stack, words: str, message: str):
    done = scientific.run(*words.split())
    assert done.returncode == 2 and message in done.stderr


def test_a_terminal_gets_a_progress_line_a_curve_and_the_speed(scientific: Stack):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = scientific.command("--framework", "numpy")
    with subprocess.Popen(**command, stdout=subprocess.PIPE, stderr=theirs) as child:
        os.close(theirs)
        progress = b""
        try:
            while True:
                progress += os.read(ours, 4096)
        except OSError:
            os.close(ours)
        text = child.stdout.read()
    # Which operations show depends on how the runner's lines arrive.
    assert progress.count(b"\rnumpy on cpu: ") > 1 and b"\n" not in progress
    assert "█" in text and "GFLOP/s" in text and "training steps/s" in text


@pytest.mark.parametrize(
    ("environment", "framework"),
    [
        ("scientific", "numpy"),
        pytest.param("torch-cuda", "torch", marks=large),
        pytest.param("jax", "jax", marks=large),
        pytest.param("tensorflow", "tensorflow", marks=large),
        pytest.param("story-a-mended", "chainer", marks=large),
    ],
)
@pytest.mark.story("B7")
def test_the_linear_model_gives_the_reference(environment: str, framework: str, mnist):
    verdict = stack_of(environment).verify("--framework", framework, "--mnist", mnist)
    assert_linear_model_is_right(verdict, framework)


@large
@pytest.mark.story("B7")
@pytest.mark.parametrize(("model", "steps", "reference"), [("mlp", 1000, 97.44), ("conv", 5000, 99.20)])
def test_the_two_networks_come_near_the_reference(model: str, steps: int, reference: float, mnist):
    # Threads that spin while they wait would starve the other tests.
    stack = stack_of("torch-cuda").with_variables(OMP_NUM_THREADS=os.cpu_count(), OMP_WAIT_POLICY="PASSIVE")
    verdict = stack.verify("--framework", "torch", "--mnist", mnist, "--model", model)
    verdict.assert_healthy()
    run = verdict.checks("torch")[f"mnist {model}"]
    assert run["steps"] == steps and run["accuracy"] == pytest.approx(reference, abs=0.4)


@large
def test_triton_runs_in_its_interpreter_and_compiles_for_a_named_gpu():
    verdict = stack_of("torch-cuda").verify("--framework", "triton", "--gpu", "H100")
    verdict.assert_healthy()
    assert {"matmul", "matmul large", "compile for sm_90"} <= verdict.checks("triton").keys()
    assert verdict.checks("triton", "cuda") == {}
