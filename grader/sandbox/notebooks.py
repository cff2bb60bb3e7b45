"""What IPython does to a cell's text before Python sees it. Every line keeps its number."""

import re

SELF_CHECK_START = "# ==== self-check: start ===="
SELF_CHECK_END = "# ==== self-check: end ===="

_FIRST_PROMPT = re.compile(
    r"(?m)\A\s*?^([ \t]*)(?:>>> |In \[[\d ]*\]: ?)|^(?:>>> |In \[[\d ]*\]: ?)"
)
_PROMPT = (
    r"(?m)^{indent}(?:>>>(?: |$)|In \[[\d ]*\]: ?|\.\.\.(?: |$)| +\.\.\.+:(?: |$)|Out\[\d+\]:.*)"
)
# Colab's download as a script turns a cell that begins with %% into comments.
_COMMENTED_CELL = re.compile(r"(?m)^# Commented out IPython magic.*\n# %%.*(?:\n#.*)*")
_WRITEFILE = re.compile(
    r"\s*%%(?:write)?file +(-a +|--append +)?['\"]?(?:\./)?([^'\"\n]+?)['\"]? *(?:\n|\Z)"
)


def without_self_check(text: str) -> str:
    """A cell or a script without the self-check that we put in it."""
    before, _, rest = text.partition(SELF_CHECK_START)
    check, end, after = rest.partition(SELF_CHECK_END)
    return before + "\n" * check.count("\n") + after if end else text


def without_prompts(text: str) -> str:
    """A cell or a script without the prompts that were pasted with it."""
    if prompt := _FIRST_PROMPT.search(text):
        text = re.sub(_PROMPT.format(indent=prompt[1] or ""), "", text)
    return text


def written_file(cell: str) -> tuple[str, str, bool] | None:
    """For a `%%writefile` cell: the file's name, the text, and whether it is appended."""
    found = _WRITEFILE.match(cell)
    return (found[2], cell[found.end() :], bool(found[1])) if found else None


def with_commented_cells(script: str) -> tuple[str, list[str]]:
    """A Colab script with `%%time` and `%%capture` cells restored, and its `%%writefile` cells."""
    writers = []

    def restore(found: re.Match[str]) -> str:
        cell = re.sub(r"(?m)^# ?", "", found[0].partition("\n")[2])
        if cell.startswith(("%%time", "%%capture")) and not cell.startswith("%%timeit"):
            return f"\n{cell}"
        if written_file(cell):
            writers.append(cell)
        return found[0]

    return _COMMENTED_CELL.sub(restore, script), writers
