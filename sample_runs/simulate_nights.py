"""Archive 30 nights of synthetic models, with one regression and one new test set.

Usage: python3 sample_runs/simulate_nights.py CLFREPORT NEW_FOLDER
Then open NEW_FOLDER/archive/index.html. Needs only Python itself.
"""

import argparse
import math
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

FIRST_NIGHT = 1_767_232_800  # 2026-01-01 at 02:00 UTC
REGRESSION = range(11, 14)
NEW_TEST_SET = 21
SKILLS = {"boosting": 2.3, "forest": 1.9, "linear": 1.3}

CONFIG = """\
title: Synthetic churn models
experiments: [{path: runs, dataset: churn}]
slices: [country]
gates:
  - {metric: f1, max_drop: 0.02, significant_only: true}
  - {metric: roc_auc, min: 0.75}
against: archive
archive: {path: archive}
"""


def predictions(model: str, night: int) -> str:
    """Each model has its own lasting errors, and retraining adds a little noise every night."""
    is_new = night >= NEW_TEST_SET
    skill = SKILLS[model] - (0.25 if is_new else 0)
    if model == "boosting" and night in REGRESSION:
        skill -= 0.8
    customers, lasting = random.Random(is_new), random.Random(f"{model} {is_new}")
    nightly = random.Random(f"{model} {night}")
    lines = ["id,country,y_true,y_score"]
    for row in range(3600 if is_new else 3000):
        truth, country = int(customers.random() < 0.3), customers.choice(["DE", "ES", "FR"])
        signal = skill * (truth - 0.5) + lasting.gauss(0, 1) + nightly.gauss(0, 0.08)
        lines.append(f"{row},{country},{truth},{1 / (1 + math.exp(0.85 - skill * signal)):.4f}")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clfreport", help="the program to run")
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    program = Path(shutil.which(arguments.clfreport) or arguments.clfreport).resolve()
    folder: Path = arguments.folder
    folder.mkdir(parents=True)
    (folder / "runs").mkdir()
    (folder / "clfreport.yaml").write_text(CONFIG, encoding="utf-8")

    for night in range(1, 31):
        for model in SKILLS:
            (folder / "runs" / f"{model}.csv").write_text(predictions(model, night), encoding="utf-8")
        command = [str(program), "build", "--quiet", *(["--accept"] if night == NEW_TEST_SET else [])]
        clock = {"SOURCE_DATE_EPOCH": str(FIRST_NIGHT + (night - 1) * 86_400)}
        done = subprocess.run(command, cwd=folder, env=os.environ | clock, capture_output=True, text=True, check=False)
        expected = int(night in REGRESSION or night == NEW_TEST_SET)
        if done.returncode != expected:
            sys.exit(f"night {night}: exit status {done.returncode}, not {expected}\n{done.stderr}")
        print(f"night {night}: {'a gate failed' if done.returncode else 'passed'}")
    print(folder / "archive" / "index.html")


if __name__ == "__main__":
    main()
