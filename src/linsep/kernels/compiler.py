"""How kernels are compiled and cached.

Numba's cache notices a change to a kernel's own file only. So the cache folder is named after a hash of
the files it imports from too: a change to a callee can never leave stale machine code behind.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from linsep.base.progress import note

# Sums may be reordered and fused, so that they vectorise; NaN and infinity keep their meaning.
FAST_MATH = {"reassoc", "contract"}
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": FAST_MATH,
    "no_cfunc_wrapper": True,
    "_nrt": False,  # no reference counts in the loops; in return, callers allocate every array
}


@cache
def cache_root() -> Path | None:
    """Where machine code is kept, or None if that place cannot be written to."""
    try:
        home = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(home, "linsep")
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder


@cache
def _source_hash(file: Path) -> str:
    """A hash of a kernel file and of every kernel file that it imports from."""
    source = file.read_bytes()
    imported = re.findall(r"^from linsep\.kernels\.(\w+) import", source.decode(), re.MULTILINE)
    hashes = "".join(_source_hash(file.with_name(f"{name}.py")) for name in imported)
    return hashlib.sha256(source + hashes.encode()).hexdigest()[:16]


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler and scipy.linalg, which machine code does not need.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It is cached, and runs without the GIL."""
    compiled = numba.njit(**OPTIONS)(function)
    # Numba would import every installed extension before it looks in the cache. A compile still does.
    compiled._compilation_chain_init_hook = lambda: None
    if root := cache_root():
        # Numba reads this setting when a cache is made; other users of Numba get theirs back.
        theirs = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(root / _source_hash(Path(function.__code__.co_filename)))
        try:
            compiled._cache = _QuickCache(function)
        finally:
            numba.config.CACHE_DIR = theirs
    return compiled


def awaits_first_compile(compiled: Any) -> bool:
    """Whether a kernel has a cache, with nothing in it yet."""
    pattern = f"*.{compiled.__name__}-*.nbc"
    return cache_root() is not None and not any(Path(compiled.stats.cache_path).glob(pattern))


def unreordered(function: Callable[..., Any]) -> Any:
    """A helper whose arithmetic is done exactly as it is written."""
    return numba.njit(no_cpython_wrapper=True, **{**OPTIONS, "fastmath": False})(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A helper for hot loops, where passing its arrays would cost more than its work."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)(function)


def merged(function: Callable[..., Any]) -> Any:
    """A large helper with one caller. Its code joins the caller's, and so is not compiled twice."""
    return numba.njit(inline="always", **OPTIONS)(function)


class _CompileNotice(event.Listener):
    def on_start(self, started: Any) -> None:
        if cache_root() is None:
            note("Compiling the inner loops. To do this only once, set NUMBA_CACHE_DIR to a writable folder.")
        else:
            note("Compiling the inner loops that this needs. Later runs reuse them.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
