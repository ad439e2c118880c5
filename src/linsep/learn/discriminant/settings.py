"""The settings of the linear discriminant."""

from dataclasses import dataclass
from typing import ClassVar

from linsep.base.errors import LinsepError, check_number


@dataclass(frozen=True)
class DiscriminantSettings:
    kind: ClassVar = "discriminant"

    # How far the correlations are pulled towards 0: from 0 (or None) to 1, or "auto" to estimate it.
    shrinkage: float | str | None = "auto"

    def __post_init__(self) -> None:
        if isinstance(self.shrinkage, str):
            if self.shrinkage != "auto":
                raise LinsepError(
                    f"shrinkage must be 'auto' or a number from 0 to 1, not {self.shrinkage!r}."
                )
        elif self.shrinkage is not None:
            check_number("shrinkage", self.shrinkage, 0, 1)
