"""Makes named columns of whatever holds predictions. No library is imported: each is known by its methods."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ._engine import Error

# A column is a NumPy array or a list.
Table = dict[str, Any]


class Singles(list[Any]):
    """Numbers that were in single precision. As doubles, a score of 0.7 would be below a threshold of 0.7."""


def is_table(data: Any) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "columns")


def table(data: Any, where: str) -> Table:
    """`data` maps names to columns, or is a data frame. `where` names it in messages."""
    if hasattr(data, "collect") and not hasattr(data, "iloc"):
        raise Error(f"{where}: it is a lazy frame. Collect it first.")
    names = list(data) if isinstance(data, Mapping) else list(getattr(data, "column_names", data.columns))
    if len({str(name) for name in names}) < len(names):
        raise Error(f"{where}: two of its columns have one name.")
    columns: Table = {}
    for name in names:
        values = data[name]
        if is_table(values):
            # As in {"y_score": DataFrame(probabilities, columns=classes)}.
            columns |= {f"{name}_{label}": column(values[label], f"{where}, {name}") for label in _labels(values)}
        elif values is not None:
            columns[str(name)] = column(values, f"{where}, {name}")
    return columns


def _labels(data: Any) -> list[Any]:
    return list(data if isinstance(data, Mapping) else data.columns)


def _has_array_for_each_label(data: Any, y_true: Any) -> bool:
    """A list of batches looks the same, but for the shape of the truth."""
    if not isinstance(data, list) or y_true is None or len(y_true) == 0:
        return False
    is_of_all_rows = all(getattr(it, "shape", None) == (len(y_true), 2) for it in data)
    return is_of_all_rows and len(data) > 1


def predictions(data: Any, y_true: Any, where: str) -> Table:
    """A table as it is. Otherwise what `predict` or `predict_proba` returned."""
    if is_table(data):
        return table(data, where)
    if _has_array_for_each_label(data, y_true):
        # With several labels, `predict_proba` gives an array for each: the probabilities of absent and present.
        first, *others = data
        matrix = first[:, [1] * len(data)]
        for place, other in enumerate(others, start=1):
            matrix[:, place] = other[:, 1]
        data = matrix
    values = column(data, where)
    # The program takes a lone column of fractions for scores, whatever its name.
    first = _plain(values[0]) if len(values) else None
    return {"y_score" if isinstance(first, list) and any(isinstance(it, float) for it in first) else "y_pred": values}


def column(values: Any, where: str) -> Any:
    """An array where NumPy holds the values as they are, and otherwise a list."""
    cells = _cells(values, where)
    if not isinstance(cells, list):
        return cells
    kinds = [
        getattr(values, "dtype", None),
        getattr(values, "type", None),
        *(getattr(it, "dtype", None) for it in cells[:1]),
    ]
    # Arrow calls a single "float".
    is_single = any(re.search(r"float(32|16)|\b(half)?float\b", str(kind), re.IGNORECASE) for kind in kinds)
    return Singles(cells) if is_single else cells


def _cells(values: Any, where: str) -> Any:
    if isinstance(values, (str, bytes, set, frozenset)) or not (
        isinstance(values, Iterable) or hasattr(values, "shape")
    ):
        raise Error(
            f"{where}: give a value for each row, as an array, a list or a series. This is of type {type(values).__name__}."
        )
    if hasattr(values, "detach"):  # PyTorch
        return values.detach().cpu().tolist()
    if hasattr(values, "toarray"):  # SciPy's sparse matrices
        return values.toarray()
    if hasattr(values, "to_pylist"):  # Arrow
        return values.to_pylist()
    if hasattr(values, "null_count"):  # polars, which does not need NumPy
        return values.to_list()
    if hasattr(values, "isna"):  # pandas
        # NumPy would hold integers with a gap as floats, and lose digits.
        if values.isna().any() and getattr(values.dtype, "kind", "") != "f" or not hasattr(values.dtype, "char"):
            return [None if is_missing else value for value, is_missing in zip(values.tolist(), values.isna().tolist())]
        values = values.to_numpy()
    if not hasattr(values, "dtype") or not hasattr(values, "tobytes"):
        return values.tolist() if hasattr(values, "tolist") else list(values)
    if values.ndim not in (1, 2):
        raise Error(f"{where}: the array has the shape {values.shape}, not (rows,) or (rows, classes).")
    if values.dtype.kind == "M":
        # `tolist` would give nanoseconds as integers.
        return values.astype("datetime64[us]").tolist()
    is_masked = hasattr(values, "mask")
    return values if values.dtype.kind in "biuf" and values.dtype.itemsize <= 8 and not is_masked else values.tolist()


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(item) for item in value] if isinstance(value, (list, tuple)) else value


def indexes(data: Any) -> list[Any]:
    """The pandas index of `data`, or those of its columns, but for any that only counts the rows."""
    return [it for it in _all_indexes(data) if any(it.names) or it.tolist() != list(range(len(it)))]


def _all_indexes(data: Any) -> list[Any]:
    parts = data.values() if isinstance(data, Mapping) else [data]
    return [part.index for part in parts if hasattr(part, "iloc")]


def check_order(y_true: Any, models: Mapping[str, Any]) -> None:
    """Refuses series that are matched by position although their indexes say that they stand in different orders.

    A prediction's index that only counts says nothing: it is what `Series(model.predict(X))` has. That of the truth does.
    """
    found = (indexes(y_true) or _all_indexes(y_true))[:1]
    for name, data in models.items():
        found += indexes(data)
        shared_index(found, str(name))


def shared_index(found: list[Any], where: str) -> Any:
    """The first of several indexes whose rows are to be matched by position."""
    for other in found[1:]:
        if not other.equals(found[0]) and len(other) == len(found[0]) and other.isin(found[0]).all():
            raise Error(
                f"{where}: its pandas indexes hold the same rows in different orders, and rows are matched by "
                "position. Put them in one order, as with predictions.loc[y_true.index]."
            )
    return found[0] if found else None


def with_index(columns: Table, index: Any) -> Table:
    """The index as the first columns, where the program looks for an id. It is left out if it cannot be one."""
    if index is None or not (index.is_unique or any(index.names)):
        return columns
    names = [str(name or ("index" if index.nlevels == 1 else f"level_{at}")) for at, name in enumerate(index.names)]
    return {name: column(index.get_level_values(at), name) for at, name in enumerate(names)} | columns


def with_truth(columns: Table, truth: Any, where: str) -> Table:
    if "y_true" in columns and _plain(columns["y_true"]) != _plain(truth):
        raise Error(f"{where}: its own column y_true differs from the argument y_true. Give only one of the two.")
    return columns | {"y_true": truth}


def check_lengths(columns: Table, where: str) -> None:
    if not columns:
        raise Error(f"{where}: it has no columns. Give y_pred, y_score or both.")
    (first, expected), *others = ((name, len(values)) for name, values in columns.items())
    for name, rows in others:
        if rows != expected:
            raise Error(f"{where}: {name} has {rows:,} rows, and {first} has {expected:,}.")
