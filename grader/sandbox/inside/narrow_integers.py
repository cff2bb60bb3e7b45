"""Makes up for WebAssembly's 32-bit sizes and indexes where they would change a student's mark."""

import re
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from grader.sandbox.inside.packages import NEEDS

LARGE = 500
"""Past this, the cube of a number or a long sum of squares might not fit in 32 bits."""
TOO_LARGE = re.compile(
    "cannot fit 'int' into an index-sized|Python int too large to convert to C ssize_t"
    "|Maximum allowed (dimension|size) exceeded|array is too big"
)


def is_out_of_memory(error: BaseException) -> bool:
    """Whether this is a `MemoryError`, or would be one if sizes had 64 bits."""
    if sys.maxsize < 2**32 and type(error) in (OverflowError, ValueError):
        return any(type(text) is str and TOO_LARGE.match(text) for text in error.args)
    return isinstance(error, MemoryError)


def adapt_numpy(numpy: Any) -> None:
    """Give a student's large integers 64 bits, and let `repeat` take such counts, as pandas's."""
    numpy.array, numpy.asarray = _widening(numpy, numpy.array), _widening(numpy, numpy.asarray)
    functions = numpy._core.fromnumeric
    call_method = functions._wrapfunc

    def narrowing(array: object, method: str, *arguments: Any, **options: object) -> object:
        if method == "repeat" and (counts := numpy.asarray(arguments[0])).dtype == "int64":
            arguments = (counts.astype(numpy.intp, casting="same_value"), *arguments[1:])
        return call_method(array, method, *arguments, **options)

    functions._wrapfunc = narrowing


def _widening(numpy: Any, make: Callable[..., Any]) -> FunctionType:
    def array(*arguments: object, **options: object) -> object:
        made = make(*arguments, **options)
        if made.dtype != "int32" or not arguments or isinstance(arguments[0], numpy.ndarray):
            return made
        asked = arguments[1] if len(arguments) > 1 else options.get("dtype")
        caller = str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0]
        if caller in NEEDS or not (asked is None or asked is int):  # a library may want indexes
            return made
        return made.astype("int64") if made.size and abs(made).max() > LARGE else made

    # `forbid` knows a package's functions by the module that they run in.
    names = globals() | {"__name__": "numpy"}
    return FunctionType(array.__code__, names, make.__name__, closure=array.__closure__)
