"""Writes columns and settings as files that the program reads, with every digit."""

from __future__ import annotations

import array
import datetime
import itertools
import json
import math
import os
import re
import struct
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ._tables import Singles, Table

CONFIG, NOTES = "clfreport.yaml", "model.yaml"
ARRAYS, RECORDS = "predictions.npz", "predictions.json"
BYTE_ORDER = "<" if sys.byteorder == "little" else ">"
# An array pads all text to the longest. Past this many bytes of padding, JSON is the smaller file.
MOST_PADDING = 64 << 20
# JSON allows these raw, and YAML does not.
NOT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Array(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    data: bytes


def write_table(columns: Table, folder: Path) -> Path:
    """As NumPy's `.npz`, which both sides handle without turning numbers into text."""
    arrays = {name: array for name, values in columns.items() if (array := _array(values)) is not None}
    if len(arrays) < len(columns):
        cells = {name: _without_nan(plain(values)) for name, values in columns.items()}
        (folder / RECORDS).write_text(json.dumps(cells), "utf-8")
        return folder / RECORDS
    with zipfile.ZipFile(folder / ARRAYS, "w") as archive:
        for name, (dtype, shape, data) in arrays.items():
            # https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
            header = repr({"descr": dtype, "fortran_order": False, "shape": shape}).encode()
            header += b" " * (-(len(header) + 11) % 64) + b"\n"
            # A bare `ZipInfo` has a fixed date, so the same columns give the same bytes.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                member.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header)
                member.write(data)
    return folder / ARRAYS


def _array(values: Any) -> Array | None:
    if not isinstance(values, list):
        return Array(values.dtype.str, tuple(values.shape), values.tobytes())
    code = "f" if isinstance(values, Singles) else "d"
    cells = itertools.chain.from_iterable(values) if set(map(type, values)) == {list} else values
    if not set(map(type, cells)) <= {bool, int, float, str, type(None)}:
        values = plain(values)
    if set(map(type, values)) == {list} and len(set(map(len, values))) == 1:
        width = len(values[0])
        matrix = _numbers(list(itertools.chain.from_iterable(values)), (len(values), width), code)
        # A lone score in a list is a column, and a lone label in a list is a set of labels.
        return matrix if matrix and (width > 1 or "f" in matrix.dtype) else _texts(values)
    return _numbers(values, (len(values),), code) or _texts(values)


def _numbers(values: list[Any], shape: tuple[int, ...], float_code: str) -> Array | None:
    types = set(map(type, values))
    if types == {bool}:
        return Array("|b1", shape, bytes(values))
    if types == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return Array(f"{BYTE_ORDER}i8", shape, array.array("q", values).tobytes())
    if types == {float} or types == {int, float} and all(abs(it) <= 2**53 for it in values if type(it) is int):
        floats = array.array(float_code, values)
        return Array(f"{BYTE_ORDER}f{floats.itemsize}", shape, floats.tobytes())
    return None


def _texts(values: list[Any]) -> Array | None:
    """Cells as a CSV file would hold them. None if one long text would pad all the others."""
    texts = [value if type(value) is str else _text(value) for value in values]
    # Labels repeat, so each is encoded once.
    encoded = {text: text.encode("utf-8", "replace") for text in set(texts)}
    width = max(map(len, encoded.values()), default=0) or 1
    if width * len(texts) - sum(map(len, texts)) > MOST_PADDING:
        return None
    padded = {text: cell.ljust(width, b"\0") for text, cell in encoded.items()}
    return Array(f"|S{width}", (len(texts),), b"".join(map(padded.__getitem__, texts)))


def _text(value: Any) -> str:
    if value is None or isinstance(value, float) and math.isnan(value):
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (list, dict)) else str(value)


def _without_nan(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def plain(value: Any) -> Any:
    """With only the types of JSON. Anything else, such as an estimator among the parameters, becomes its text."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(plain, value), key=str)
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "to_list"):
        return plain(value.to_list())
    if isinstance(value, datetime.datetime):
        # As the program shows Parquet's: in local time, and as the date alone at midnight.
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # An IntEnum equals its number, and a class of text its text.
    if isinstance(value, int):
        return int(value)
    return str.__str__(value) if isinstance(value, str) else str(value)


def yaml(settings: Mapping[str, Any]) -> str:
    """JSON is YAML."""
    text = json.dumps(plain(settings), ensure_ascii=False, indent=2)
    return NOT_FOR_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"
