"""Carries the core's orders to an executor and its answers back. The executor does the scheduling."""

import concurrent.futures
import queue
import sys
import threading
import uuid
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from . import _core
from ._custom import Custom
from ._tables import is_a

_LONGEST_WAIT = 0.2


class Executor(Protocol):
    """A Dask client, or a `concurrent.futures` executor."""

    @property
    def submit(self) -> Callable[..., Any]: ...


class Order(NamedTuple):
    place: int
    parcel: str
    custom: Custom | None
    message: bytes


class Parcel:
    """One data set on its travels. Each process that it reaches unpacks it once."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._worker: _core.Worker | None = None
        self._unpacking = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._packed,)

    def serve(self, order: Order, threads: int) -> bytes:
        with self._unpacking:
            self._worker = self._worker or _core.Worker(self._packed)
        return self._worker.serve(order.message, order.custom, threads)


class Courier(ABC):
    """The core calls `share`, `submit` and `poll`."""

    def __init__(self, executor: Any, customs: dict[str, Custom], threads: int) -> None:
        self.executor, self.customs, self.threads = executor, customs, threads
        self.parcels: dict[str, Any] = {}
        self.running: dict[int, tuple[Order, Any]] = {}
        self._finished: queue.SimpleQueue[int] = queue.SimpleQueue()

    @abstractmethod
    def share(self, id: str, packed: bytes) -> None: ...

    @abstractmethod
    def start(self, orders: list[Order]) -> None: ...

    def submit(self, orders: list[tuple[str, str | None, bytes]]) -> None:
        self.start(
            [
                Order(place, parcel, None if custom is None else self.customs[custom], message)
                for place, (parcel, custom, message) in enumerate(orders)
            ]
        )

    def watch(self, order: Order, future: Any) -> None:
        self.running[order.place] = order, future
        future.add_done_callback(lambda _: self._finished.put(order.place))

    def poll(self) -> tuple[int, bytes] | None:
        """An answer and its order's place, if one comes soon."""
        try:
            order, future = self.running.pop(self._finished.get(timeout=_LONGEST_WAIT))
        except queue.Empty:
            return None
        return self.received(order, future.result())

    def received(self, order: Order, answer: bytes) -> tuple[int, bytes] | None:
        return order.place, answer

    def close(self) -> None:
        for _, future in self.running.values():
            # A cluster that has gone must not hide the error that says so.
            with suppress(Exception):
                future.cancel()
        self.running.clear()
        self.parcels.clear()


class DaskCourier(Courier):
    def share(self, id: str, packed: bytes) -> None:
        # Unlike scattered data, a task's result outlives every worker, and waits for the first to arrive.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.parcels[id] = self._start(Parcel, packed, 0)

    def start(self, orders: list[Order]) -> None:
        for order in orders:
            self.watch(order, self._start(_Task(order, self.threads), self.parcels[order.parcel], -order.place))

    def _start(self, task: Callable[[Any], Any], argument: Any, priority: int) -> Any:
        # What `Client.get_executor` returns holds the client, and options such as resources.
        client, options = getattr(self.executor, "_client", self.executor), getattr(self.executor, "_kwargs", {})
        return client.submit(task, argument, **{"priority": priority, **options, "key": f"dimloss-{uuid.uuid4()}"})


class _Task:
    """Keeps an order from Dask, which would search its fields for other tasks."""

    def __init__(self, order: Order, threads: int) -> None:
        self.order, self.threads = order, threads

    def __call__(self, parcel: Parcel) -> bytes:
        return parcel.serve(self.order, self.threads)


# In a pool's process: the parcels of the last call that it served, by that call and their id.
_held: dict[tuple[str, str], Parcel] = {}


def _serve_held(call: str, order: Order, threads: int, parcel: Parcel | None) -> bytes | None:
    """None asks for the parcel."""
    if parcel:
        _forget(lambda other: other != call)
        parcel = _held.setdefault((call, order.parcel), parcel)
    parcel = parcel or _held.get((call, order.parcel))
    return parcel.serve(order, threads) if parcel else None


def _forget(which: Callable[[str], bool]) -> None:
    for key in [key for key in list(_held) if which(key[0])]:
        _held.pop(key, None)


class PoolCourier(Courier):
    """A pool cannot address a worker. So orders go without data, and again with it if their worker lacks it."""

    def __init__(self, executor: Any, customs: dict[str, Custom], threads: int) -> None:
        super().__init__(executor, customs, threads)
        self._call = uuid.uuid4().hex
        self._waiting: deque[Order] = deque()
        # With more orders out than workers, one without the data would bounce them all.
        self._width = getattr(executor, "_max_workers", None) or getattr(executor, "num_workers", sys.maxsize)

    def share(self, id: str, packed: bytes) -> None:
        self.parcels[id] = Parcel(packed)

    def start(self, orders: list[Order]) -> None:
        self._waiting.extend(orders)

    def poll(self) -> tuple[int, bytes] | None:
        while self._waiting and len(self.running) < self._width:
            self._send(self._waiting.popleft(), None)
        return super().poll()

    def received(self, order: Order, answer: bytes | None) -> tuple[int, bytes] | None:
        if answer is not None:
            return order.place, answer
        self._send(order, self.parcels[order.parcel])
        return None

    def _send(self, order: Order, parcel: Parcel | None) -> None:
        self.watch(order, self.executor.submit(_serve_held, self._call, order, self.threads, parcel))

    def close(self) -> None:
        super().close()
        _forget(lambda call: call == self._call)


def courier_for(executor: Executor, customs: dict[str, Custom], threads: int) -> Courier:
    if is_a(getattr(executor, "_client", executor), "distributed", "Client"):
        return DaskCourier(executor, customs, threads)
    if not isinstance(executor, concurrent.futures.Executor):
        raise ValueError(f"executor must be a Dask client or a concurrent.futures executor, not {executor!r}")
    return PoolCourier(executor, customs, threads)
