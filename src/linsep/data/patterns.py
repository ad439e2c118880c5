"""Pattern files: each record is a grid of pixels, a line of ±1 targets and a label line."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError, check_choice, check_limit
from linsep.data.cells import quoted
from linsep.data.pattern_classes import Vector, name_classes, spell
from linsep.data.pattern_records import Header, Record, read_header, read_lines, read_records

HEADER_FORMS = ("titled", "grid", "bare", "line", "none")
MAX_OUTPUTS = 1000
_MOST_NOTES = 20


@dataclass(frozen=True)
class Patterns:
    inputs: Floats  # (records, pixels), row by row
    targets: NDArray[np.int8]  # (records, outputs), as the file has them
    labels: tuple[str, ...]  # as the file has them: A1, B1, …
    grid: tuple[int, int]  # rows, columns
    lines: tuple[int, ...]  # where each record starts
    notes: tuple[str, ...]
    classes: tuple[str, ...]  # A, B, …; in output order where each class has an output
    y: NDArray[np.int32]  # each record's class, by its label line
    codes: NDArray[np.int8]  # (classes, outputs): the target vector that stands for each class
    title: str = ""
    header: str = "grid"  # one of HEADER_FORMS


def looks_like_patterns(head: str) -> bool:
    """Whether the start of a file is that of a pattern file, and not of a table."""
    lines = read_lines(head)
    header = read_header(lines)
    records = [(rows, label) for rows, label in read_records(lines[header.size :]) if rows and label]
    sound = [
        rows
        for rows, label in records
        if len(rows) > 1
        and set(rows[-1].values) <= {-1, 0, 1}
        # A table's row with a missing cell is as wide as the row above it.
        and (len(label.values) == 1 or len(label.values) != len(rows[-1].values) or rows[-1].after_blank)
    ]
    if 2 * len(sound) <= len(records):
        return False
    return len(header.counts) > 2 or len(sound) > 1 or sound[0][-1].after_blank


def parse_patterns(text: str, source: str) -> Patterns:
    """Read the text of a pattern file. `source` names it in messages.

    >>> patterns = parse_patterns("1 1\\n\\n1\\nyes\\n\\n1 -1\\n\\n-1\\nno\\n", "gate.txt")
    >>> patterns.classes, patterns.y.tolist()
    (('no', 'yes'), [1, 0])
    """
    lines = read_lines(text)
    header = read_header(lines)
    found = read_records(lines[header.size :])
    records = [record for record in found if record.rows]
    if not records:
        raise LinsepError(f"{source} has no records; each is a grid of pixels, a target line and a label.")
    places = [_place(source, number, record) for number, record in enumerate(records, 1)]
    for place, record in zip(places, records, strict=True):
        _check_record(place, record)
    pixels = [tuple(chain.from_iterable(row.values for row in rows[:-1])) for rows, _ in records]
    counts = _header_counts(header, len(pixels[0]), len(records[0].rows[-1].values))
    _check_sizes(places, "pixels", list(map(len, pixels)), math.prod(counts[:-2]) if counts else None)
    widths = [len(rows[-1].values) for rows, _ in records]
    _check_sizes(places, "targets", widths, counts[-2] if counts else None)
    check_limit(f"outputs in {source}", widths[0], MAX_OUTPUTS, "use fewer classes")

    notes = [
        f"{source}, line {label.number}: {quoted(label.text)} belongs to no record, and was skipped."
        for rows, label in found
        if label and not rows
    ]
    if counts and counts[-1] != len(records):
        notes.append(
            f"{source}: the header promises {counts[-1]} records, but the file ends with record "
            f"{len(records)}, at line {lines[-1].number}. The records that are there were read."
        )
    inputs = np.array(pixels)
    targets = _read_targets(places, records)
    labels = tuple(label.text for _, label in records if label)
    classes, y, contradictions = _read_classes(source, places, labels, targets)
    return Patterns(
        inputs=inputs,
        targets=np.array(targets, dtype=np.int8),
        labels=labels,
        grid=_grid(counts, records[0], inputs.shape[1]),
        lines=tuple(rows[0].number for rows, _ in records),
        notes=(*_bounded(notes), *_bounded(_odd_pixels(places, inputs)), *_bounded(contradictions)),
        classes=tuple(classes.values()),
        y=y,
        codes=np.array(list(classes), dtype=np.int8),
        title=header.title,
        header="titled" if header.form == "grid" and len(counts) == 3 else header.form,
    )


def _place(source: str, number: int, record: Record) -> str:
    label = f"{quoted(record.label.text)}, " if record.label else ""
    return f"{source}, record {number} ({label}line {record.rows[0].number})"


def _bounded(notes: list[str]) -> list[str]:
    left_out = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], f"There are {left_out:,} more like these."] if left_out > 0 else notes


def _check_record(place: str, record: Record) -> None:
    for row in record.rows:
        if math.isnan(sum(row.values)) and any(slips := list(map(math.isnan, row.values))):
            word = quoted(row.text.split()[slips.index(True)])
            raise LinsepError(f"{place}: {word} on line {row.number} is not a number; correct it.")
    if record.label is None:
        raise LinsepError(f"{place}: the file ends before its label line; complete the record or remove it.")
    if len(record.rows) < 2:
        raise LinsepError(f"{place}: it has one line of numbers; it needs pixels and then a target line.")


def _header_counts(header: Header, pixels: int, outputs: int) -> list[int]:
    counts = header.counts
    if len(counts) == 4 and counts[0] > 1 and counts[1:3] == [pixels, outputs]:
        return counts[1:]  # the first was a title that begins with a number
    return counts if len(counts) > 2 else []


def _check_sizes(places: list[str], what: str, sizes: list[int], promised: int | None) -> None:
    usual = Counter(sizes).most_common(1)[0][0]
    for place, size in zip(places, sizes, strict=True):
        if size != (promised or usual):
            witness = f"the header says {promised}" if promised else f"the other records have {usual}"
            culprit = "the header" if size == usual and len(sizes) > 1 else "the record"
            raise LinsepError(f"{place}: it has {size} {what}, but {witness}; correct {culprit}.")


def _read_targets(places: list[str], records: list[Record]) -> list[Vector]:
    lines = [rows[-1] for rows, _ in records]
    off = -1 if any(-1 in line.values for line in lines) else 0
    for place, line in zip(places, lines, strict=True):
        if wrong := set(line.values) - {off, 1}:
            raise LinsepError(f"{place}: its target on line {line.number} has {min(wrong):g}; use 1 or -1.")
    return [tuple(1 if value == 1 else -1 for value in line.values) for line in lines]


def _odd_pixels(places: list[str], inputs: Floats) -> list[str]:
    """A few values such as -11 among ±1 are slips; many are grey levels."""
    odd = ~np.isin(inputs, (-1, 0, 1))
    if odd.mean() > 0.01:
        return []
    return [
        f"{places[row]}: pixel {column + 1} is {inputs[row, column]:g}, where the others are 1 or -1."
        for row, column in np.argwhere(odd)
    ]


def _read_classes(
    source: str, places: list[str], labels: tuple[str, ...], targets: list[Vector]
) -> tuple[dict[Vector, str], NDArray[np.int32], list[str]]:
    classes, names = name_classes(labels, targets)
    vectors = list(classes)
    by_name = {name: code for code, name in enumerate(classes.values())}
    notes = [] if names else [f"{source}: its label lines name no classes, so the targets are the classes."]
    y = np.empty(len(targets), dtype=np.int32)
    for row, target in enumerate(targets):
        name = names[row] if names else classes.get(target)
        y[row] = by_name[name] if name in by_name else np.argmax(np.array(vectors) @ target)
        if name not in by_name or vectors[y[row]] != target:
            meaning = f" (class {quoted(classes[target])})" if target in classes else ""
            verdict = "contradicts its label" if names else "stands for no class"
            notes.append(
                f"{places[row]}: the target {spell(target)}{meaning} {verdict}. "
                f"It is scored as class {quoted(classes[vectors[y[row]]])}."
            )
    return classes, y, notes


def _grid(counts: list[int], first: Record, pixels: int) -> tuple[int, int]:
    widths = {len(row.values) for row in first.rows[:-1]}
    if len(widths) == 1 and (len(first.rows) > 2 or len(counts) < 4):
        return len(first.rows) - 1, widths.pop()
    return (counts[0], counts[1]) if len(counts) == 4 else (1, pixels)


def _header_lines(patterns: Patterns) -> list[str]:
    check_choice("header", patterns.header, HEADER_FORMS)
    records, outputs = patterns.targets.shape
    counts = [(patterns.inputs.shape[1], "inputs"), (outputs, "outputs"), (records, "records")]
    sides = [(patterns.grid[0], "rows of pixels"), (patterns.grid[1], "columns of pixels")]
    return {
        "titled": [f"{count}\t({meaning})" for count, meaning in counts],
        "grid": [f"{count}\t// {meaning}" for count, meaning in sides + counts[1:]],
        "bare": [str(count) for count, _ in counts],
        "line": [" ".join(str(count) for count, _ in counts)],
        "none": [],
    }[patterns.header]


def format_patterns(patterns: Patterns) -> str:
    """The text of a pattern file, with the title and the form of header that `patterns` has."""
    values = np.union1d(patterns.inputs, (-1, 1)).tolist()
    words = {value: repr(value + 0.0).removesuffix(".0").rjust(2) for value in values}

    def line(row: list[float]) -> str:
        return " ".join(map(words.__getitem__, row))

    blocks = [patterns.title, "\n".join(_header_lines(patterns))]
    for pixels, target, label in zip(patterns.inputs, patterns.targets, patterns.labels, strict=True):
        blocks.append("\n".join(map(line, pixels.reshape(patterns.grid).tolist())))
        blocks.append(f"{line(target.tolist())}\n{label}")
    return "\n\n".join(filter(None, blocks)) + "\n"
