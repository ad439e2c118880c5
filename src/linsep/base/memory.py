"""How much memory a job may take."""

import os
import re
from contextlib import suppress
from pathlib import Path

from linsep.base.errors import LinsepError

ALWAYS_FITS = 64_000_000  # work that cannot be streamed is not refused below this, whatever the budget
_UNITS = "bkmgt"
_WHERE_UNKNOWN = 4 << 30


def parse_size(text: str) -> int:
    """Bytes, from such as 500MB, 1.5 GiB or 2g.

    >>> parse_size("1.5 GB"), parse_size("2MiB")
    (1500000000, 2097152)
    """
    found = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) *(?:([kmgt])(i)?)?b?", text.strip().lower())
    if not found or not float(found[1]):
        raise LinsepError(f"--memory must be a size such as 500MB or 2GB, not {text!r}.")
    return max(1, int(float(found[1]) * (1024 if found[3] else 1000) ** _UNITS.index(found[2] or "b")))


def size_text(size: float) -> str:
    power = next((power for power in range(4, 0, -1) if size >= 999.5 * 1000 ** (power - 1)), 0)
    return f"{size / 1000**power:.3g} {_UNITS[power].upper() + 'B' if power else 'bytes'}"


def default_budget(root: Path = Path("/")) -> int:
    """Half of what the machine has or the container allows.

    It goes by the total, not by what is free just now, so that the same command takes the same path.
    """
    limits = _cgroup_limits(root)
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits, default=_WHERE_UNKNOWN) // 2


def _cgroup_limits(root: Path) -> list[int]:
    """The limits of this process's control groups and of those above them, in versions 2 and 1."""
    groups, limits = [Path()], []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            own = Path(line.split(":", 2)[-1].lstrip("/"))
            groups += [own, *own.parents]
    for group in set(groups):
        for file in (group / "memory.max", "memory" / group / "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # "max" is no limit
                limits.append(int((root / "sys/fs/cgroup" / file).read_text()))
    return limits
