"""Starts a stand-in grader as the present user, or as an ordinary one with a Python of its own."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

NOBODY = 65534
SECRET = "canary-secret"
CACHE_SETTINGS = ("TREEGRADE_CACHE", "XDG_CACHE_HOME")
PACKAGES = "grader exercises reference numpy py_landlock pyseccomp babel bs4 soupsieve"
UNNEEDED = shutil.ignore_patterns(
    "site-packages", "dist-packages", "test", "tests", "config-*", "locale-data", "*.opt-?.pyc"
)


def install_python(prefix):
    """Copy this Python, with treegrade installed inside its standard library as under pyenv.

    The original may lie in root's home, where an ordinary user cannot reach it.
    """
    stdlib = Path(sysconfig.get_path("stdlib"))
    copy = prefix / stdlib.parent.name / stdlib.name
    shutil.copytree(stdlib, copy, ignore=UNNEEDED, ignore_dangling_symlinks=True)
    for library in stdlib.parent.glob(
        "lib*.so.*" if stdlib.parents[1] != Path("/usr") else "libpython*"
    ):
        shutil.copy(library, copy.parent)
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), prefix / "bin" / "python")
    site = copy / "site-packages"
    site.mkdir()
    for name in [*PACKAGES.split(), "typing_extensions"]:
        origin = Path(find_spec(name).origin)
        if origin.stem != "__init__":
            shutil.copy2(origin, site)
            continue
        for folder in origin.parent, origin.parent.with_suffix(".libs"):
            if folder.exists():
                shutil.copytree(folder, site / folder.name, ignore=UNNEEDED)
    return python, site, {"LD_LIBRARY_PATH": str(copy.parent), "PYTHONPATH": str(site)}


class User:
    """Someone who grades, with a course folder and a running grader of their own."""

    def __init__(self, course, ordinary, sandbox):
        self.course, self.sandbox = course, sandbox
        self.uid = NOBODY if ordinary and os.getuid() == 0 else os.getuid()
        self.python, self.site, self.env = sys.executable, None, {}
        if ordinary:
            self.python, self.site, self.env = install_python(course / "python")
        self.env |= {name: os.environ[name] for name in CACHE_SETTINGS if name in os.environ}
        self.reference = (self.site or Path(find_spec("reference").origin).parents[1]) / "reference"
        self.own(course)
        self.grader = self.start(
            shutil.copy(Path(__file__).with_name("stand_in_grader.py"), course)
        )

    def own(self, path):
        os.chown(path, self.uid, -1)
        return path

    def start(self, *arguments):
        identity = {"user": self.uid, "group": self.uid, "extra_groups": []}
        return subprocess.Popen(
            [self.python, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.course,
            env=self.env | {"COURSE_SECRET": SECRET, "TREEGRADE_SANDBOX": self.sandbox},
            encoding="utf-8",
            **(identity if self.uid != os.getuid() else {}),
        )

    def reply(self, code, confined, student="Student 01", **limits):
        print(json.dumps([code, confined, student, limits]), file=self.grader.stdin, flush=True)
        return json.loads(self.grader.stdout.readline())

    def run(self, code, confined, **options):
        """The `x` that the code sets, or else the name of its exception or failure."""
        return self.reply(code, confined, **options)["result"]
