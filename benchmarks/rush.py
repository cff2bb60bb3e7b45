"""A deadline's rush on the site, with a crash in the middle: `python -m benchmarks.rush`.

Students send code as `submit --link` does, at even steps through ten seconds, to a server on
loopback. After five it is killed and started again. All the while a reader opens problem pages.
"""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import cycle
from pathlib import Path
from urllib.request import HTTPCookieProcessor, OpenerDirector, build_opener

import click

from benchmarks.assignment import ITEMS, Submission, synthetic_class
from benchmarks.commands import COMMAND, ENVIRONMENT, SET, make_course, treegrade
from grader.web.client import Client

RUSH_SECONDS, IDLE_SECONDS = 10, 5
READERS, READING_PAUSE = 10, 0.05
TARGET_RATIO, TARGET_SECONDS = 5, 0.25


class Server:
    """`treegrade serve`, always on the same port."""

    def __init__(self, course: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        self.up = threading.Event()
        self._arguments = "--course", str(course), "serve", f"--port={port}", "--hide-link"

    def start(self) -> None:
        """Return once it answers."""
        command = [*COMMAND, *self._arguments]
        self._process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE)
        if not (self._process.stdout and self._process.stdout.readline()):
            raise click.ClickException("The server did not start.")
        self.up.set()

    def kill(self) -> None:
        """End it with no warning."""
        self.up.clear()
        self._process.kill()
        self._process.wait()


def latencies(
    server: Server, readers: Sequence[OpenerDirector], enough: Callable[[], bool]
) -> list[float]:
    """Seconds for each page that was asked for while the server was up, and was not cut off."""
    times = []
    for reader in cycle(readers):
        if enough():
            break
        server.up.wait()
        start = time.perf_counter()
        try:
            with reader.open(f"{server.address}/sets/{SET}/items/entropy") as page:
                page.read()
            times.append(time.perf_counter() - start)
        except (OSError, HTTPException):
            if server.up.is_set():
                raise
        time.sleep(READING_PAUSE)
    return times


def rush(
    server: Server, links: dict[str, str], submissions: Sequence[Submission]
) -> tuple[list[float], list[float]]:
    """The latencies when idle and in the rush. It tells of the crash as it goes."""
    readers = [build_opener(HTTPCookieProcessor()) for _ in range(READERS)]
    for reader, link in zip(readers, links.values(), strict=False):
        reader.open(link).close()
    until = time.monotonic() + IDLE_SECONDS
    idle = latencies(server, readers, lambda: time.monotonic() > until)[READERS:]
    acknowledged: list[object] = []

    def send(place: int, submission: Submission) -> None:
        time.sleep(max(0, start + RUSH_SECONDS * place / len(submissions) - time.monotonic()))
        files = {"solution.py": submission.code.encode()}
        Client(links[submission.student], None).submit(SET, files, acknowledged.append)

    def crash() -> None:
        time.sleep(max(0, start + RUSH_SECONDS / 2 - time.monotonic()))
        server.kill()
        before, killed = len(acknowledged), time.monotonic()
        server.start()
        print(f"killed after {before} receipts, and back in {time.monotonic() - killed:.1f} s")

    with ThreadPoolExecutor(len(submissions) + 1) as pool:
        start = time.monotonic() + 1  # for the threads to start
        jobs = [pool.submit(send, *each) for each in enumerate(submissions)] + [pool.submit(crash)]
        time.sleep(max(0, start - time.monotonic()))
        busy = latencies(server, readers, lambda: all(job.done() for job in jobs))
        for job in jobs:
            job.result()
    print(f"{len(acknowledged)} receipts; all had their marks {time.monotonic() - start:.1f} s in")
    return idle, busy


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(READERS, 450), default=300, help="Students.")
def main(size: int) -> None:
    """Print the latencies; fail if an attempt is lost, doubled or mismarked, or pages are slow."""
    submissions = synthetic_class(size)
    with tempfile.TemporaryDirectory() as scratch:
        course = make_course(Path(scratch, "course"), ITEMS, size)
        treegrade(course, "generate", SET, "--out", Path(scratch, "handouts"))
        server = Server(course)
        listed = treegrade(course, "roster", "links", "--base-url", server.address, "--json")
        server.start()
        try:
            links = {row["student"]: row["url"] for row in json.loads(listed)}
            times = rush(server, links, submissions)
        finally:
            server.kill()
        rows = json.loads(treegrade(course, "grades", SET, "--json"))
    stored = {row["student"]: (row["points"], row["attempts"]) for row in rows}
    if stored != {each.student: (each.variant.points, 1) for each in submissions}:
        raise click.ClickException("An attempt was lost, doubled or wrongly marked.")
    idle, busy = (statistics.quantiles(each, n=20)[-1] for each in times)
    print("every attempt is stored once, with the expected marks")
    print(f"95th percentile of a page: {1000 * idle:.0f} ms idle ({len(times[0])} pages), ", end="")
    print(f"{1000 * busy:.0f} ms in the rush ({len(times[1])} pages): {busy / idle:.1f} times")
    print(f"target: within {TARGET_RATIO} times, or under {1000 * TARGET_SECONDS:.0f} ms")
    sys.exit(busy > max(TARGET_RATIO * idle, TARGET_SECONDS))


if __name__ == "__main__":
    main()
