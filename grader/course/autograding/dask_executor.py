"""Marks on a Dask cluster. Dask queues the work; we only say which workers may have it."""

import asyncio
import logging
import pickle
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from exercises.refusal import Refusal
from grader import __version__
from grader.course.autograding.executors import JobRunner
from grader.extras import install_command
from grader.marking.job import run_pickled, why_unfit
from grader.sandbox.libraries import installed_libraries

T = TypeVar("T")
_log = logging.getLogger(__name__)

CONNECT_SECONDS = 3
SURVEY_SECONDS = 1
"""How often to look for workers that have joined or left."""
VETTING_SECONDS = 60
PATIENCE_SECONDS = 20
"""How long work waits once the last worker is lost, which is enough for Dask to restart one."""


class DaskExecutor(Executor):
    """Uses only workers that have the same treegrade and libraries and, if `confined`, a sandbox.

    An unfit worker found at the start raises `Refusal`. One that joins later is logged and unused.
    """

    def __init__(self, address: str, *, confined: bool) -> None:
        self._address, self._confined = address, confined
        self._client = _connect(address)
        self._verdicts: dict[str, str | None] = {}
        self._fit: dict[str, int] = {}
        self._last_fit = time.monotonic()
        self._sent: WeakKeyDictionary[Future[Any], set[str]] = WeakKeyDictionary()
        self._changed = threading.Condition()
        self._closing = threading.Event()
        try:
            self._check()
        except BaseException:
            self._client.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def threads(self) -> int:
        """How many calls the fit workers can run at once."""
        return sum(self._fit.values())

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # Dask would search the arguments for tasks of its own, which costs more than pickling.
        call = pickle.dumps(partial(fn, *args, **kwargs))
        with self._changed:
            patience = self._last_fit + PATIENCE_SECONDS - time.monotonic()
            if not self._changed.wait_for(self._is_ready, patience):
                raise Refusal(
                    f"The cluster at {self._address} has lost its scheduler or its last worker. "
                    "No stored work is lost: bring the cluster back, and mark again."
                )
            executor = self._client.get_executor(pure=False, workers=list(self._fit))
            future: Future[T] = executor.submit(run_pickled, __version__, call)
            self._sent[future] = set(self._fit)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect. The scheduler then drops this client's unfinished tasks."""
        self._closing.set()
        self._client.close()

    def _is_ready(self) -> bool:
        return bool(self._fit) and self._client.status == "running"

    def _check(self) -> None:
        try:
            self._client.run_on_scheduler(run_pickled, __version__, pickle.dumps(int))
        except Exception as error:  # unpickling our function there may raise anything
            raise Refusal(
                f"The scheduler at {self._address} needs treegrade {__version__}: {error}."
            ) from error
        if refused := self._survey():
            raise Refusal("\n".join([*refused, "Mend or stop each such worker, and try again."]))
        if not self._fit:
            raise Refusal(
                f"The scheduler at {self._address} has no workers. "
                f"Start some with: dask worker {self._address} --nthreads 1 --nworkers auto"
            )

    def _survey(self) -> list[str]:
        """Check new workers, which also warms their sandboxes. Returns a message per unfit one."""
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        verdicts = {at: verdict for at, verdict in self._verdicts.items() if at in workers}
        new = [at for at in workers if at not in verdicts]
        answers = self._vet(new) if new else {}
        for at, answer in answers.items():
            if isinstance(answer, Exception):
                answer = f"it cannot run treegrade {__version__} ({answer})"
            verdicts[at] = answer and f"Worker {workers[at]['name']} at {at} is refused: {answer}."
        self._verdicts = verdicts
        self._use({at: workers[at]["nthreads"] for at, fault in verdicts.items() if not fault})
        return [fault for at in answers if (fault := verdicts[at])]

    def _vet(self, workers: list[str]) -> dict[str, str | Exception | None]:
        how = {"workers": workers, "on_error": "return", "callback_timeout": VETTING_SECONDS}
        needs = (__version__, self._confined, installed_libraries())
        try:
            return dict(self._client.run(why_unfit, *needs, **how))
        except TimeoutError as error:
            raise Refusal(f"One of these workers does not answer: {', '.join(workers)}.") from error

    def _use(self, fit: dict[str, int]) -> None:
        """Use these workers from now on, and cancel tasks whose workers are all gone."""
        with self._changed:
            if fit or self._fit:
                self._last_fit = time.monotonic()
            self._fit = fit
            stranded = [future for future, able in self._sent.items() if able.isdisjoint(fit)]
            self._changed.notify_all()
        for future in stranded:
            future.cancel()

    def _watch(self) -> None:
        while not self._closing.wait(SURVEY_SECONDS):
            try:
                if self._client.status == "running":
                    for refused in self._survey():
                        _log.warning("%s", refused)
                else:
                    self._reconnect()
            except Exception as error:  # the site must keep running whatever the cluster does
                _log.warning("%s", error)

    def _reconnect(self) -> None:
        """Make a new client, since Dask's stops trying a few seconds after losing its scheduler."""
        self._verdicts = {}
        self._use({})
        if self._client.status == "closed":
            with suppress(Refusal):
                self._client = _connect(self._address)


def _connect(address: str) -> Any:
    """A client, with the TLS settings of Dask's own configuration."""
    try:
        from distributed import Client, Security, connect
    except ImportError as error:
        raise Refusal(
            f"A cluster needs the `cluster` extra. Install it with: {install_command('cluster')}"
        ) from error

    async def probe() -> None:
        """Try a bare connection first, because a Client that fails to start can hang on exit."""
        tls = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
        await (await connect(address, CONNECT_SECONDS, **tls)).close()  # type: ignore[no-untyped-call]

    try:
        asyncio.run(probe())
        return Client(address, timeout=2 * CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:  # a bad address, certificate, network or scheduler
        cause = re.sub(r"^in <.*?>: |\.$", "", str(error.__cause__ or error)) or "no answer"
        raise Refusal(
            f"Cannot reach a Dask scheduler at {address}: {cause}. Check that it runs, and that "
            "the address and Dask's TLS settings are as in docs/web.md."
        ) from error


def cluster_runner(address: str, *, confined: bool) -> JobRunner:
    cluster = DaskExecutor(address, confined=confined)
    return JobRunner(cluster, cluster.threads, confined=confined, vetted=True)
