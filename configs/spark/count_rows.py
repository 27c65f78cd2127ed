"""Reduces Spark ML's predictions to one row for each distinct outcome, with its count in the column `n`.

    spark-submit count_rows.py --model lr=preds/lr --model gbt=preds/gbt --id id --decimals 2 --output counts

Each model is a Parquet folder with `label`, `prediction` and `probability`, as `model.transform(test)` gives them.
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence

from pyspark.ml.functions import vector_to_array
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql


def binned(probability: Column, decimals: int | None) -> Column:
    """The middle of the probability's bin. Plain rounding would give 0 and 1, whose log loss is unbounded."""
    if decimals is None:
        return probability
    bins = 10**decimals
    middle = (sql.least(sql.floor(probability * bins), sql.lit(bins - 1)) + 0.5) / bins
    # `least` skips a null, and `floor` turns NaN into 0. Both must reach clfreport, which refuses them.
    return sql.when(probability.between(0, 1), middle).otherwise(probability)


def outputs(name: str, rows: DataFrame, decimals: int | None, labels_only: bool) -> dict[str, Column]:
    """One model's columns, under names from which clfreport tells the model and the role."""
    columns = {f"{name}_pred": rows["prediction"].cast("int")}
    if labels_only or "probability" not in rows.columns:
        return columns
    first = rows.select("probability").first()
    if first is None:
        raise ValueError(f"{name} has no rows")
    probability, classes = vector_to_array(rows["probability"]), len(first[0])
    if classes == 2:
        return columns | {f"{name}_proba": binned(probability[1], decimals)}
    return columns | {f"{name}_proba_{index}": binned(probability[index], decimals) for index in range(classes)}


def count_rows(
    models: Mapping[str, DataFrame],
    id_column: str | None = None,
    slices: Sequence[str] = (),
    decimals: int | None = None,
    labels_only: bool = False,
) -> DataFrame:
    """Several models are joined by id and grouped together, which keeps their rows paired."""
    if not models or (len(models) > 1 and id_column is None):
        raise ValueError("give one model, or several and the id column that joins them")
    keys = [id_column] if id_column is not None and len(models) > 1 else []
    tables: list[DataFrame] = []
    for name, rows in models.items():
        own = [column.alias(alias) for alias, column in outputs(name, rows, decimals, labels_only).items()]
        truth = rows["label"].cast("int").alias("y_true")
        tables.append(rows.select(*keys, truth, *([] if tables else slices), *own))

    joined = tables[0]
    for table in tables[1:]:
        joined = joined.join(table, [*keys, "y_true"])
    if keys:
        # A join drops the rows that it cannot match and multiplies those whose id repeats.
        sizes = {table.count() for table in [*tables, joined]} | {joined.select(*keys).distinct().count()}
        if len(sizes) > 1:
            raise ValueError(f"the models do not hold the same rows and labels, with each `{id_column}` once")
    outcome = [column for column in joined.columns if column not in keys]
    return joined.groupBy(*[joined[f"`{column}`"] for column in outcome]).agg(sql.count("*").alias("n"))


def named_folder(argument: str) -> tuple[str, str]:
    name, _, folder = argument.partition("=")
    if not name or not folder:
        raise argparse.ArgumentTypeError("write NAME=FOLDER")
    return name, folder


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=named_folder, action="append", required=True, metavar="NAME=FOLDER")
    parser.add_argument("--id", help="the column that joins several models")
    parser.add_argument("--slice", action="append", default=[], help="a column of the first model to keep")
    parser.add_argument("--decimals", type=int, choices=range(1, 10), help="bin the scores, for fewer rows")
    parser.add_argument("--labels-only", action="store_true", help="drop the scores, for the fewest rows")
    parser.add_argument("--output", required=True, help="a folder that does not exist yet")
    options = parser.parse_args(arguments)
    if len(dict(options.model)) < len(options.model):
        parser.error("two models have the same name")

    spark = SparkSession.builder.appName("clfreport counts").getOrCreate()
    models = {name: spark.read.parquet(folder) for name, folder in options.model}
    counts = count_rows(models, options.id, options.slice, options.decimals, options.labels_only)
    counts.repartition(1).write.parquet(options.output)


if __name__ == "__main__":
    main()
