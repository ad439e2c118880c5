"""The picture formats. Apart from the drawing code, so that a command can check a name before any work."""

from pathlib import Path

from linsep.base.errors import LinsepError

PICTURE_FORMATS = ("png", "svg", "pdf")


def picture_format(path: str | Path) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in PICTURE_FORMATS:
        raise LinsepError(f"Cannot tell what kind of picture {path} is; end its name in .png, .svg or .pdf.")
    return kind
