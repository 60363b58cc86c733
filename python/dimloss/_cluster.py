"""Submits the core's tasks to an executor, and hands their answers back. The executor does the scheduling."""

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
from ._measure import CustomMeasures
from ._tables import is_a

_LONGEST_WAIT = 0.2


class Executor(Protocol):
    """A Dask client, or a `concurrent.futures` executor."""

    @property
    def submit(self) -> Callable[..., Any]: ...


class Task(NamedTuple):
    place: int
    """The task's index in the list that the core submitted."""
    data_id: str
    custom: Custom | None
    measures: CustomMeasures | None
    message: bytes


class SharedData:
    """A serialised data set. Each process that receives it unpacks it once."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._worker: _core.Worker | None = None
        self._unpacking = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedData, (self._packed,)

    def serve(self, task: Task, threads: int) -> bytes:
        with self._unpacking:
            self._worker = self._worker or _core.Worker(self._packed)
        return self._worker.serve(task.message, task.custom, task.measures, threads)


class Dispatcher(ABC):
    """Adapts an executor to the core, which calls `share`, `submit` and `poll`."""

    def __init__(
        self, executor: Any, customs: dict[str, Custom], measures: CustomMeasures | None, threads: int
    ) -> None:
        self.executor, self.customs, self.measures, self.threads = executor, customs, measures, threads
        self.shared: dict[str, Any] = {}
        self.running: dict[int, tuple[Task, Any]] = {}
        self._finished: queue.SimpleQueue[int] = queue.SimpleQueue()

    @abstractmethod
    def share(self, id: str, packed: bytes) -> None: ...

    @abstractmethod
    def start(self, tasks: list[Task]) -> None: ...

    def submit(self, tasks: list[tuple[str, str | None, bytes]]) -> None:
        self.start(
            [
                Task(place, data_id, None if custom is None else self.customs[custom], self.measures, message)
                for place, (data_id, custom, message) in enumerate(tasks)
            ]
        )

    def watch(self, task: Task, future: Any) -> None:
        self.running[task.place] = task, future
        future.add_done_callback(lambda _: self._finished.put(task.place))

    def poll(self) -> tuple[int, bytes] | None:
        """An answer and its task's place, if one comes soon."""
        try:
            task, future = self.running.pop(self._finished.get(timeout=_LONGEST_WAIT))
        except queue.Empty:
            return None
        return self.received(task, future.result())

    def received(self, task: Task, answer: bytes) -> tuple[int, bytes] | None:
        return task.place, answer

    def close(self) -> None:
        for _, future in self.running.values():
            # A cluster that has gone must not hide the error that says so.
            with suppress(Exception):
                future.cancel()
        self.running.clear()
        self.shared.clear()


class DaskDispatcher(Dispatcher):
    def share(self, id: str, packed: bytes) -> None:
        # Unlike scattered data, a task's result outlives every worker, and waits for the first to arrive.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.shared[id] = self._start(SharedData, packed, 0)

    def start(self, tasks: list[Task]) -> None:
        for task in tasks:
            self.watch(task, self._start(_OpaqueTask(task, self.threads), self.shared[task.data_id], -task.place))

    def _start(self, function: Callable[[Any], Any], argument: Any, priority: int) -> Any:
        # What `Client.get_executor` returns holds the client, and options such as resources.
        client, options = getattr(self.executor, "_client", self.executor), getattr(self.executor, "_kwargs", {})
        return client.submit(function, argument, **{"priority": priority, **options, "key": f"dimloss-{uuid.uuid4()}"})


class _OpaqueTask:
    """Hides a task from Dask, which would search a tuple's fields for other tasks."""

    def __init__(self, task: Task, threads: int) -> None:
        self.task, self.threads = task, threads

    def __call__(self, data: SharedData) -> bytes:
        return data.serve(self.task, self.threads)


# In a pool's process: the data sets of the last call that it served, by that call and their id.
_held: dict[tuple[str, str], SharedData] = {}


def _serve_held(call: str, task: Task, threads: int, data: SharedData | None) -> bytes | None:
    """Runs a task in a pool's process. It returns None if that process lacks the data, and none was sent."""
    if data:
        _forget(lambda other: other != call)
        data = _held.setdefault((call, task.data_id), data)
    data = data or _held.get((call, task.data_id))
    return data.serve(task, threads) if data else None


def _forget(which: Callable[[str], bool]) -> None:
    for key in [key for key in list(_held) if which(key[0])]:
        _held.pop(key, None)


class PoolDispatcher(Dispatcher):
    """A pool cannot address a worker. So tasks go without data, and again with it if their worker lacks it."""

    def __init__(
        self, executor: Any, customs: dict[str, Custom], measures: CustomMeasures | None, threads: int
    ) -> None:
        super().__init__(executor, customs, measures, threads)
        self._call = uuid.uuid4().hex
        self._waiting: deque[Task] = deque()
        # If more tasks than workers were out, one worker that lacks the data could send them all back.
        self._max_running = getattr(executor, "_max_workers", None) or getattr(executor, "num_workers", sys.maxsize)

    def share(self, id: str, packed: bytes) -> None:
        self.shared[id] = SharedData(packed)

    def start(self, tasks: list[Task]) -> None:
        self._waiting.extend(tasks)

    def poll(self) -> tuple[int, bytes] | None:
        while self._waiting and len(self.running) < self._max_running:
            self._send(self._waiting.popleft(), None)
        return super().poll()

    def received(self, task: Task, answer: bytes | None) -> tuple[int, bytes] | None:
        if answer is not None:
            return task.place, answer
        self._send(task, self.shared[task.data_id])
        return None

    def _send(self, task: Task, data: SharedData | None) -> None:
        self.watch(task, self.executor.submit(_serve_held, self._call, task, self.threads, data))

    def close(self) -> None:
        super().close()
        _forget(lambda call: call == self._call)


def dispatcher_for(
    executor: Executor, customs: dict[str, Custom], measures: CustomMeasures | None, threads: int
) -> Dispatcher:
    if is_a(getattr(executor, "_client", executor), "distributed", "Client"):
        return DaskDispatcher(executor, customs, measures, threads)
    if not isinstance(executor, concurrent.futures.Executor):
        raise ValueError(f"executor must be a Dask client or a concurrent.futures executor, not {executor!r}")
    if is_a(getattr(executor, "_mp_context", None), "multiprocessing.context", "ForkContext"):
        # The first task makes the pool fork. Forked later, its workers would hold the lock on the results folder.
        executor.submit(int)
    return PoolDispatcher(executor, customs, measures, threads)
