"""Which class each record of a pattern file belongs to, and which target vector stands for each class."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Ints

Vector = tuple[int, ...]


def is_one_hot(vector: Vector) -> bool:
    return len(vector) > 1 and vector.count(1) == 1


def spell(vector: Vector) -> str:
    return " ".join(map(str, vector))


def _without_font(label: str) -> str:
    """A1, A2 and A3 are one letter in three fonts."""
    return label.rstrip("0123456789").rstrip(" _-") or label


def _match(names: Sequence[str], targets: Sequence[Vector], fixed: Sequence[Vector]) -> dict[Vector, str]:
    """Pair names with vectors, the most frequent pairs first. If given, only `fixed` vectors are used."""
    distinct = list(dict.fromkeys(names))
    in_order = set(zip(distinct, fixed, strict=False))
    allowed = set(fixed or targets)
    votes = Counter(zip(names, targets, strict=True))
    named: dict[Vector, str] = {}
    unplaced = dict.fromkeys(distinct)
    for name, vector in sorted(votes, key=lambda pair: (-votes[pair], pair not in in_order)):
        if vector in allowed and vector not in named and name in unplaced:
            named[vector] = name
            del unplaced[name]
    return named | dict(zip((vector for vector in fixed if vector not in named), unplaced, strict=False))


def _agreement(names: Sequence[str], targets: Sequence[Vector], named: dict[Vector, str]) -> int:
    """How many records bear their target's name; 0 where the names identify records, not classes."""
    placed = set(named.values())
    agreeing = sum(named.get(target) == name for name, target in zip(names, targets, strict=True))
    strays = sum(name not in placed for name in names)
    tells_apart = len(placed) > 1 or len(set(targets)) == 1
    return agreeing if tells_apart and 2 * agreeing > len(names) and 5 * strays <= len(names) else 0


def name_classes(
    labels: Sequence[str], targets: Sequence[Vector]
) -> tuple[dict[Vector, str], list[str] | None]:
    """Each class's vector and name, in output order, and the class name on each record's label line.

    The second is None where the label lines name no classes; the classes are then named after their vectors.
    """
    outputs = len(targets[0])
    fixed: list[Vector] = [(-1,), (1,)] if outputs == 1 else []
    if 2 * sum(map(is_one_hot, targets)) > len(targets) and _one_hot_is_meant(labels, targets):
        fixed = [(-1,) * on + (1,) + (-1,) * (outputs - on - 1) for on in range(outputs)]
    readings = [[_without_font(label) for label in labels], list(labels)]
    matches = [_match(names, targets, fixed) for names in readings]
    scores = [_agreement(names, targets, named) for names, named in zip(readings, matches, strict=True)]
    best = scores.index(max(scores))
    named = matches[best] if scores[best] else {}
    vectors = fixed or [vector for vector in dict.fromkeys(targets) if vector in named or not named]
    taken = set(named.values())
    classes = {}
    for vector in vectors:
        spare = f"output {vector.index(1) + 1}" if fixed and outputs > 1 else spell(vector)
        classes[vector] = named.get(vector) or (f"({spare})" if spare in taken else spare)
    return classes, readings[best] if named else None


def _one_hot_is_meant(labels: Sequence[str], targets: Sequence[Vector]) -> bool:
    """False where a class has a vector of another kind all to itself, such as all -1 for "none of these"."""
    names = [_without_font(label) for label in labels]
    if len(set(names)) == 1:
        names = list(labels)
    with_one_hot = {name for name, target in zip(names, targets, strict=True) if is_one_hot(target)}
    return len(set(names)) <= len(targets[0]) or with_one_hot == set(names)


def output_names(classes: Sequence[str], codes: Ints) -> tuple[str, ...]:
    """An output that is +1 in the vector of one class alone bears that class's name."""
    owners = [np.flatnonzero(column > 0) for column in codes.T]
    return tuple(
        classes[owner[0]] if len(owner) == 1 else f"output {output}" for output, owner in enumerate(owners, 1)
    )
