"""The public functions."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Union

from . import _advice, _engine, _files, _tables
from ._engine import Error
from ._files import CONFIG, NOTES
from ._report import Report
from ._tables import Table

StrPath = Union[str, "os.PathLike[str]"]


# By this first line `save` knows a model.yaml for its own.
SIGNATURE = "# Written by clfreport.save, which replaces it.\n"


def compare(models: Mapping[str, Any], y_true: Any = None, **config: Any) -> Report:
    """Measures and compares models whose predictions are in memory.

    `models` maps each name to a data frame, to a dict of columns such as `y_pred` and `y_score`, or simply to what
    `predict` or `predict_proba` returned. `y_true` holds the true labels in the same order. It may be a table, with
    further columns such as `id` or those of `slices`, and is not needed if each model has its own.

    Further keywords are the keys of `clfreport.yaml`, such as `baseline`, `classes` and `gates`. Nothing is written
    unless `output` or `archive` is among them. Raises `Error` if the config or any model is refused.
    """
    if not isinstance(models, Mapping) or not models:
        raise Error('`models` must map each model\'s name to its predictions, as in {"forest": predictions}.')
    if "experiments" in config:
        raise Error("`compare` takes its models from memory. For `experiments`, write a config and call `build`.")
    config = _with_absolute_paths(_with_keys_for_flags(_files.plain(config)))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "models")
        truth_is_apart = _tables.is_table(y_true)
        tables = _tables_of(models, None if truth_is_apart else y_true)
        for folder, (name, columns) in zip(_folder_names(tables), tables.items()):
            (root / folder).mkdir(parents=True)
            _files.write_table(columns, root / folder)
            (root / folder / NOTES).write_text(_files.yaml({"name": name}), "utf-8")
        if truth_is_apart:
            truth = _truth_table(y_true)
            # With no column in common, nothing but position can join a model to the truth.
            unkeyed = [name for name, columns in tables.items() if truth.keys().isdisjoint(columns)]
            _tables.check_order(y_true, {name: data for name, data in models.items() if str(name) in unkeyed})
            config["truth"] = _truth_file(truth, config.get("truth"), root)

        entry: dict[str, Any] = {"path": ".", "files": "{model}/predictions.*", "exclude": [CONFIG]}
        # One named dataset, so that a model with other rows is flagged and not ranked on its own.
        is_divided = isinstance(config.get("columns"), dict) and "dataset" in config["columns"]
        entry["dataset"] = config.pop("dataset", None if is_divided else "predictions")
        report, settings = Path(scratch, "report"), {"experiments": [entry], **config}
        (root / CONFIG).write_text(_files.yaml(settings), "utf-8")
        try:
            outcome = _engine.run(["build", f"--{'copy-to' if config.get('output') else 'output'}={report}"], root)
        except Error as error:
            raise Error(_advice.for_compare(str(error))) from None
        if outcome.refusals:
            raise Error(_advice.for_compare("\n".join(outcome.refusals)))
        _engine.warn(outcome.warnings)
        return Report(report, outcome.output)


def _tables_of(models: Mapping[str, Any], y_true: Any) -> dict[str, Table]:
    """Each model's columns, with the labels of `y_true` among them."""
    tables = {str(name): _tables.predictions(data, y_true, str(name)) for name, data in models.items()}
    if len({name.strip() for name in tables if name.strip()}) < len(models):
        raise Error("each model needs a name of its own, and not a blank one.")
    truth = None if y_true is None else _tables.column(y_true, "y_true")
    if truth is not None:
        _tables.check_order(y_true, models)
    # Where only some models have an id column, an index would be the id of the others.
    have_like_columns = (
        len({frozenset(it for it in table if not it.startswith("y_")) for table in tables.values()}) == 1
    )
    for (name, columns), data in zip(tables.items(), models.values()):
        index = _tables.shared_index(_tables.indexes(y_true) + _tables.indexes(data), name)
        if truth is not None:
            columns = _tables.with_truth(columns, truth, name)
            index = index if have_like_columns and _tables.indexes(y_true) else None
        _tables.check_lengths(columns, name)
        tables[name] = _tables.with_index(columns, index)
    return tables


def _truth_table(y_true: Any) -> Table:
    columns = _tables.table(y_true, "y_true")
    _tables.check_lengths(columns, "y_true")
    return _tables.with_index(columns, _tables.shared_index(_tables.indexes(y_true), "y_true"))


def _truth_file(truth: Table, settings: Any, root: Path) -> dict[str, Any]:
    (root / "y_true").mkdir()
    path = _files.write_table(truth, root / "y_true")
    return {**(settings if isinstance(settings, dict) else {}), "path": path.relative_to(root).as_posix()}


def _folder_names(names: Iterable[str]) -> list[str]:
    """As near to the models' names as any file system allows, since messages name the files."""
    taken = {"y_true", "con", "prn", "aux", "nul"}
    folders = []
    for name in names:
        folder = plain = re.sub(r"[^A-Za-z0-9-]+", "_", name).strip("_")[:60] or "model"
        while folder.lower() in taken:
            folder = f"{plain}_{len(taken)}" if folder == plain else f"{folder}_"
        taken.add(folder.lower())
        folders.append(folder)
    return folders


def _with_keys_for_flags(config: dict[str, Any]) -> dict[str, Any]:
    """Takes `explain=True` and `group` as `build` does."""
    if isinstance(config.get("explain"), bool):
        config["explain"] = "all" if config["explain"] else None
    if "group" in config:
        config["columns"] = {**(config.get("columns") or {}), "group": config.pop("group")}
    return config


def _with_absolute_paths(config: dict[str, Any]) -> dict[str, Any]:
    """The config is in a temporary folder, and the user's paths are from the working one."""
    if str(config.get("against")).startswith("git:"):
        raise Error("`against='git:…'` needs prediction files in a repository. `save` them, then call `build`.")
    places = [(config, key) for key in ["output", "against", "archive", "truth"]]
    nested = [("archive", "path"), ("truth", "path"), ("report", "templates"), ("report", "font")]
    places += [(config[key], inner) for key, inner in nested if isinstance(config.get(key), dict)]
    for holder, key in places:
        if isinstance(holder.get(key), str):
            holder[key] = os.path.abspath(holder[key])
    return config


def save(
    folder: StrPath, *, params: Mapping[str, Any] | None = None, classes: Iterable[Any] | None = None, **columns: Any
) -> None:
    """Writes one model's predictions where `build` will find them. The folder's name is the model's.

    The keywords are its columns: `y_true`, `y_pred`, `y_score`, `id`, and any others, such as those of `slices`.
    `params` are shown in the report. `classes` names the columns of a matrix of scores, as `classes_` does.
    """
    folder = Path(folder)
    table = _tables.table(columns, str(folder))
    _tables.check_lengths(table, str(folder))
    table = _tables.with_index(table, _tables.shared_index(_tables.indexes(columns), str(folder)))
    given = {"params": params, "classes": None if classes is None else list(classes)}
    settings = {key: value for key, value in given.items() if value is not None}

    notes = folder / NOTES
    owns_notes = not notes.exists() or notes.read_text("utf-8", "replace").startswith(SIGNATURE)
    if settings and not owns_notes:
        raise Error(f"{notes}: `save` did not write it, and leaves it alone. Put {' and '.join(settings)} there.")
    folder.mkdir(parents=True, exist_ok=True)
    # A hidden folder, so that a `build` meanwhile sees no half-written file.
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        written = _files.write_table(table, Path(scratch))
        for other in (folder / name for name in [_files.ARRAYS, _files.RECORDS] if name != written.name):
            if other.exists():
                raise Error(f"{other}: it would be a second model beside {written.name}. Remove it first.")
        written.replace(folder / written.name)
    if settings:
        notes.write_text(SIGNATURE + _files.yaml(settings), "utf-8")
    elif owns_notes:
        notes.unlink(missing_ok=True)


def build(
    *targets: StrPath,
    output: StrPath | None = None,
    baseline: str | None = None,
    positive_label: Any = None,
    primary_metric: str | None = None,
    truth: StrPath | None = None,
    group: str | None = None,
    explain: bool = False,
    against: StrPath | None = None,
    archive: StrPath | None = None,
    accept: bool = False,
    threads: int | None = None,
) -> Report:
    """Does what `clfreport build` does. `targets` are a config, or folders and files; the keywords are its flags.

    A failed gate is no error: ask `passed`. Nor is a refused file beside others that were read, which gives a warning.
    """
    values = {
        "output": output,
        "baseline": baseline,
        "positive-label": positive_label,
        "primary-metric": primary_metric,
        "truth": truth,
        "group": group,
        "against": against,
        "archive": archive,
        "threads": threads,
    }
    flags = [f"--{flag}={_files.plain(value)}" for flag, value in values.items() if value is not None]
    flags += [f"--{flag}" for flag, is_set in {"explain": explain, "accept": accept}.items() if is_set]
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        outcome = _engine.run(["build", *flags, f"--copy-to={report}", "--", *(os.fspath(it) for it in targets)])
        _engine.warn(outcome.refusals + outcome.warnings)
        return Report(report, outcome.output)


def load(folder: StrPath) -> Report:
    """Opens a report's folder, or a snapshot of an archive."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        outcome = _engine.run(["copy", "--", os.fspath(folder), str(report)])
        _engine.warn(outcome.warnings)
        return Report(report, outcome.output)
