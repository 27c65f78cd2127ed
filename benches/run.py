"""Times a default `clfreport build` and baseline.py on the same files, and checks that their numbers agree.

    cargo build --release && python benches/run.py pr holdout nightly sweep classes

The two take turns, so that a busy machine slows both. Times are medians and memory is the highest peak. Linux only.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES, model_name

BENCHES = Path(__file__).resolve().parent
TARGET = BENCHES.parent / "target"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: list[str | Path]) -> Cost:
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, outcome, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(outcome)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - began, resources.ru_maxrss * 1024 / 1e6)


def typical(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def files_of(workload: str) -> Path:
    """Generated once. The folder gets its name only when it is whole."""
    folder = TARGET / "workloads" / workload
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        subprocess.run([sys.executable, BENCHES / "workloads.py", workload, unfinished], check=True)
        unfinished.rename(folder)
    return folder


def check_agreement(report: Path, baseline: Path) -> None:
    (dataset,) = json.loads((report / "metrics.json").read_bytes())["datasets"]
    ours = {model["name"]: model["metrics"] for model in dataset["models"]}
    for model, values in json.loads((baseline / "values.json").read_bytes()).items():
        for key in values.keys() & ours[model].keys():
            if not math.isclose(ours[model][key]["value"], values[key], abs_tol=1e-6):
                sys.exit(f"{model}: {key} is {ours[model][key]['value']}, but {values[key]} in the baseline")


def compare(workload: str, program: Path, turns: int) -> str:
    runs, shape = files_of(workload), SHAPES[workload]
    ours, theirs = [], []
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as scratch:
            report, baseline = Path(scratch, "report"), Path(scratch, "baseline")
            ours.append(cost_of([program, "build", runs, "--baseline", model_name(0), "-o", report, "--quiet"]))
            resamples = f"--resamples={shape.baseline_resamples}"
            theirs.append(cost_of([sys.executable, BENCHES / "baseline.py", runs, baseline, resamples]))
            check_agreement(report, baseline)
    own, other = typical(ours), typical(theirs)
    cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (own, other)]
    size = f"{shape.models} x {shape.rows:,} rows, {shape.classes:,} classes"
    return f"| {workload} | {size} | {' | '.join(cells)} | {other.seconds / own.seconds:.1f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="+", choices=SHAPES)
    parser.add_argument("--program", type=Path, default=TARGET / "release" / "clfreport")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    print("| Workload | Shape | clfreport | The script | Speed-up |\n|---|---|---|---|---|")
    for workload in options.workloads:
        print(compare(workload, options.program, options.turns), flush=True)


if __name__ == "__main__":
    main()
