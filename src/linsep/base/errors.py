"""The one error that a user can mend, and the checks that raise it."""

from collections.abc import Sequence
from math import inf
from numbers import Integral, Real


class LinsepError(ValueError):
    """Bad input or a bad setting. The message is a sentence that names the cause and the remedy."""


def check_limit(what: str, size: int, limit: int, remedy: str) -> None:
    """Refuse a job that is past a stated limit. `what` is a plural noun, such as "classes"."""
    if size > limit:
        raise LinsepError(f"{size:,} {what} is past the limit of {limit:,}; {remedy}.")


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise LinsepError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_number(
    name: str, value: object, low: float = 0, high: float = inf, *, above: bool = False, whole: bool = False
) -> None:
    """Require a finite number from `low` (excluded if `above`) to `high`."""
    # The built-in types come first: the abstract ones are slow to test, and a small fit takes microseconds.
    if isinstance(value, (int, Integral) if whole else (float, int, Real)):
        number = float(value)
        if (low < number if above else low <= number) and number <= high and number < inf:
            return
    bounds = f"{'above' if above else 'at least'} {low:g}" + (f" and at most {high:g}" if high < inf else "")
    raise LinsepError(f"{name} must be a {'whole' if whole else 'finite'} number, {bounds}, not {value!r}.")
