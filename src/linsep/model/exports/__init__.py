"""A model's rule in other languages. Each holds the encoding of categories and missing values."""

from importlib import import_module

from linsep.base.errors import check_choice
from linsep.model.model import Model

# The format NAME is the function `export` of linsep.model.exports.NAME.
FORMATS = ("formula", "sql", "excel", "python", "onnx")


def export_model(model: Model, to: str) -> str | bytes:
    """The rule as text; for ONNX, as bytes."""
    check_choice("The format", to, FORMATS)
    return import_module(f"{__name__}.{to}").export(model)
