"""Where a command's work is done: in memory, streamed through temporary files, or on a cluster."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

from linsep.base.errors import LinsepError
from linsep.base.memory import size_text
from linsep.base.progress import note
from linsep.base.tasks import TaskMap, local_tasks
from linsep.base.threads import limit_threads, thread_count
from linsep.cli.data_options import DataOptions, ReadFlags
from linsep.data.dataset import Dataset
from linsep.data.read import NoSuchFile

if TYPE_CHECKING:
    from linsep.base.store import Store
    from linsep.data.parts import Parts
    from linsep.data.stream import Stream
    from linsep.data.stream_split import StreamSplit

Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="local|ADDRESS", help="Spread the work with Dask: local, or a scheduler's tcp://HOST:PORT."
    ),
]

_MOST_CELLS = 8_000_000  # of a part
_WORKING_BYTES = 16  # for each cell of a part that is in hand
_MOST_WORKING_MEMORY = 512_000_000
# On a cluster, data that would take more than this in memory is read by the workers, in a few parts at least.
_WORTH_SPREADING = 32_000_000
_FEWEST_PARTS = 4


@dataclass
class Workplace:
    reading: ReadFlags
    closing: ExitStack
    tasks: TaskMap = local_tasks
    remote: "Store | None" = None

    @property
    def store(self) -> "Store":
        from linsep.base.store import DiskStore

        return self.remote or DiskStore()

    def parts(self, source: str, more_columns: int = 0, *, spread: bool = True) -> "Parts | None":
        """None where the source is to be read whole. Without `spread`, a cluster is no reason to cut it."""
        budget = self.reading.budget
        threshold = min(budget, _WORTH_SPREADING) if self.remote and spread else budget
        if not (needed := self.reading.memory_above(source, threshold)):
            return None
        from linsep.data.parts import BYTES_PER_CELL, cut

        cells = max(1, min(_MOST_CELLS, budget // (2 * _WORKING_BYTES)))
        if self.remote:
            cells = max(1, min(cells, needed // BYTES_PER_CELL // _FEWEST_PARTS))
        parts = cut(source, self.reading.options(), budget, cells, more_columns)
        if parts is None or (self.remote and needed <= budget and not parts.portable):
            return None
        if self.remote:
            parts.require_portable()
            note(f"The workers read {source}, in {len(parts.parts):,} parts.")
        else:
            at_once = max(1, min(budget, _MOST_WORKING_MEMORY) // (cells * _WORKING_BYTES))
            self.closing.enter_context(limit_threads(min(at_once, thread_count())))
            note(f"{source} is streamed: whole, it would take about {size_text(needed)} (--memory).")
        return parts

    def open(self, data: DataOptions, *, keep: bool = True, proofs: bool = False) -> "Dataset | Stream":
        """The data in memory if it fits, or else as a stream. Either way its notes are shown."""
        parts = self.parts(data.source, spread=keep)
        if parts is None:
            return data.load()
        from linsep.data.stream import open_stream

        stream = open_stream(parts, self.store, keep=keep, proofs=proofs, **data.wanted())
        for text in stream.sample.notes:
            note(text)
        return stream

    def load_or_sample(self, data: DataOptions) -> Dataset:
        """For a study that needs its rows in memory."""
        opened = self.open(data, keep=False)
        if isinstance(opened, Dataset):
            return opened
        sample = opened.sample
        notes = sample.statistics.notes()
        if sample.n_rows < opened.n_rows:
            notes.append(
                f"This uses a sample of {sample.n_rows:,} of the {opened.n_rows:,} rows, and what it finds "
                "is about those alone; a larger --memory uses every row."
            )
        for text in notes:
            note(text)
        return replace(sample, notes=(*sample.notes, *notes))


def measured(stream: "Stream", test_size: float = 0.0, seed: int = 0, *, log: bool = False) -> "StreamSplit":
    """`split_stream`, with its notes on the features shown."""
    from linsep.data.stream_split import split_stream

    split = split_stream(stream, test_size, seed, log=log)
    for text in split.whole.notes():
        note(text)
    return split


@contextmanager
def workplace(reading: ReadFlags, cluster: str | None = None) -> Iterator[Workplace]:
    with ExitStack() as closing:
        place = Workplace(reading, closing)
        if threading.current_thread() is threading.main_thread():
            # A polite kill then unwinds as Ctrl-C does: drafts are removed, and local workers stopped.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            closing.callback(signal.signal, signal.SIGTERM, before)
        if cluster is not None:
            from linsep.cluster.connect import connect

            client = closing.enter_context(connect(cluster, reading.budget))
            from linsep.cluster.store import ClusterStore

            store = ClusterStore(client)
            place.remote, place.tasks = store, store.tasks
        try:
            yield place
        except NoSuchFile as error:
            if cluster is None or not error.path.exists():
                raise
            raise LinsepError(
                f"A worker has no file {error.path}; every machine must see the data under that path."
            ) from error
