"""The grid of a sweep: from "NAME=V,V…" to a recipe for every combination."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from itertools import product
from math import prod
from typing import Any, TypeAlias, get_args

from linsep.base.errors import LinsepError, check_choice, check_limit
from linsep.base.progress import note
from linsep.data.cells import counted
from linsep.learn.train import Settings
from linsep.studies.training import Recipe

MAX_SETTINGS = 100_000

Grid: TypeAlias = dict[str, tuple[Any, ...]]

_KINDS = tuple(dict.fromkeys(learner.kind for learner in get_args(Settings)))
_RECIPE_CHOICES: dict[str, tuple[Any, ...]] = {
    "model": _KINDS,
    "log": (False, True),
    "degree": (1, 2),
    "class_weight": (None, "balanced"),
}
# A default shows what kind of value a parameter takes.
DEFAULTS = {field.name: field.default for learner in get_args(Settings) for field in fields(learner)}
DEFAULTS |= {name: choices[0] for name, choices in _RECIPE_CHOICES.items()}
_NAMES = {name.lower(): name for name in DEFAULTS} | {"random_state": "seed"}
_WORDS = {"none": None, "true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


@dataclass(frozen=True)
class Setting:
    values: dict[str, Any]  # by the grid's names; one that this setting's learner lacks is absent
    recipe: Recipe


def parameters_of(kind: str) -> set[str]:
    return {field.name for learner in get_args(Settings) if learner.kind == kind for field in fields(learner)}


def parse_grid(texts: Sequence[str]) -> Grid:
    """
    >>> parse_grid(["eta0=0.1,1", "max-iter=1..3", "tol=none"])
    {'eta0': (0.1, 1.0), 'max_iter': (1, 2, 3), 'tol': (None,)}
    """
    grid: Grid = {}
    for text in texts:
        word, _, listed = text.partition("=")
        if not listed.strip(", "):
            raise LinsepError(f"--grid takes NAME=VALUE,VALUE…, such as eta0=0.1,1, not {text!r}.")
        name = _name(word)
        if name in grid:
            raise LinsepError(f"--grid names {name} twice; list all its values in one --grid.")
        parts = [part for piece in listed.split(",") if piece.strip() for part in _spelled_out(piece.strip())]
        grid[name] = tuple(dict.fromkeys(_value(name, part) for part in parts))
    _check_size(prod(map(len, grid.values())))
    return grid


def expand_grid(grid: Grid, bases: Mapping[str, Recipe]) -> list[Setting]:
    """Every combination, the last name changing fastest. `bases` has each kind of model's recipe to vary.

    A combination that its learner refuses is left out with a note. A value that is in no other is an error.
    """
    settings: list[Setting] = []
    refused: list[tuple[dict[str, Any], LinsepError]] = []
    for kind, base in bases.items():
        # Built from plain dictionaries: `dataclasses.replace` would take as long as a small fit.
        learner, given = type(base.settings), asdict(base.settings)
        own = [name for name in grid if name in given]
        preparing = [name for name in grid if name in _RECIPE_CHOICES and name != "model"]
        prepared = {name: value for name, value in vars(base).items() if name != "settings"}
        names = [name for name in grid if name in own or name in preparing]
        fixed = {"model": kind} if "model" in grid else {}
        for combination in product(*(grid[name] for name in names)):
            values = dict(zip(names, combination, strict=True))
            try:
                varied = learner(**given | {name: values[name] for name in own})
            except LinsepError as error:
                refused.append((values, error))
                continue
            recipe = Recipe(varied, **prepared | {name: values[name] for name in preparing})
            settings.append(Setting(fixed | values, recipe))
    tried = {item for setting in settings for item in setting.values.items()}
    for values, refusal in refused:
        if not tried.issuperset(values.items()):
            raise refusal
    if unused := [name for name in grid if (name, grid[name][0]) not in tried]:
        raise LinsepError(f"{unused[0]} is not a parameter of {' or '.join(bases)}; take it out of --grid.")
    if refused:
        note(f"Left out {counted(len(refused), 'combination')} that cannot be trained: {refused[0][1]}")
    return settings


def value_text(value: Any) -> str:
    """A value as --grid takes it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(map(value_text, value))
    return str(value).removesuffix(".0")


def _check_size(settings: int) -> None:
    check_limit("settings", settings, MAX_SETTINGS, "give --grid fewer values")


def _name(word: str) -> str:
    key = word.strip().lstrip("-").replace("-", "_").lower()
    if key not in _NAMES:
        near = get_close_matches(key, _NAMES, 1)
        remedy = f"did you mean {_NAMES[near[0]]}?" if near else f"it can vary {', '.join(DEFAULTS)}."
        raise LinsepError(f"--grid knows no parameter {word!r}; {remedy}")
    return _NAMES[key]


def _spelled_out(text: str) -> list[str]:
    """FIRST..LAST stands for the whole numbers from one to the other."""
    ends = re.fullmatch(r"(\d{1,12})\.\.(\d{1,12})", text)
    if not ends:
        return [text]
    first, last = sorted(map(int, ends.groups()))
    _check_size(last - first + 1)
    return [str(number) for number in range(first, last + 1)]


def _value(name: str, text: str) -> Any:
    default = DEFAULTS[name]
    value: Any = _WORDS.get(text.lower(), text.lower())
    if isinstance(default, bool):
        value = {"0": False, "1": True}.get(value, value)
        check_choice(name, value, (True, False))
    elif isinstance(value, bool):
        value = text
    elif isinstance(default, int):
        if not text.isdecimal():
            raise LinsepError(f"{name} takes whole numbers, 0 or more, not {text!r}.")
        value = int(text)
    elif value is not None:
        # Anything else is left for the learner's settings to judge.
        with suppress(ValueError):
            value = float(text)
    if name in _RECIPE_CHOICES:
        check_choice(name, value, _RECIPE_CHOICES[name])
    return (value,) if isinstance(default, tuple) else value
