"""Compiles the portable sandbox into its cache, under Wine.

treegrade would do so itself, in a new process, but Wine's heap makes that too slow for CI. So the
same compiler is run in this process, with the heap of `quick_heap.c`.
"""

import ctypes
from pathlib import Path
from unittest.mock import patch

from wasmtime import _ffi

from grader.sandbox.wasm import engine


def compile_here(target: Path) -> None:
    with target.open("w", encoding="utf-8") as output, patch("sys.stdout", output):
        engine.compile_file(str(engine.artifact("python.wasm")))


ctypes.CDLL("quick_heap.dll").replace_heap(ctypes.c_void_p(_ffi.dll._handle))
with patch.object(engine, "_compile_apart", compile_here):
    engine.load_module(engine.new_engine())
