"""The model file: versioned JSON, checked in full when it is read. Loading one runs no code."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError
from linsep.base.files import write_atomically
from linsep.data.columns import are_text
from linsep.data.encoding import Encoding
from linsep.learn.decision import Decision
from linsep.model.model import Model
from linsep.model.rule import MAX_DIGITS

FORMAT = "linsep model"
VERSION = 1
_LINKS = {"perceptron": ("none",), "logistic": ("joint", "ovr"), "discriminant": ("joint",)}


def to_json(model: Model) -> dict[str, Any]:
    """The file's content, as plain values."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": model.kind,
        "target": model.target,
        "classes": list(model.classes),
        "settings": {name: _setting(value) for name, value in model.settings.items()},
        "decision": asdict(model.decision),
        "digits": model.digits,
        "grid": model.grid and list(model.grid),
        "codes": None if model.codes is None else model.codes.tolist(),
        "encoding": model.encoding.to_json(),
        "intercept": model.intercept.tolist(),
        "coef": model.coef.tolist(),
    }


def _setting(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_setting, value))
    return "inf" if value == math.inf else value  # JSON has no infinity


def save(model: Model, path: str | Path) -> None:
    """Write a model file. Whatever goes wrong, a file that was there stays whole."""
    # A line for each key: json's own indenting is several times slower, and gives each weight a line.
    lines = [
        f'  "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}'
        for key, value in to_json(model).items()
    ]
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load(path: str | Path) -> Model:
    """Read a model that `linsep fit` or `linsep report` saved.

    >>> from tempfile import TemporaryDirectory
    >>> from linsep.data.dataset import load_dataset
    >>> from linsep.learn.discriminant.settings import DiscriminantSettings
    >>> from linsep.studies.training import Recipe, train_model
    >>> with TemporaryDirectory() as folder:
    ...     save(train_model(load_dataset("iris"), Recipe(DiscriminantSettings())).model, f"{folder}/m.json")
    ...     model = load(f"{folder}/m.json")
    >>> model.predict([[5.1, 3.5, 1.4, 0.2]]).tolist()
    ['setosa']
    """
    content = _read(path)
    version = content.get("version")
    if type(version) is int and version > VERSION:
        raise LinsepError(
            f"{path} is a model file of version {version}, newer than the version {VERSION} that this linsep "
            "reads; upgrade linsep."
        )
    try:
        _require(type(version) is int and version == VERSION, "version", "a version number")
        return _model(content)
    except LinsepError as error:
        raise _damaged(path, str(error).rstrip(".")) from None


def _damaged(path: str | Path, fault: str) -> LinsepError:
    return LinsepError(f"The model file {path} is damaged ({fault}); restore it or fit the model again.")


def _read(path: str | Path) -> dict[str, Any]:
    foreign = LinsepError(f"{path} is not a linsep model file; give one that `linsep fit --out` wrote.")
    try:
        with Path(path).open("rb") as stream:
            raw = stream.read(4096)
            if b"{" not in raw:  # a table, which may be huge
                raise foreign
            raw += stream.read()
    except OSError as error:
        raise LinsepError(
            f"Cannot read the model file {path}: {error.strerror}; give one that fit saved."
        ) from None
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() not in raw:
            raise foreign from None
        where = f" on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise _damaged(path, f"it is cut short or is not JSON{where}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise foreign
    return content


def _require(holds: object, key: str, meaning: str) -> None:
    if not holds:
        raise LinsepError(f'"{key}" must be {meaning}')


def _numbers(content: dict[str, Any], key: str, *shape: int) -> Floats:
    meaning = f"{' × '.join(map(str, shape))} finite number{'s' * (math.prod(shape) != 1)}"
    rows = content[key] if len(shape) == 2 else [content[key]]
    _require(isinstance(rows, list) and len(rows) == math.prod(shape[:-1]), key, meaning)
    for row in rows:
        sized = isinstance(row, list) and len(row) == shape[-1]
        _require(sized and set(map(type, row)) <= {int, float}, key, meaning)
    try:
        values = np.array(rows, dtype=float).reshape(shape)
    except OverflowError:
        values = np.array(math.inf)
    _require(np.isfinite(values).all(), key, meaning)
    return values


def _decision(value: Any, kind: str) -> Decision:
    meaning = f"the link, zero_is_positive and theta of a {kind} model"
    _require(isinstance(value, dict) and value.keys() == asdict(Decision()).keys(), "decision", meaning)
    theta = value["theta"]
    _require(value["link"] in _LINKS[kind] and type(value["zero_is_positive"]) is bool, "decision", meaning)
    _require(theta is None or (type(theta) in (int, float) and 0 <= theta <= 1e308), "theta", "0 or more")
    return Decision(**value)


def _model(content: dict[str, Any]) -> Model:
    for key in Model.__dataclass_fields__:
        _require(key in content, key, "present")
    kind, classes, grid, digits = (content[key] for key in ("kind", "classes", "grid", "digits"))
    _require(kind in list(_LINKS), "kind", f"one of {', '.join(_LINKS)}")
    _require(are_text(content["target"]), "target", "a column's name")
    named = isinstance(classes, list) and are_text(*classes)
    _require(named and len(set(classes)) == len(classes) > 1, "classes", "two or more different names")
    _require(isinstance(content["settings"], dict), "settings", "an object")
    _require(
        digits is None or (type(digits) is int and 1 <= digits <= MAX_DIGITS), "digits", "1 to 15, or null"
    )
    if grid is not None:
        sides = isinstance(grid, list) and [type(side) for side in grid] == [int, int]
        _require(sides and 0 < min(grid) <= max(grid) < 2**31, "grid", "a number of rows and of columns")
    outputs, codes = (1 if len(classes) == 2 else len(classes)), None
    if content["codes"] is not None:
        _require(kind == "perceptron", "codes", "null, except for a perceptron")
        _require(isinstance(content["intercept"], list) and content["intercept"], "intercept", "a list")
        outputs = len(content["intercept"])
        codes = _numbers(content, "codes", len(classes), outputs)
        distinct = len(np.unique(codes, axis=0)) == len(classes)
        _require(distinct and (np.abs(codes) == 1).all(), "codes", "a different ±1 vector for each class")
    try:
        encoding = Encoding.from_json(content["encoding"])
    except LinsepError:
        raise LinsepError('"encoding" must describe the columns') from None
    return Model(
        kind=kind,
        encoding=encoding,
        target=content["target"],
        classes=tuple(classes),
        coef=_numbers(content, "coef", outputs, len(encoding.names)),
        intercept=_numbers(content, "intercept", outputs),
        decision=_decision(content["decision"], kind),
        settings=content["settings"],
        grid=grid and tuple(grid),
        codes=None if codes is None else codes.astype(np.int8),
        digits=digits,
    )
