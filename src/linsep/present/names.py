"""Users' names for classes and columns, made fit to stand in a picture."""

from linsep.present.terminal import printable


def short(name: object, limit: int = 40) -> str:
    """A user's name for something, on one line and short enough to leave room for the picture."""
    text = printable(str(name))
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-((limit - 1) // 2) :]}"
