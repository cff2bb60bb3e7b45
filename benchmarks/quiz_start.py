"""A class starts a timed quiz together: `python -m benchmarks.quiz_start`.

Students who are signed in press Start at even steps through ten seconds, on a server on loopback.
Each waits for the page of problems, which are drawn there and then, and saves a first answer.
"""

import json
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

import click

from benchmarks.commands import SET, make_course, treegrade
from benchmarks.rush import Server

START_SECONDS, TARGET_SECONDS = 10, 2
READING_SECONDS, RETRY_SECONDS = 3, 2
KINDS = "entropy", "gain", "threshold", "review", "review"
QUIZ = 'minutes = 15\nfeedback = "release"\n' + "".join(
    f'[[item]]\nid = "q{number}"\nkind = "{kind}"\n' for number, kind in enumerate(KINDS, 1)
)


def found(pattern: str, page: str) -> str:
    if not (match := re.search(pattern, page)):
        raise click.ClickException(f"A page lacks {pattern}")
    return match[1]


class Phone:
    """A student who is signed in, and is looking at the Start button."""

    def __init__(self, address: str, link: str) -> None:
        self._browser, self._quiz = build_opener(HTTPCookieProcessor()), f"{address}/sets/{SET}"
        self._browser.open(link).close()
        with self._browser.open(self._quiz) as page:
            self._token = found(r'name="csrf_token" value="([^"]+)"', page.read().decode())

    def sit(self, at: float) -> float:
        """Press Start at this moment, and give the seconds until the problems had arrived."""
        time.sleep(max(0, at - time.monotonic()))
        page = self._send("POST", "start", {})
        waited = time.monotonic() - at
        answer = {found(r'name="(part-[^"]+)"', page): "0.5"}
        time.sleep(READING_SECONDS)
        while True:  # as the page's script does, when a save has to give way
            try:
                self._send("PUT", "items/q1/draft", answer)
                return waited
            except HTTPError as error:
                if error.code != 503:
                    raise
                time.sleep(RETRY_SECONDS)

    def _send(self, method: str, path: str, fields: dict[str, str]) -> str:
        body = urlencode({"csrf_token": self._token, **fields}).encode()
        with self._browser.open(Request(f"{self._quiz}/{path}", body, method=method)) as reply:
            return str(reply.read().decode())


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(2, 450), default=120, help="Students.")
def main(size: int) -> None:
    """Print the waits; fail if they are too long."""
    with tempfile.TemporaryDirectory() as scratch:
        course = make_course(Path(scratch, "course"), QUIZ, size)
        server = Server(course)
        listed = treegrade(course, "roster", "links", "--base-url", server.address, "--json")
        server.start()
        try:
            phones = [Phone(server.address, row["url"]) for row in json.loads(listed)]
            first = time.monotonic() + 1  # for the threads to start
            moments = [first + START_SECONDS * place / size for place in range(size)]
            with ThreadPoolExecutor(size) as pool:
                waits = list(pool.map(Phone.sit, phones, moments))
        finally:
            server.kill()
    slow = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    print(f"{size} students started within {START_SECONDS} s, and each saved an answer")
    print(f"from Start to the problems: median {statistics.median(waits):.2f} s, ", end="")
    print(f"95th percentile {slow:.2f} s, slowest {max(waits):.2f} s")
    print(f"target: {TARGET_SECONDS} s at the 95th percentile")
    sys.exit(slow > TARGET_SECONDS)


if __name__ == "__main__":
    main()
