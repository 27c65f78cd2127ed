"""Fits the program's messages to a caller of `compare`, who has keywords and no files."""

from __future__ import annotations

import re

from ._files import CONFIG, NOTES

# A config line to paste, perhaps as a comment.
SETTING = re.compile(r"^(# )?([a-z_]+): ([\[{\"].*|\S+)$", re.MULTILINE)
# The scalars of such a line: in double quotes, in single quotes or plain.
SCALAR = re.compile(r""" "(?:\\.|[^"\\])*" | '(?:''|[^'])*' | [^\s,:\[\]{}]+ """, re.VERBOSE)
WORDS = {"true": "True", "false": "False", "null": "None"}


def for_compare(message: str) -> str:
    message = re.sub(rf"^{re.escape(CONFIG)}(, line \d+)?: ", "", message)
    message = re.sub(rf"^#.*/{re.escape(NOTES)}:$", "# As keywords of compare():", message, flags=re.MULTILINE)
    message = SETTING.sub(_as_keyword, message)
    return re.sub(r"/predictions\.(npz|json)\b", "", message)


def _as_keyword(line: re.Match[str]) -> str:
    comment, key, value = line[1] or "", line[2], SCALAR.sub(_as_literal, line[3])
    if key == "truth":
        return f"{comment}y_true=TRUE_LABELS"
    hint = "  # for scikit-learn's predict_proba: classes=model.classes_" if key == "classes" else ""
    return f"{comment}{key}={value}{hint}"


def _as_literal(scalar: re.Match[str]) -> str:
    text = scalar[0]
    if text.startswith("'"):
        return repr(text[1:-1].replace("''", "'"))
    if text.startswith('"') or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return text
    return WORDS.get(text, f'"{text}"')
