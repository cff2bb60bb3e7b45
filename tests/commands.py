"""Runs the real command for the tests."""

import json
import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli.main import treegrade

ROOT = Path(__file__).parents[1]
THOROUGH = bool(os.environ.get("TREEGRADE_THOROUGH"))
"""Set by `make test-long`, which tries ten times as many seeds."""
COMMAND = [sys.executable, "-m", "grader"]
"""For a test that needs the command in a process of its own."""


def run(*args, status=0, input=None):
    """Run `treegrade ARGS` and check its exit status. A traceback fails the test."""
    result = CliRunner().invoke(treegrade, list(map(str, args)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_json(*args):
    """What `treegrade ARGS --json` prints."""
    return json.loads(run(*args, "--json").stdout)


def need(available, what):
    """Skip a test for want of a program, except in CI, which must have them all."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
