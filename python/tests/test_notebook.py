"""The example notebook, in a real kernel."""

from pathlib import Path

import nbclient
import nbformat


def test_the_example_runs_and_shows_its_reports(tmp_path):
    notebook = nbformat.read(Path(__file__).parent.parent / "example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.output_type for output in outputs] == ["execute_result"] * 4
    models, passed, table, sweep = (output.data for output in outputs)
    assert models["text/html"].startswith("<iframe") and "has the best F1" in models["text/plain"]
    assert passed["text/plain"] == "True" and "large" in table["text/plain"]
    assert "C&quot; mattered most" in sweep["text/html"]
