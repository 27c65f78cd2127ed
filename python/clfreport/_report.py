"""A finished report."""

from __future__ import annotations

import html
import io
import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _engine

if TYPE_CHECKING:
    import pandas

SUMS = "SHA256SUMS"
NAME_COLUMNS = ["dataset", "model", "class", "slice", "slice_value", "fold"]
NUMBER_COLUMNS = [
    "value",
    "low",
    "high",
    "baseline_delta",
    "baseline_p_adjusted",
    "against_delta",
    "against_p_adjusted",
]
# In a frame, `#section` would lead to the notebook's own address, and the report's other files are not there.
IN_FRAME = (
    '<base href="about:srcdoc">'
    '<style>a[href]:not([href^="#"], [href^="http"], [download])'
    " { pointer-events: none; color: inherit; text-decoration: none }</style>"
)


class Report:
    """What `compare`, `build` and `load` return. It is held in memory, and shows itself in a notebook."""

    __module__ = "clfreport"

    results: dict[str, Any]
    """`metrics.json`."""

    def __init__(self, folder: Path, leaderboard: str) -> None:
        names = [line.split("  ", 1)[1] for line in (folder / SUMS).read_text("utf-8").splitlines()]
        self._files = {name: (folder / name).read_bytes() for name in [*names, SUMS]}
        self._leaderboard = leaderboard
        self.results = json.loads(self._files["metrics.json"])

    @property
    def passed(self) -> bool:
        """No finding is an error and no gate failed: the command line would exit with 0."""
        is_complete = all(finding["severity"] != "error" for finding in self.results["findings"])
        return is_complete and all(gate["status"] != "failed" for gate in self.results["gates"])

    def to_pandas(self) -> pandas.DataFrame:
        """`metrics.csv`: a row for each metric of each model, class, slice, fold and seed."""
        import pandas

        if "metrics.csv" not in self._files:
            raise _engine.Error("this report has no metrics.csv. Add `csv` to `report.formats`.")
        table = pandas.read_csv(
            io.BytesIO(self._files["metrics.csv"]),
            # A class may be called `007` or `NA`.
            dtype=dict.fromkeys(NAME_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
            # Older versions of pandas drop a last digit by default.
            converters=dict.fromkeys(NUMBER_COLUMNS, lambda text: float(text or "nan")),
        )
        # The file guards a name that a spreadsheet would take for a formula.
        for column in NAME_COLUMNS:
            if table[column].notna().any():
                table[column] = table[column].str.replace(r"^'(?=\s*[=+\-@])", "", regex=True)
        return table

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the report's folder. It replaces an earlier report there, and never a file of yours."""
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in self._files.items():
                path = Path(scratch, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            _engine.run(["copy", "--", scratch, os.fspath(folder)])

    def __repr__(self) -> str:
        return self._leaderboard

    def _repr_html_(self) -> str | None:
        """The page in a sandboxed frame, so that its styles and its script cannot reach the notebook.

        An untrusted notebook removes the frame, so the leaderboard is also there as text.
        """
        if "index.html" not in self._files:
            return None
        page = self._files["index.html"].decode("utf-8").replace("<head>", f"<head>{IN_FRAME}", 1)
        return (
            f'<iframe title="{html.escape(self.results["title"])}" sandbox="allow-scripts allow-downloads" '
            'width="100%" height="800" style="border: 1px solid #8884; box-sizing: border-box; resize: vertical" '
            f'srcdoc="{html.escape(page)}"></iframe>'
            "<details><summary>The leaderboard as text. If no report shows above it, trust this notebook.</summary>"
            f"<pre>{html.escape(self._leaderboard)}</pre></details>"
        )
