"""Starts the real site for a test, and visits it as a browser with no JavaScript would."""

import io
import json
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from bs4 import BeautifulSoup
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from tests.courses import SmallCourse, wait_for, write

WRITTEN = '[[item]]\nid = "w"\nkind = "review"\nquestion = "pure-node"\nform = "written"\n'


@dataclass
class Reply:
    status: int
    headers: object
    body: bytes
    url: str

    @property
    def html(self):
        return BeautifulSoup(self.body, "html.parser")

    @property
    def text(self):
        """What a reader sees."""
        return " ".join(self.html.get_text(" ").split())

    @property
    def json(self):
        return json.loads(self.body)


class Visitor:
    """Keeps cookies and follows redirects. With a link, it comes in by that first."""

    def __init__(self, address, link=None):
        self.address, self.cookies = address, CookieJar()
        self.token = link and link.rpartition("/")[2]
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        field = self.get(link).html.find("input", {"name": "csrf_token"}) if link else None
        self.csrf = field["value"] if field else ""

    def get(self, path, headers=None):
        return self._open(Request(urljoin(self.address, path), headers=headers or {}))

    def post(self, path, fields=None, files=None, headers=None, method="POST"):
        """Send a form. `files` maps a name, or a (field, name), to its bytes."""
        form = MultiDict({"csrf_token": self.csrf, **(fields or {})})
        for name, content in (files or {}).items():
            field, name = name if isinstance(name, tuple) else ("file", name)
            data = content if isinstance(content, bytes) else content.encode()
            form.add(field, FileStorage(io.BytesIO(data), name))
        boundary, body = encode_multipart(form)
        kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
        address = urljoin(self.address, path)
        return self._open(Request(address, body, kind | (headers or {}), method=method))

    def api(self, path, files=None):
        """Ask the API, or with files post to it."""
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.get(path, bearer) if files is None else self.post(path, None, files, bearer)

    def settle(self):
        """Wait until none of this student's code is left to run."""
        wait_for(lambda: time.sleep(0.1) or not self.get("/waiting").json["waiting"])

    def finished(self, reply):
        """The page that a task's page, which refreshes itself, ends at."""
        if "Refresh" in reply.headers:
            wait_for(lambda: time.sleep(0.1) or "Refresh" not in self.get(reply.url).headers)
            return self.get(reply.url)
        return reply

    def _open(self, request):
        try:
            response = self._opener.open(request, timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return Reply(response.status, response.headers, response.read(), response.url)


@dataclass
class Site:
    course: SmallCourse
    process: subprocess.Popen
    address: str
    instructor_link: str
    log: Path

    def link(self, student="001"):
        args = ("roster", "links", "--base-url", self.address, "--student", student)
        return self.course.json(*args)[0]["url"]

    def student(self, id="001"):
        return Visitor(self.address, self.link(id))

    def instructor(self):
        return Visitor(self.address, self.instructor_link)

    def staff_link(self, name, *sections, role="assistant"):
        """Add a member of staff, and give their link."""
        email = f"{name.replace(' ', '.')}@example.edu"
        own = [word for section in sections for word in ("--section", section)]
        self.course.run("staff", "add", name, "--email", email, "--role", role, *own)
        return self.course.json("staff", "links", name, "--base-url", self.address)[0]["url"]

    def staff(self, name, *sections, role="assistant"):
        return Visitor(self.address, self.staff_link(name, *sections, role=role))

    def sections(self, **students):
        """Move students into sections, as in `sections(A=["001"])`."""
        rows = [f"{id},Student {id},{name}\n" for name, ids in students.items() for id in ids]
        table = write(self.course.scratch / "sections.csv", "".join(["id,name,section\n", *rows]))
        self.course.run("roster", "import", table)

    def nobody(self):
        return Visitor(self.address)


@contextmanager
def running(command, log, lines):
    """A server's process, and the address in each of its first lines."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("a") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            found = [re.search(r"https?://\S+", process.stdout.readline()) for _ in range(lines)]
            assert all(found), log.read_text()
            yield process, *(match[0] for match in found)
        finally:
            process.terminate()


@contextmanager
def serving(course, *options):
    """`treegrade serve` on a free port of loopback."""
    log = course.scratch / "serve.log"
    with running(course.command("serve", "--port", 0, *options), log, 2) as started:
        yield Site(course, *started, log)


def fields(sheet):
    """The form that says what a one-item answer sheet does."""
    lines = (line.split(" = ") for line in sheet.splitlines()[1:])
    return {f"part-{part}": text for part, text in lines}
