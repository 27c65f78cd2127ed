"""Seeded, synthetic prediction files in the shapes that the benchmark times.

python benches/workloads.py nightly target/nightly
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from shapes import SHAPES, Shape, model_name


def two_classes(shape: Shape) -> Iterator[pl.DataFrame]:
    """Each model sees the same hidden risk through less noise than the one before, so their errors overlap."""
    random = np.random.default_rng(shape.rows)
    risk = random.normal(-2.0, 1.8, shape.rows)
    truth = (risk + random.logistic(size=shape.rows) > 0).astype(np.uint8)
    for blur in np.linspace(1.2, 0.4, shape.models):
        probability = 0.5 + 0.5 * np.tanh((risk + random.normal(0, blur, shape.rows)) / 2)
        label = (probability >= 0.5).astype(np.uint8)
        yield pl.DataFrame({"y_true": truth, "y_pred": label, "y_score": probability})


def many_classes(shape: Shape) -> Iterator[pl.DataFrame]:
    """Gamma draws over their sum: a Dirichlet sample in which the true class has a larger share."""
    random = np.random.default_rng(shape.rows)
    truth = random.integers(shape.classes, size=shape.rows)
    for lead in np.linspace(7, 10, shape.models):
        mass = random.standard_exponential((shape.classes, shape.rows), dtype=np.float32)
        mass[truth, np.arange(shape.rows)] += random.gamma(lead, size=shape.rows).astype(np.float32)
        mass /= mass.sum(axis=0)
        shares = {f"prob_{index}": column for index, column in enumerate(mass)}
        yield pl.DataFrame({"y_true": truth, "y_pred": mass.argmax(axis=0), **shares})


def generate(shape: Shape, folder: Path) -> None:
    tables = two_classes(shape) if shape.classes == 2 else many_classes(shape)
    for index, table in enumerate(tables):
        run = folder / model_name(index)
        run.mkdir(parents=True, exist_ok=True)
        if shape.classes == 2:
            table.with_row_index("id").write_csv(run / "predictions.csv")
        else:
            table.with_row_index("id").write_parquet(run / "predictions.parquet", compression="snappy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", choices=SHAPES)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    generate(SHAPES[options.workload], options.folder)
