"""A limit on effort that is counted, not timed, so that an answer is the same on a busy machine."""

from linsep.base.errors import check_number

DEFAULT_SECONDS = 60.0
# What one core of a plain server takes, in seconds.
PER_CALL = 1.5e-6  # a NumPy call on a small array
PER_CELL = 0.5e-9  # a multiply-add in a pass over an array
_PER_INTEGER = 1e-7  # an operation on Python integers of a few words


class OutOfBudget(Exception):
    """Raised instead of doing work that the budget does not cover."""


class Budget:
    def __init__(self, seconds: float, parent: "Budget | None" = None, *, compiles: bool = False) -> None:
        """`compiles` is for work so long that compiling the search pays. The work counts the same."""
        check_number("budget_seconds", seconds)
        self.left, self.compiles = seconds, compiles
        self._parent = parent

    def spend(self, *, calls: float = 0, cells: float = 0, integers: float = 0) -> None:
        """Pay for work before doing it."""
        self.pay(calls * PER_CALL + cells * PER_CELL + integers * _PER_INTEGER)

    def pay(self, seconds: float) -> None:
        if seconds > self.left:
            raise OutOfBudget
        budget: Budget | None = self
        while budget is not None:
            budget.left = max(budget.left - seconds, 0.0)
            budget = budget._parent

    def part(self, seconds: float) -> "Budget":
        """A smaller budget that draws on this one. Use one part at a time."""
        return Budget(min(seconds, self.left), self, compiles=self.compiles)
