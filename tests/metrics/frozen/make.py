"""Write small synthetic prediction files, and what scikit-learn says about them, into this folder."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn import metrics

HERE = Path(__file__).parent
ROWS = 80
Array = NDArray[Any]
Answers = dict[str, float]


def averaged(truth: Array, labels: Array, weight: Array | None) -> Answers:
    scorers = {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}
    return {
        f"{name}_{average}": scorer(truth, labels, average=average, sample_weight=weight, zero_division=0)
        for name, scorer in scorers.items()
        for average in ("macro", "weighted", "micro")
    }


def ranked(one_hot: Array, scores: Array, weight: Array | None) -> Answers:
    return {
        "roc_auc_macro": metrics.roc_auc_score(one_hot, scores, sample_weight=weight),
        "roc_auc_weighted": metrics.roc_auc_score(one_hot, scores, average="weighted", sample_weight=weight),
        "average_precision_macro": metrics.average_precision_score(one_hot, scores, sample_weight=weight),
    }


def single_label(truth: Array, scores: Array, weight: Array | None) -> Answers:
    classes = scores.shape[1]
    labels = (scores[:, 1] >= 0.5).astype(int) if classes == 2 else scores.argmax(axis=1)
    on_labels = {
        "accuracy": metrics.accuracy_score,
        "error_rate": metrics.zero_one_loss,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "mcc": metrics.matthews_corrcoef,
        "cohen_kappa": metrics.cohen_kappa_score,
    }
    on_scores = {"log_loss": metrics.log_loss, "brier": metrics.brier_score_loss}
    answers = averaged(truth, labels, weight)
    if classes == 2:
        on_labels |= {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}
        on_scores |= {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
        answers["fbeta"] = metrics.fbeta_score(truth, labels, beta=0.5, sample_weight=weight)
        scores = scores[:, 1]
    else:
        answers |= ranked(np.eye(classes)[truth], scores, weight)
        answers["top_2_accuracy"] = metrics.top_k_accuracy_score(truth, scores, k=2, sample_weight=weight)
    answers |= {key: scorer(truth, labels, sample_weight=weight) for key, scorer in on_labels.items()}
    return answers | {key: scorer(truth, scores, sample_weight=weight) for key, scorer in on_scores.items()}


def multilabel(truth: Array, scores: Array, weight: Array | None) -> Answers:
    labels = scores >= 0.5
    by_row = {
        "subset_accuracy": metrics.accuracy_score(truth, labels, sample_weight=weight),
        "hamming_loss": metrics.hamming_loss(truth, labels, sample_weight=weight),
        "f1_samples": metrics.f1_score(truth, labels, average="samples", sample_weight=weight, zero_division=0),
    }
    return averaged(truth, labels, weight) | ranked(truth, scores, weight) | by_row


def save(name: str, columns: dict[str, Any]) -> None:
    with (HERE / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])


def main() -> None:
    random = np.random.default_rng(11)
    weight = random.lognormal(size=ROWS).round(2)
    weightings = {"plain": None, "weighted": weight}
    answers: dict[str, Any] = {"scikit-learn": sklearn.__version__}
    for name, classes in (("binary", 2), ("multiclass", 4)):
        truth = random.integers(classes, size=ROWS)
        scores = np.array([random.dirichlet(1 + 1.5 * np.eye(classes)[label]) for label in truth])
        if classes == 2:  # One decimal, for ties, zeros and ones.
            scores = np.column_stack([1 - scores[:, 1].round(1), scores[:, 1].round(1)])
        columns = {"y_score": scores[:, 1]} if classes == 2 else {f"prob_{c}": scores[:, c] for c in range(classes)}
        save(name, {"y_true": truth, "w": weight} | columns)
        answers[name] = {key: single_label(truth, scores, weights) for key, weights in weightings.items()}
    present = random.random((ROWS, 3)) < [0.5, 0.3, 0.15]
    scores = (0.25 * present + 0.7 * random.random((ROWS, 3))).round(2)
    columns = {f"true_{label}": present[:, c].astype(int) for c, label in enumerate("abc")}
    save("multilabel", columns | {f"prob_{label}": scores[:, c] for c, label in enumerate("abc")} | {"w": weight})
    answers["multilabel"] = {key: multilabel(present, scores, weights) for key, weights in weightings.items()}
    (HERE / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
