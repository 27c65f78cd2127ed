"""`save`, `build`, `load` and `Report.save`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import clfreport

Y = ["cat", "dog", "dog", "owl"] * 5
SCORES = np.array([[0.1, 0.2, 0.7], [0.2, 0.5, 0.3], [0.6, 0.3, 0.1], [0.8, 0.1, 0.1]] * 5)
CLASSES = np.array(["owl", "dog", "cat"])


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767225600")


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "clfreport", *arguments], check=False, capture_output=True, encoding="utf-8"
    )


def test_what_is_saved_is_found_with_its_parameters():
    params = {"depth": np.int64(8), "lr": 1e-5, "layers": (64, 32), "tag": "007", "api_key": "x", "gap": np.nan}
    clfreport.save("runs/forest", y_true=Y, y_score=SCORES, id=range(20), classes=CLASSES, params=params)
    report = clfreport.build("runs", primary_metric="accuracy")
    (forest,) = report.results["datasets"][0]["models"]
    assert (forest["name"], forest["metrics"]["accuracy"]["value"]) == ("forest", 0.75)
    assert forest["params"] == {"depth": 8, "lr": 1e-5, "layers": [64, 32], "tag": "007", "gap": "NaN"}
    assert json.loads(command("build", "runs", "--primary-metric", "accuracy", "--json").stdout) == report.results
    assert np.array_equal(np.load("runs/forest/predictions.npz")["y_score"], SCORES)


def test_saving_again_replaces_only_what_it_wrote():
    clfreport.save("m", y_true=Y, y_pred=Y, params={"depth": 8})
    clfreport.save("m", y_true=Y, y_pred=Y)
    assert [file.name for file in Path("m").iterdir()] == ["predictions.npz"]
    Path("m/model.yaml").write_text("name: mine")
    clfreport.save("m", y_true=Y, y_pred=Y)
    with pytest.raises(clfreport.Error, match="did not write it"):
        clfreport.save("m", y_true=Y, y_pred=Y, params={"depth": 8})
    assert Path("m/model.yaml").read_text() == "name: mine"


def test_a_saved_report_is_whole_and_opens_again():
    report = clfreport.compare({"m": SCORES}, y_true=Y, classes=CLASSES, report={"formats": ["csv", "latex"]})
    Path("-out").mkdir()
    Path("-out/notes.txt").write_text("mine")
    report.save("-out")
    assert command("verify", "./-out").returncode == 0
    assert Path("-out/notes.txt").exists() and Path("-out/leaderboard.tex").exists()
    again = clfreport.load("-out")
    assert (again.results, repr(again), again._repr_html_()) == (report.results, repr(report), None)

    table = again.to_pandas().query("scope == 'model'").set_index("metric")["value"].dropna()
    stored = report.results["datasets"][0]["models"][0]["metrics"]
    assert len(table) > 5 and table.to_dict() == {key: stored[key]["value"] for key in table.index}

    Path("-out/metrics.csv").write_text("edited")
    with pytest.warns(UserWarning, match="metrics.csv: this file was changed"):
        clfreport.load("-out")


def test_a_report_never_replaces_a_file_of_the_users():
    Path("index.html").write_text("mine")
    with pytest.raises(clfreport.Error, match="index.html"):
        clfreport.compare({"m": Y}, y_true=Y).save(".")
    assert Path("index.html").read_text() == "mine"


def test_a_snapshot_opens():
    report = clfreport.compare({"m": Y}, y_true=Y, archive="archive")
    assert clfreport.load(next(Path("archive/snapshots").iterdir())).results == report.results


def test_a_refusal_has_the_command_lines_message():
    Path("clfreport.yaml").write_text("experiments: [runs]\nbasline: m\n")
    with pytest.raises(clfreport.Error) as refusal:
        clfreport.build("clfreport.yaml")
    assert command("build").stderr == f"error: {refusal.value}\n"
    with pytest.raises(clfreport.Error, match="no metrics.json"):
        clfreport.load(".")


def test_a_refused_file_warns_and_does_not_pass():
    clfreport.save("runs/good", y_true=Y, y_pred=Y)
    Path("runs/predictions.csv").write_text("y_true,y_pred\n")
    with pytest.warns(UserWarning, match="runs/predictions.csv"):
        assert not clfreport.build("runs").passed
