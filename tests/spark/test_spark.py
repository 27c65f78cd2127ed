"""Real Spark ML output, read directly and as counts, against Spark's own evaluators.

    CLFREPORT=target/release/clfreport python tests/spark/test_spark.py

Needs pyspark, numpy and Java. The rows are synthetic. Spark runs in local mode, on the loopback address.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pyspark.ml.classification import DecisionTreeClassifier, LogisticRegression
from pyspark.ml.evaluation import BinaryClassificationEvaluator, MulticlassClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.functions import vector_to_array
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CLFREPORT", REPOSITORY / "target/release/clfreport")).resolve()
ROWS = 20_000
sys.path.insert(0, str(REPOSITORY / "configs/spark"))
import count_rows

SPARK_NAMES = {
    "accuracy": "accuracy",
    "f1_weighted": "f1",
    "precision_weighted": "weightedPrecision",
    "recall_weighted": "weightedRecall",
    "log_loss": "logLoss",
}


class SparkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        settings = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(cls.folder / "warehouse"),
        }
        cls.spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        cls.addClassCleanup(cls.spark.stop)

        signal = 1.5 * sql.col("a") - sql.col("b") + 1.5 * sql.randn(3)
        rows = cls.spark.range(ROWS, numPartitions=2).withColumns({"a": sql.randn(1), "b": sql.randn(20)})
        rows = rows.withColumn("country", sql.when(sql.col("id") % 3 == 0, "Côte d'Ivoire").otherwise("ES"))
        rows = VectorAssembler(inputCols=["a", "b"], outputCol="features").transform(rows.withColumn("signal", signal))
        binary = rows.withColumn("label", (sql.col("signal") > 2).cast("double")).cache()
        three = binary.where("id < 5000").withColumn(
            "label", sql.col("label") + (sql.col("signal") > -1).cast("double")
        )
        for name, estimator, data in [
            ("binary/lr", LogisticRegression(maxIter=8), binary),
            ("binary/tree", DecisionTreeClassifier(maxDepth=4, seed=0), binary),
            ("three/lr", LogisticRegression(maxIter=8), three),
        ]:
            predictions = estimator.fit(data.where("id < 5000")).transform(data)
            predictions.write.partitionBy("country").parquet(str(cls.folder / name))
        cls.direct = cls.build(experiments=["binary"], baseline="tree", slices=["country"])

    @classmethod
    def build(cls, **config):
        """The models of a report, by name."""
        (cls.folder / "clfreport.yaml").write_text(json.dumps(config | {"report": {"formats": [], "images": []}}))
        return cls.run_config()

    @classmethod
    def run_config(cls):
        subprocess.run([PROGRAM, "build", "--quiet"], cwd=cls.folder, check=True)
        (dataset,) = json.loads((cls.folder / "report/metrics.json").read_bytes())["datasets"]
        return {model["name"]: model for model in dataset["models"]}

    def read(self, name):
        return self.spark.read.parquet(str(self.folder / name))

    def count(self, output, models, *flags):
        named = [f"--model={Path(model).name}={self.folder / model}" for model in models]
        count_rows.main([*named, *flags, "--output", str(self.folder / output)])

    def assert_same(self, got, wanted, path=""):
        if isinstance(wanted, dict):
            self.assertEqual(got.keys(), wanted.keys(), path)
            for key in wanted:
                self.assert_same(got[key], wanted[key], f"{path}/{key}")
        elif isinstance(wanted, list):
            self.assertEqual(len(got), len(wanted), path)
            for index, pair in enumerate(zip(got, wanted, strict=True)):
                self.assert_same(*pair, f"{path}/{index}")
        elif isinstance(wanted, float):
            self.assertAlmostEqual(got, wanted, delta=1e-9, msg=path)
        else:
            self.assertEqual(got, wanted, path)

    def assert_agrees_with_spark(self, model, rows):
        for key, name in SPARK_NAMES.items():
            wanted = MulticlassClassificationEvaluator(metricName=name, eps=sys.float_info.epsilon).evaluate(rows)
            self.assert_same(model["metrics"][key]["value"], wanted, key)

    def test_the_output_folder_agrees_with_the_evaluators(self):
        for name in ("lr", "tree"):
            rows = self.read(f"binary/{name}")
            self.assert_agrees_with_spark(self.direct[name], rows)
            area = BinaryClassificationEvaluator(rawPredictionCol="probability", numBins=0).evaluate(rows)
            self.assert_same(self.direct[name]["metrics"]["roc_auc"]["value"], area)
            self.assertEqual({part["value"] for part in self.direct[name]["slices"]}, {"ES", "Côte d'Ivoire"})

    def test_counts_give_the_same_metrics_intervals_and_paired_tests(self):
        self.count("paired", ["binary/lr", "binary/tree"], "--id", "id", "--slice", "country")
        counted = self.build(experiments=["paired"], columns={"count": "n"}, baseline="tree", slices=["country"])
        self.assertTrue(counted["lr"]["comparisons"])
        for name in ("lr", "tree"):
            for key in ("rows", "metrics", "comparisons", "confusion", "per_class", "slices"):
                self.assert_same(counted[name].get(key), self.direct[name].get(key), f"{name}/{key}")

    def test_the_shipped_config_reads_a_few_rows_that_stand_for_all(self):
        self.count("counts", ["binary/tree"])
        self.assertLessEqual(self.read("counts").count(), 32)
        shutil.copy(REPOSITORY / "configs/spark/clfreport.yaml", self.folder)
        self.assert_same(self.run_config()["counts"]["metrics"], self.direct["tree"]["metrics"])

    def test_three_classes(self):
        direct = self.build(experiments=["three"])["lr"]
        self.assert_agrees_with_spark(direct, self.read("three/lr"))
        self.count("three_counts", ["three/lr"])
        counted = self.build(experiments=["three_counts"], columns={"count": "n"})["three_counts"]
        self.assert_same(counted["metrics"], direct["metrics"])

    def test_models_with_other_rows_are_not_joined(self):
        rows = self.read("binary/lr").where("id < 100")
        for other in (rows.where("id > 0"), rows.withColumn("label", 1 - rows["label"]), rows.union(rows)):
            with self.assertRaisesRegex(ValueError, "same rows"):
                count_rows.count_rows({"a": rows, "b": other}, "id")

    def test_the_documented_sql_equals_the_job(self):
        (query,) = re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs/big-data.md").read_text(), re.DOTALL)
        for name in ("lr", "tree"):
            self.read(f"binary/{name}").withColumn("score", vector_to_array("probability")[1]).createTempView(name)
        self.spark.sql(query).write.csv(str(self.folder / "from_sql"), header=True)
        self.count("from_job", ["binary/lr", "binary/tree"], "--id", "id", "--decimals", "2")
        from_sql, from_job = (
            self.build(experiments=[name], columns={"count": "n"}) for name in ("from_sql", "from_job")
        )
        for name in ("lr", "tree"):
            self.assert_same(from_sql[name]["metrics"], from_job[name]["metrics"])

    def test_binning_errs_within_its_bounds(self):
        """Also prints the table in docs/big-data.md."""
        keys, exact = ("roc_auc", "average_precision", "log_loss", "brier"), self.direct["lr"]["metrics"]
        print("\n| Decimals | Rows |", " | ".join(keys), "|")
        for decimals in (1, 2, 3, 4):
            output = f"binned_{decimals}"
            self.count(output, ["binary/lr"], "--decimals", str(decimals))
            binned = self.build(experiments=[output], columns={"count": "n"})[output]["metrics"]
            errors = {key: binned[key]["value"] - exact[key]["value"] for key in keys}
            counts = self.read(output)
            print(f"| {decimals} | {counts.count():,} |", " | ".join(f"{error:+.1e}" for error in errors.values()), "|")

            bins = counts.groupBy("lr_proba").pivot("y_true", [0, 1]).sum("n").fillna(0).collect()
            pairs = sum(row["0"] for row in bins) * sum(row["1"] for row in bins)
            self.assertLessEqual(abs(errors["roc_auc"]), sum(row["0"] * row["1"] for row in bins) / pairs / 2)
            self.assertLessEqual(abs(errors["brier"]), 10**-decimals)
            self.assert_same(binned["f1"], exact["f1"])


if __name__ == "__main__":
    unittest.main()
