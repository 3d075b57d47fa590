"""Times an offline `plan` beside `pip --version`: plan.py STACKMEND [PYTHON with pip]"""

import json
import statistics
import subprocess
import sys
import time

ROUNDS = 20
PLANS = {
    "torch for an old GPU": [
        "torch",
        "torchvision",
        "torchaudio",
        "--gpu",
        "GTX 1080 Ti",
        "--driver",
        "570",
    ],
    "five frameworks": [
        "torch",
        "tensorflow",
        "jax",
        "onnxruntime",
        "cupy",
        "--gpu",
        "A100",
        "--driver",
        "550",
    ],
    "a refusal with alternatives": [
        "torch==2.1.2",
        "torchvision==0.16.2",
        "--gpu",
        "RTX 5090",
        "--driver",
        "580",
    ],
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    python = sys.argv[2] if len(sys.argv) > 2 else sys.executable
    peer = [python, "-m", "pip", "--version"]
    subprocess.run(peer, check=True)
    for name, wishes in PLANS.items():
        plan = [sys.argv[1], "plan", "--offline", "--json", "--env", python, *wishes]
        answer = json.loads(subprocess.run(plan, stdout=subprocess.PIPE, check=False).stdout)
        # In turns, so that a busy machine slows both alike.
        rounds = [(seconds(plan), seconds(peer)) for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(
            f"{name} (feasible: {answer['feasible']}): {ours * 1000:.0f} ms, pip {theirs * 1000:.0f} ms, ratio {ours / theirs:.2f}"
        )


if __name__ == "__main__":
    main()
