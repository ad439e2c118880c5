"""Each class's colour and marker. Apart from the drawing code, so that a page needs no matplotlib."""

INK = "#222222"
GREY = "#777777"
FAINT = "#dddddd"
# Okabe and Ito's colour-blind-safe palette without its yellow and black, then three of Paul Tol's "muted".
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255")
_MARKERS = "os^DvP<X>p"


def _blend(colour: str, share: float, level: int) -> str:
    """`share` of a colour, and the rest a grey level."""
    parts = bytes.fromhex(colour[1:])
    return "#" + bytes(round(share * part + (1 - share) * level) for part in parts).hex()


def class_colour(index: int) -> str:
    """As "#rrggbb". Past the palette's end its colours return, lighter and then darker."""
    lap, place = divmod(int(index), len(PALETTE))
    return _blend(PALETTE[place], *((1.0, 0), (0.55, 255), (0.6, 0))[lap % 3])


def region_colour(index: int) -> str:
    """A tint of the class's colour, pale enough to lie behind its rows."""
    return _blend(class_colour(index), 0.14, 255)


def class_marker(index: int) -> str:
    """A matplotlib marker. No two of the first 270 classes share both colour and marker."""
    return _MARKERS[index % len(_MARKERS)]
