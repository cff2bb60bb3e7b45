"""A student's files as text. Nothing here parses Python: that happens in the sandbox."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from exercises.refusal import Refusal
from grader.decoding import decode
from grader.sandbox.file_formats import format_fault
from grader.sandbox.limits import MAX_CODE_CHARACTERS, MAX_FILE_MB, MAX_FILES
from grader.sandbox.notebooks import (
    with_commented_cells,
    without_prompts,
    without_self_check,
    written_file,
)
from grader.translation import translator

_ = translator("sandbox")

NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|worksheets)"\s*:')
DEFINITION = re.compile(r"(?m)^(?:def \w+ *\(|class \w+ *[(:]|\w+ *= *lambda\b)")
IMPORT = re.compile(r"(?m)^[ \t]*+(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w.,* \t]*)")
CONTROL_CHARACTER = re.compile("[\x00-\x06]")


@dataclass(frozen=True)
class SourceFile:
    """A notebook with its code cells, or a script, whose whole text is its one cell."""

    name: str
    cells: tuple[str, ...]
    notebook: bool
    written: bool = False
    """Whether it is a module that a notebook writes out, with `%%writefile`."""

    @property
    def text(self) -> str:
        return "\n".join(self.cells)

    @property
    def module(self) -> str:
        """The path by which it is imported, such as `src/measures`."""
        path = self.name.replace("\\", "/")
        return (path.rpartition(".")[0] or path).removesuffix("/__init__")

    @property
    def module_name(self) -> str:
        return self.module.rpartition("/")[2]


@dataclass(frozen=True)
class Program:
    """The files of one submission, in the order in which they are loaded."""

    files: tuple[SourceFile, ...]

    @property
    def text(self) -> str:
        return "\n".join(file.text for file in self.files)

    @cached_property
    def imports(self) -> list[set[int]]:
        """For each file, the positions of the others that it imports or writes."""
        found: list[set[int]] = [set() for _file in self.files]
        writer = 0
        for k, file in enumerate(self.files if len(self.files) > 1 else ()):
            if file.written:
                found[writer].add(k)
            else:
                writer = k
            paths = set(imported_paths(file.text)) - sys.stdlib_module_names
            for j, other in enumerate(self.files):
                steps = other.module.split("/")
                if j != k and any("/".join(steps[n:]) in paths for n in range(len(steps))):
                    found[k].add(j)
        return found

    def is_module(self, file: int) -> bool:
        """Whether a file serves another, whose own definitions then come first."""
        return any(file in own for own in self.imports)


def read_program(files: Mapping[str, bytes]) -> Program:
    """Read scripts and notebooks, keyed by file name. Refuses binary, damaged or large files."""
    if len(files) > MAX_FILES:
        raise Refusal(
            _(
                "There are {count} code files, and the limit is {limit}. "
                "Send only the files that hold your answers.",
                count=len(files),
                limit=MAX_FILES,
            )
        )
    sources = tuple(source for name in sorted(files) for source in read_sources(name, files[name]))
    if sum(len(source.text) for source in sources) > MAX_CODE_CHARACTERS:
        raise _too_much_code(max(sources, key=lambda source: len(source.text)).name)
    return Program(sources)


def read_sources(name: str, data: bytes) -> list[SourceFile]:
    """One script or notebook, however it was saved, and the modules that it writes."""
    if len(data) > MAX_FILE_MB * 2**20:
        raise Refusal(
            _(
                "{name} is larger than {limit} MB. "
                "Remove pasted data, or clear the notebook's outputs, and send it again.",
                name=name,
                limit=MAX_FILE_MB,
            )
        )
    if fault := format_fault(name, data):
        raise Refusal(fault)
    text = decode(data)
    if CONTROL_CHARACTER.search(text):
        raise Refusal(
            _("{name} is not a text file. Send your code as a .py or .ipynb file.", name=name)
        )
    notebook = bool(NOTEBOOK_START.match(text)) or (
        name.lower().endswith(".ipynb") and not DEFINITION.search(text)
    )
    cells = [
        without_self_check(_tidy(c)) for c in (_code_cells(name, text) if notebook else [text])
    ]
    if sum(map(len, cells)) > MAX_CODE_CHARACTERS:
        raise _too_much_code(name)
    writers = cells
    if not notebook:
        cells[0], writers = with_commented_cells(cells[0])
    modules: dict[str, str] = {}
    for path, code, appends in filter(None, map(written_file, writers)):
        modules[path] = f"{modules.get(path, '')}\n{code}" if appends else code
    own = tuple("" if notebook and written_file(cell) else without_prompts(cell) for cell in cells)
    sources = [SourceFile(name, own, notebook)]
    return sources + [
        SourceFile(k, (v,), False, True) for k, v in modules.items() if k[-3:] == ".py"
    ]


def imported_paths(code: str) -> Iterator[str]:
    """The paths that the imports could mean: `from a.b import c` gives a, a/b and a/b/c."""
    yield from re.findall(r"(?m)^%run +(?:-i +)?(?:\./)?(\w{1,60})\.py", code)
    for package, names in IMPORT.findall(code):
        for name in re.findall(r"(?:^|,)\s*([\w.]*)", names):
            steps = re.findall(r"\w{1,60}", f"{package}.{name}")[:8]  # keeps the path short enough
            yield from accumulate(steps, "{}/{}".format)


def _tidy(code: str) -> str:
    """With plain line ends, and without the no-break spaces that pasting from a page leaves."""
    return re.sub("\r\n?", "\n", code).replace("\N{NO-BREAK SPACE}", " ")


def _code_cells(name: str, text: str) -> list[str]:
    try:
        notebook = json.loads(text)
        if "worksheets" in notebook:  # version 3, which a library would take far longer to upgrade
            cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        else:
            cells = notebook["cells"]
        field = "input" if "worksheets" in notebook else "source"
        code = ["".join(cell[field]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Refusal(
            _(
                "{name} is damaged, or is not a notebook. "
                "Save or download it again from Jupyter or Colab, and send the new file.",
                name=name,
            )
        ) from None
    # JSON can spell half a surrogate pair, which could be neither compiled nor stored.
    return [cell.encode(errors="replace").decode() for cell in code]


def _too_much_code(name: str) -> Refusal:
    return Refusal(
        _(
            "With {name}, the code is longer than {limit} characters. "
            "Remove pasted data and whatever the exercises do not need.",
            name=name,
            limit=MAX_CODE_CHARACTERS,
        )
    )
