"""Where runs are carried out: this machine's cores, or a Ray cluster. Both yield as runs end."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from packhunt.core.errors import InputError
from packhunt.study.jobs import Job, Record, perform

RETRIES = 2
"""Of a run whose process died. One that raised an error would only raise it again."""
DIED = "its process died each time: killed, out of memory, or a crash in compiled code"
# Sums come out the same everywhere only if they are split among the same number of threads.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
RAY_IN_FLIGHT = 2000


def locally(jobs: Sequence[Job], workers: int) -> Iterator[Record]:
    """Each worker is a pool of its own, since one death breaks a whole pool."""
    os.environ.update(ONE_THREAD)
    waiting, deaths = deque(jobs), Counter[Job]()
    idle = [_new_worker() for _ in range(min(workers, len(jobs)))]
    busy: dict[Future[str], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                job, worker = waiting.popleft(), idle.pop()
                busy[_submit(worker, job)] = job, worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    idle.append(_new_worker())
                    deaths[job] += 1
                    if deaths[job] <= RETRIES:
                        waiting.append(job)
                    else:
                        yield Record(job=job, error=DIED)
                else:
                    idle.append(worker)
                    yield Record.model_validate_json(future.result())
    finally:
        for child in multiprocessing.active_children():
            child.kill()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _submit(worker: ProcessPoolExecutor, job: Job) -> Future[str]:
    # The first job starts the process, which inherits this mask: Ctrl-C is for the parent alone.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return worker.submit(perform, job)
    except BrokenProcessPool as error:  # It died while idle.
        failed: Future[str] = Future()
        failed.set_exception(error)
        return failed
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _follow_parent() -> None:
    """A study that is killed must not leave its workers running."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def end_with_it() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_it, daemon=True).start()


def on_ray(jobs: Sequence[Job], address: str) -> Iterator[Record]:
    try:
        import ray
    except ModuleNotFoundError:
        raise InputError("--ray needs Ray: install packhunt[ray]") from None
    try:
        if ":" in address:  # Ray itself would keep trying for ten minutes.
            url = urlsplit(f"//{address.rpartition('//')[2]}")
            socket.create_connection((url.hostname, url.port or 0), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"--ray: no cluster answers at {address}: {error}") from None
    try:
        # Ray gives a task with one CPU one thread.
        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(perform)
        waiting, busy = iter(jobs), dict[Any, Job]()
        while True:
            busy |= {remote.remote(job): job for job in islice(waiting, RAY_IN_FLIGHT - len(busy))}
            if not busy:
                return
            (ended,), _ = ray.wait(list(busy))
            job = busy.pop(ended)
            try:
                yield Record.model_validate_json(ray.get(ended))
            except ray.exceptions.RayError as error:
                yield Record(job=job, error=str(error))
    finally:
        ray.shutdown()
