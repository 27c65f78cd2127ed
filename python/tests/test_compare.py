"""`compare`, on each kind of container, against scikit-learn's values."""

import html
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics

import clfreport

RANDOM = np.random.default_rng(0)
ROWS = 200
Y = RANDOM.integers(0, 2, ROWS)
SCORE = 1 / (1 + np.exp(-(2 * Y - 1 + RANDOM.normal(size=ROWS))))
LABEL = (SCORE >= 0.5).astype(int)
Y3 = RANDOM.integers(0, 3, ROWS)
MATRIX = (RANDOM.dirichlet([1, 1, 1], ROWS) + 0.3 * np.eye(3)[Y3]) / 1.3
QUICK = {"report": {"images": []}}


def model(report, name="m"):
    return next(it for it in report.results["datasets"][0]["models"] if it["name"] == name)


def value(report, metric, name="m"):
    return model(report, name)["metrics"][metric]["value"]


def listed_ids(report, folder):
    report.save(folder)
    return set(pd.read_csv(folder / "details/confident_mistakes.csv", dtype=str, keep_default_na=False)["id"])


@pytest.mark.parametrize(
    "kind",
    [
        np.asarray,
        np.ndarray.tolist,
        list,
        tuple,
        pd.Series,
        lambda values: pd.Series(values).convert_dtypes(),
        lambda values: pd.Series(values, dtype=object),
        pl.Series,
        pa.array,
        lambda values: values.astype(values.dtype.newbyteorder()),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: values.reshape(-1, 1),
    ],
)
def test_every_kind_of_column_gives_scikit_learns_values(kind):
    report = clfreport.compare({"m": {"y_pred": kind(LABEL), "y_score": kind(SCORE)}}, y_true=kind(Y), **QUICK)
    assert value(report, "f1") == pytest.approx(metrics.f1_score(Y, LABEL), abs=1e-12)
    assert value(report, "log_loss") == pytest.approx(metrics.log_loss(Y, SCORE), abs=1e-12)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_may_hold_its_own_truth_in_its_own_order(frame):
    columns = {"id": np.arange(ROWS) + 7, "y_true": Y, "y_score": SCORE}
    backwards = {name: values[::-1].copy() for name, values in columns.items()}
    report = clfreport.compare({"m": frame(columns), "same": frame(backwards)}, baseline="same", **QUICK)
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(Y, SCORE), abs=1e-12)
    assert {(it["fixed"], it["broken"]) for it in model(report)["comparisons"]} == {(0, 0)}


@pytest.mark.parametrize("kind", [np.asarray, np.asfortranarray, np.ndarray.tolist, list, pl.Series, pd.DataFrame])
def test_the_matrix_of_predict_proba(kind):
    for predictions in [kind(MATRIX), {"y_score": kind(MATRIX)}]:
        report = clfreport.compare({"m": predictions}, y_true=Y3, **QUICK)
        assert value(report, "log_loss") == pytest.approx(metrics.log_loss(Y3, MATRIX), abs=1e-12)


def test_named_classes_are_bound_by_name_and_never_guessed():
    classes = np.array(["wolf", "кот 🐈", "NA"])
    expected = pytest.approx(metrics.log_loss(Y3, MATRIX), abs=1e-12)
    assert value(clfreport.compare({"m": MATRIX}, y_true=classes[Y3], classes=classes), "log_loss") == expected
    named = pd.DataFrame(MATRIX, columns=classes)
    for predictions in [named, {"y_score": named}]:
        report = clfreport.compare({"m": predictions}, y_true=pd.Categorical(classes[Y3]), **QUICK)
        assert value(report, "log_loss") == expected
    with pytest.raises(clfreport.Error, match=r"classes=model\.classes_"):
        clfreport.compare({"m": MATRIX}, y_true=np.array(["wolf", "cat", "dog"])[Y3])


def test_multilabel_matrices_and_lists():
    truth, predicted = RANDOM.integers(0, 2, (2, ROWS, 4))
    expected = pytest.approx(metrics.f1_score(truth, predicted, average="macro"), abs=1e-12)
    assert value(clfreport.compare({"m": predicted}, y_true=truth, **QUICK), "f1_macro") == expected
    truth, predicted = ([{f"tag {at}" for at in np.flatnonzero(row)} for row in rows] for rows in (truth, predicted))
    assert value(clfreport.compare({"m": predicted}, y_true=truth, **QUICK), "f1_macro") == expected


def test_no_digit_is_lost(tmp_path):
    scores = [0.7, np.nextafter(0.7, 1), 0.7, np.nextafter(0.7, 1)]
    for start in [2**53 + 1, 2**63 + 1, 10**30]:
        ids = [start + row for row in range(4)]
        for column in [ids, np.array(ids), pd.Series(ids)]:
            report = clfreport.compare({"m": {"id": column, "y_score": scores}}, y_true=[0, 1, 0, 1], **QUICK)
            assert value(report, "roc_auc") == 1
            assert listed_ids(report, tmp_path) == {str(ids[0]), str(ids[2])}


def test_labels_keep_their_type():
    for labels, classes in [([True, False], ["false", "true"]), (["007", "7"], ["007", "7"])]:
        report = clfreport.compare({"m": labels * 3}, y_true=np.array(labels * 3), positive_label=labels[0], **QUICK)
        assert sorted(name.lower() for name in report.results["datasets"][0]["classes"]) == classes
        assert value(report, "accuracy") == 1


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_a_missing_label_is_refused_and_is_no_class(missing):
    for labels in [["a", missing, "b"], pd.Series(["a", missing, "b"])]:
        with pytest.raises(clfreport.Error, match="^m: .*row 2"):
            clfreport.compare({"m": labels}, y_true=["a", "b", "b"])


def test_the_truth_may_bring_slices_and_dates():
    days = pd.to_datetime(["2026-01-05", "2026-02-05"] * (ROWS // 2))
    truth = pd.DataFrame({"y_true": Y, "day": days, "size": pd.array([2**53 + 1, None] * (ROWS // 2))})
    report = clfreport.compare({"m": LABEL}, y_true=truth, slices=["day", "size"], **QUICK)
    accuracy = {it["value"]: it["metrics"]["accuracy"]["value"] for it in model(report)["slices"]}
    assert accuracy["2026-01-05"] == accuracy[str(2**53 + 1)] == pytest.approx(np.mean((Y == LABEL)[::2]))


def test_one_long_text_does_not_pad_the_others(tmp_path):
    clfreport.save(tmp_path / "m", y_true=Y, y_score=SCORE, text=["x" * 1_000_000] + ["y"] * (ROWS - 1))
    assert sum(file.stat().st_size for file in (tmp_path / "m").iterdir()) < 2_000_000
    report = clfreport.build(tmp_path / "m", output=tmp_path / "report")
    assert value(report, "log_loss") == pytest.approx(metrics.log_loss(Y, SCORE), abs=1e-12)


def test_the_index_of_y_true_names_the_rows_and_cannot_be_crossed(tmp_path):
    truth = pd.Series(Y, index=RANDOM.permutation(ROWS) + 1000)
    wrong = set(truth.index[Y != LABEL].astype(str))
    assert set() < listed_ids(clfreport.compare({"m": SCORE}, y_true=truth, **QUICK), tmp_path) <= wrong
    with pytest.raises(clfreport.Error, match="different orders"):
        clfreport.compare({"m": pd.Series(LABEL, index=truth.index).sort_index()}, y_true=truth)


def test_series_in_different_orders_are_refused():
    labels, order = pd.Series(LABEL), RANDOM.permutation(ROWS)
    with pytest.raises(clfreport.Error, match="different orders"):
        clfreport.compare({"m": labels[order]}, y_true=pd.Series(Y))
    named = labels.set_axis(order + 1000)
    with pytest.raises(clfreport.Error, match="b: its pandas indexes"):
        clfreport.compare({"a": named, "b": named.sort_index()}, y_true=Y)
    # A fresh series beside a shuffled truth, as `train_test_split` leaves it, is in the truth's order.
    report = clfreport.compare({"m": labels}, y_true=pd.Series(Y, index=order), **QUICK)
    assert value(report, "accuracy") == pytest.approx(np.mean(Y == LABEL))


@pytest.mark.parametrize("table", [pd.DataFrame, dict])
def test_a_table_of_truth_in_another_order_is_refused_unless_ids_join_it(table):
    truth, labels = {"y_true": pd.Series(Y)}, pd.Series(LABEL, name="y_pred").sample(frac=1, random_state=0)
    for shuffled in [labels, labels.to_frame()]:
        with pytest.raises(clfreport.Error, match="different orders"):
            clfreport.compare({"m": shuffled}, y_true=table(truth), **QUICK)
    with_ids = labels.to_frame().assign(id=labels.index + 7)
    report = clfreport.compare({"m": with_ids}, y_true=table(truth | {"id": np.arange(ROWS) + 7}), **QUICK)
    assert value(report, "accuracy") == pytest.approx(np.mean(Y == LABEL))


def test_group_and_explain_are_taken_as_build_takes_them():
    truth = {"y_true": Y, "ward": np.arange(ROWS) % 40, "note": np.arange(ROWS) % 3}
    report = clfreport.compare({"m": LABEL}, y_true=truth, group="ward", explain=True)
    assert report.results["datasets"][0]["groups"] == 40
    assert "None found in 1 column" in report._repr_html_()


def test_any_name_stays_as_it_is():
    names = ["Random Forest", "random forest", "a/b", "test", "predictions", "-x", "007", "y_true", "é😀", "..", "null"]
    report = clfreport.compare(dict.fromkeys(names, LABEL), y_true=Y, baseline="007", **QUICK)
    assert {it["name"] for it in report.results["datasets"][0]["models"]} == set(names)
    assert set(report.to_pandas()["model"]) == set(names)


def test_a_finding_that_is_an_error_warns():
    with pytest.warns(UserWarning, match="baseline_missing"):
        clfreport.compare({"m": LABEL}, y_true=Y, baseline="absent", **QUICK)


def test_a_failed_gate_is_a_result():
    for least, passed in [(0.1, True), (0.999, False)]:
        assert clfreport.compare({"m": LABEL}, y_true=Y, gates=[{"metric": "f1", "min": least}]).passed is passed


@pytest.mark.parametrize(
    ("models", "keywords", "message"),
    [
        ({"m": LABEL}, {"basline": "m"}, "^unknown key `basline`"),
        ({"m": LABEL[1:]}, {}, "^m: y_true has 200 rows, and y_pred has 199"),
        ({"good": LABEL, "m": np.where(Y, SCORE, np.nan)}, {}, "^m: "),
        ({"m": {"y_true": 1 - Y, "y_pred": LABEL}}, {}, "differs from the argument"),
        ({"m": object()}, {}, "a value for each row"),
        ({"m": np.zeros((ROWS, 2, 2))}, {}, "shape"),
        ([LABEL], {}, "must map"),
    ],
)
def test_refusals_name_the_cause(models, keywords, message):
    with pytest.raises(clfreport.Error, match=message):
        clfreport.compare(models, y_true=Y, **keywords)


def test_paths_are_from_the_working_folder_and_nothing_is_written_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clfreport.compare({"m": LABEL}, y_true=Y, **QUICK)
    assert list(tmp_path.iterdir()) == []
    nightly = {"archive": "archive", "against": "archive", "gates": [{"metric": "f1", "max_drop": 0.01}], **QUICK}
    assert clfreport.compare({"m": LABEL}, y_true=Y, **nightly).passed
    worse = clfreport.compare({"m": 1 - LABEL}, y_true=Y, output="report", **nightly)
    assert not worse.passed and json.loads((tmp_path / "report/metrics.json").read_bytes()) == worse.results


def test_a_report_shows_itself_confined():
    report = pickle.loads(pickle.dumps(clfreport.compare({'"><script>': LABEL}, y_true=Y, title='a" onload="x')))
    shown = report._repr_html_()
    frame, text = shown.split("</iframe>")
    assert frame.count("<") == 1 and frame.count('"') == 12 and "allow-same-origin" not in frame
    # An untrusted notebook removes the frame and keeps the rest.
    assert "&lt;script&gt;" in text and "<script" not in text
    assert html.unescape(shown).count("<style>") >= 2
    assert f"{value(report, 'f1', report.results['datasets'][0]['models'][0]['name']):.3f}" in repr(report)


def test_the_package_imports_no_other():
    script = (
        "import sys, clfreport; clfreport.compare({'m': [0, 1]}, y_true=[0, 1]);"
        "print({'numpy', 'pandas', 'polars', 'yaml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_single_precision_meets_a_threshold_on_every_path():
    scores = np.array([0.2, 0.7] * 5, "float32")
    for held in [scores, list(scores), pd.Series(scores).astype("Float32"), pl.Series(scores)]:
        assert value(clfreport.compare({"m": held}, y_true=[0, 1] * 5, threshold=0.7), "accuracy") == 1


def test_an_array_for_each_label_is_multilabel():
    truth = np.array([[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 0, 0]])
    for_each_label = [np.c_[1 - column, column] for column in (0.1 + 0.8 * truth).T]
    assert value(clfreport.compare({"m": for_each_label}, y_true=truth), "f1_macro") == 1


def test_a_date_with_a_zone_is_its_local_date():
    days = pd.to_datetime(["2026-01-01", "2026-02-01"]).tz_localize("Europe/Berlin")
    frame = pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1], "day": days})
    model = clfreport.compare({"m": frame}, slices=["day"]).results["datasets"][0]["models"][0]
    assert [it["value"] for it in model["slices"]] == ["2026-01-01", "2026-02-01"]


def test_advice_is_keywords_that_work():
    frame = {"y_true": [1, 0], "y_pred": [1, 1], "sample_weight": [3, 1]}
    with pytest.raises(clfreport.Error) as refusal:
        clfreport.compare({"m": frame})
    keywords = [line.removeprefix("# ") for line in str(refusal.value).splitlines() if "=" in line]
    reports = [clfreport.compare({"m": frame}, **eval(f"dict({line})")) for line in keywords]
    assert [value(report, "accuracy") for report in reports] == [0.75, 0.5]


def test_out_of_fold_scores_give_a_threshold_to_ship():
    truth = {"y_true": [1, 0, 0, 1] * 10, "fold": [0, 0, 1, 1] * 10}
    scores = np.array([[0.2, 0.8], [0.4, 0.6], [0.8, 0.2], [0.6, 0.4]] * 10)
    report = clfreport.compare({"m": scores}, truth, tune_threshold={"over_folds": True})
    assert value(report, "recall", "m") == 0.5 and "with a threshold of 0.4" in repr(report)
