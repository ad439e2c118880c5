"""The rule as an ONNX graph in float64. ONNX's own LinearClassifier holds only float32 weights."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from linsep import __version__
from linsep.base.errors import LinsepError
from linsep.data.categories import CategoryColumn
from linsep.data.cells import FALSE_WORDS, TRUE_WORDS
from linsep.data.columns import EncodedColumn, NumberColumn
from linsep.data.encoding import Encoding
from linsep.model.exports.terms import design_sources, ignores_case
from linsep.model.model import Model

try:
    from onnx import TensorProto, helper, numpy_helper
except ModuleNotFoundError:
    raise LinsepError("The ONNX export needs the onnx package; run: pip install 'linsep[onnx]'") from None

_OPSET, _IR_VERSION = 20, 9  # the first with RegexFullMatch


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, name: str | None = None, **attributes: Any) -> str:
        """Add a node, and return its result's name. An input is such a name, or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = name or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def columns(self, matrix: str, places: Iterable[int]) -> str:
        return self("Gather", matrix, np.fromiter(places, np.int64), axis=1)


def export(model: Model) -> bytes:
    graph, rule, columns = _Graph(), model.rule, model.encoding.columns
    numbers = [c for c in columns if isinstance(c, NumberColumn) and c.kind != "boolean"]
    texts = [c for c in columns if c.kind in ("boolean", "category")]
    design = _design(graph, model.encoding, numbers, texts)
    scores = graph("Add", graph("MatMul", design, rule.coef.T), rule.intercept, name="scores")
    logits = scores
    if len(rule.coef) == 1:
        logits = graph("Mul", scores, [0.0, 1.0])  # the first class scores 0
    last_wins = int(len(rule.coef) == 1 and rule.decision.zero_is_positive)
    winner = graph("ArgMax", logits, axis=1, keepdims=0, select_last_index=last_wins)
    graph("Gather", np.array(model.classes, dtype=object), winner, name="label")
    outputs = [("label", TensorProto.STRING, []), ("scores", TensorProto.DOUBLE, [len(rule.coef)])]
    if rule.decision.link != "none":
        if rule.decision.link == "ovr" and len(rule.coef) > 1:
            # ln sigmoid(s) = min(s, 0) - ln(1 + exp(-|s|))
            tail = graph("Log", graph("Add", graph("Exp", graph("Neg", graph("Abs", scores))), 1.0))
            logits = graph("Sub", graph("Min", scores, 0.0), tail)
        graph("Softmax", logits, axis=1, name="probabilities")
        outputs.append(("probabilities", TensorProto.DOUBLE, [len(model.classes)]))
    inputs = [("numbers", TensorProto.DOUBLE, [len(numbers)]), ("texts", TensorProto.STRING, [len(texts)])]
    used = [(name, kind, shape) for name, kind, shape in inputs if shape != [0]]
    result = helper.make_model(
        helper.make_graph(graph.nodes, "linsep", _by_row(used), _by_row(outputs), graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="linsep",
        producer_version=__version__,
    )
    names = {"numbers": [c.name for c in numbers], "texts": [c.name for c in texts], "classes": model.classes}
    helper.set_model_props(result, {key: json.dumps(value) for key, value in names.items()})
    return result.SerializeToString()


def _by_row(tensors: list[tuple[str, Any, list[int]]]) -> list[Any]:
    return [helper.make_tensor_value_info(name, kind, ["rows", *shape]) for name, kind, shape in tensors]


def _design(
    graph: _Graph, encoding: Encoding, numbers: list[NumberColumn], texts: list[EncodedColumn]
) -> str:
    parts = [_numbers(graph, numbers)] if numbers else []
    for place, column in enumerate(texts):
        parts += _text_columns(graph, graph.columns("texts", [place]), column)
    design = parts[0]
    if texts:
        built = [(column.name, level) for column in (*numbers, *texts) for level in range(len(column.names))]
        places = {source: place for place, source in enumerate(built)}
        order = (places[column.name, level] for column, level in design_sources(encoding))
        design = graph.columns(graph("Concat", *parts, axis=1), order)
    if not encoding.products:
        return design
    lefts, rights, *centres = zip(*encoding.products, strict=True)
    left, right = (
        graph("Sub", graph.columns(design, places), np.array(centre, dtype=float))
        for places, centre in zip((lefts, rights), centres, strict=True)
    )
    return graph("Concat", design, graph("Mul", left, right), axis=1)


def _numbers(graph: _Graph, columns: list[NumberColumn]) -> str:
    present = graph("Less", graph("Abs", "numbers"), np.inf)  # false for NaN
    values = graph("Where", present, "numbers", [column.fill for column in columns])
    logged = [column.log_floor is not None for column in columns]
    if not any(logged):
        return values
    logs = graph("Log", graph("Max", values, [float(column.log_floor or 1) for column in columns]))
    return graph("Where", logged, logs, values)


def _text_columns(graph: _Graph, cells: str, column: EncodedColumn) -> list[str]:
    """A boolean's value, or a 0 or 1 for each level."""

    def among(keys: Iterable[str]) -> str:
        # A pattern, because ONNX has no operator that trims, and its lower-casing depends on the locale.
        words = "|".join("".join(f"\\x{{{ord(letter):x}}}" for letter in key) for key in keys)
        pattern = "(?i)" * ignores_case(column) + rf"[\s\pZ]*(?:{words})[\s\pZ]*"
        return graph("RegexFullMatch", cells, pattern=pattern)

    if not isinstance(column, CategoryColumn):
        return [graph("Where", among(TRUE_WORDS), 1.0, graph("Where", among(FALSE_WORDS), 0.0, column.fill))]
    keys: list[list[str]] = [[] for _ in column.levels]
    for key, slot in column.slots.items():
        keys[slot].append(key)
    flags = []
    for slot, own in enumerate(keys):
        if slot == column.other:
            flags.append(graph("Where", among(key for key in column.slots if key not in own), 0.0, 1.0))
        else:
            flags.append(graph("Where", among(own), 1.0, 0.0))
    return flags
