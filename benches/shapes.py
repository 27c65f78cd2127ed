"""The workloads' sizes. Apart from their generator, since a child's peak memory starts at its parent's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    models: int
    rows: int
    classes: int = 2
    # The baseline script bootstraps only where someone would wait for it.
    baseline_resamples: int = 0


SHAPES = {
    "pr": Shape(4, 3_000, baseline_resamples=1_000),
    "holdout": Shape(4, 100_000, baseline_resamples=1_000),
    "nightly": Shape(10, 1_000_000),
    "sweep": Shape(500, 10_000),
    "classes": Shape(3, 50_000, classes=1_000),
    "nightly10": Shape(10, 10_000_000),
}


def model_name(index: int) -> str:
    return f"run_{index}"
