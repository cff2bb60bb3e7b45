import json

import pytest

from exercises.refusal import Refusal
from grader.sandbox.limits import MAX_CODE_CHARACTERS, MAX_FILE_MB, MAX_FILES
from grader.sandbox.outcomes import Returned
from grader.sandbox.program import read_program
from grader.sandbox.runner import warm_sandbox
from tests.sandbox.conftest import USUAL, answer, need_sandbox

ACCENTED = "# -*- coding: latin-1 -*-\r\ndef entropia_após():\r\n    return 'não'\r\n"
HALF = b"#" * (MAX_CODE_CHARACTERS // 2 + 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_any_usual_encoding_runs(encoding):
    need_sandbox()
    program = read_program({"Minha solução (1).py": ACCENTED.encode(encoding)})
    with warm_sandbox().load(program, USUAL, ["entropia_após"]) as session:
        assert answer(session, "entropia_após") == Returned("não")


@pytest.mark.parametrize("name", ["a.ipynb", "A.IPYNB", "renamed.py"])
def test_a_notebooks_text_is_its_code_cells(name):
    cells = [
        {"cell_type": "markdown", "source": "def gini"},
        {"cell_type": "code", "source": ["a = 1\n", "b = 2"]},
        {"cell_type": "code", "source": "c = 3"},
    ]
    (file,) = read_program({name: json.dumps({"cells": cells}).encode()}).files
    assert file.text == "a = 1\nb = 2\nc = 3"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.ipynb": b'{"cells": [{"cell_ty'}, "a.ipynb is damaged"),
        ({"a.ipynb": b'{"cells": [3]}'}, "a.ipynb is damaged"),
        ({"a.ipynb": b"[" * 100_000}, "a.ipynb is damaged"),
        ({"a.py": b"PK\x03\x04\x00\x00"}, "a.py is not a text file"),
        ({"a.py": b" " * (MAX_FILE_MB * 2**20 + 1)}, "a.py is larger"),
        ({"a.py": HALF * 2}, "a.py, the code is longer"),
        ({"a.py": HALF, "b.py": HALF + b"#"}, "b.py, the code is longer"),
        ({f"{n}.py": b"" for n in range(MAX_FILES + 1)}, "51 code files"),
    ],
)
def test_what_is_no_program_is_refused_in_both_languages(files, words):
    with pytest.raises(Refusal, match=words) as refusal:
        read_program(files)
    assert refusal.value.text.pt != refusal.value.text.en
