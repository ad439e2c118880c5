"""The data sets that come with linsep. docs/teaching.md gives their credits."""

import random
from pathlib import Path
from statistics import NormalDist

BUNDLED = ("iris", "letters", "medicines")
_FILES = {"iris": "iris.csv", "letters": "letters.txt"}


def bundled_text(name: str) -> str:
    """The text of a CSV or pattern file.

    >>> bundled_text("medicines").splitlines()[0]
    'side_effect,progress_on_cure,medicine'
    """
    if name == "medicines":
        return _synthetic_medicines()
    return (Path(__file__).parent / "samples" / _FILES[name]).read_text(encoding="utf-8")


def _synthetic_medicines() -> str:
    """200 invented patients for each of two medicines: two normal clouds, with a gap cut between them.

    Both clouds lie to one side of the origin, so the batch rule overshoots on its way to a separating line.
    """
    uniform = random.Random(0).random  # the one stream that Python promises never to change
    lines = ["side_effect,progress_on_cure,medicine"]
    for medicine, side, centre in (("A", 1, (-4.0, 5.0)), ("B", -1, (-2.0, 1.0))):
        goal = len(lines) + 200
        while len(lines) < goal:
            effect, progress = (round(NormalDist(mean, 2.0).inv_cdf(uniform()), 2) for mean in centre)
            if side * (progress - 0.1 * effect - 3.3) > 0.3:
                lines.append(f"{effect},{progress},{medicine}")
    return "\n".join(lines) + "\n"
