"""Every string that a student reads exists in Portuguese, and no translation is left over."""

import io
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract

import grader
from grader.translation import CATALOGUES, catalogue

METHODS = {".py": "python", ".html": "jinja2.ext:babel_extract", ".xml": "jinja2.ext:babel_extract"}


def messages_by_domain():
    found = defaultdict(set)
    for path in Path(grader.__file__).parent.rglob("*"):
        if path.suffix in METHODS:
            source = path.read_bytes()
            domain = re.search(rb'translator\("(\w+)"\)', source)
            options = {"silent": "false", "newstyle_gettext": "true"}
            for _line, message, *_ in extract(
                METHODS[path.suffix], io.BytesIO(source), options=options
            ):
                found[domain[1].decode() if domain else f"no domain in {path.name}"].add(message)
    return found


USED = messages_by_domain()


def fields(message):
    return {name for _, name, _, _ in Formatter().parse(message) if name}


@pytest.mark.parametrize("domain", sorted({*USED, *(path.stem for path in CATALOGUES.iterdir())}))
def test_a_catalogue_holds_exactly_the_messages_in_use(domain):
    assert set(catalogue(domain)) == USED[domain]
    for english, portuguese in catalogue(domain).items():
        assert fields(portuguese) == fields(english), english
