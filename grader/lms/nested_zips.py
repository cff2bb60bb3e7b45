"""Opens the zips that wrap a class's work: around a table, or around an LMS's own zip."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from exercises.refusal import Refusal
from grader.file_names import local_name
from grader.lms import limits
from grader.lms.archives import Member, open_members, path_fault
from grader.lms.file_groups import bundle
from grader.lms.mapping import Assignments, path_key
from grader.lms.student_matching import Directory
from grader.lms.tables import is_table


@contextmanager
def unzipped_table(path: Path) -> Iterator[Path]:
    """The table in a zip that holds nothing else, as from Google Forms. Any other path as it is."""
    with ExitStack() as stack:
        if path.suffix.lower() == ".zip" and path.is_file():
            match stack.enter_context(open_members(path)):
                case [only] if is_table(Path(only.path)) and not only.fault:
                    if only.size > limits.TABLE_BYTES:
                        raise Refusal(f"{only.path} is over {limits.spell(limits.TABLE_BYTES)}.")
                    path = _extract(only, stack)
        yield path


def with_class_zips_opened(
    members: Sequence[Member], directory: Directory, mapped: Assignments, stack: ExitStack
) -> list[Member]:
    """Replace each zip that is nobody's by its files, if their names say whose they are."""
    if not any(member.path.lower().endswith(".zip") for member in members):
        return list(members)
    opened: dict[str, list[Member]] = {}
    safe = [member for member in members if not path_fault(member.path)]
    for group in bundle(safe, directory, mapped):
        if group.label or group.match.candidates or path_key(group.path) in mapped:
            continue
        for member in (file.member for file in group.files):
            is_zip = member.path.lower().endswith(".zip") and not member.fault
            if is_zip and member.size <= limits.DOWNLOAD_BYTES:
                with suppress(Refusal):  # it is then listed, as a file that matches nobody
                    inner = stack.enter_context(open_members(_extract(member, stack)))
                    groups = bundle([each for each in inner if not each.fault], directory, mapped)
                    if any(each.label or each.match.certain for each in groups):
                        opened[member.path] = inner
    return [each for member in members for each in opened.get(member.path, [member])]


def _extract(member: Member, stack: ExitStack) -> Path:
    if isinstance(member.source, str):
        return Path(member.source)
    assert isinstance(member.source, tuple)
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="treegrade-"))
    path = Path(folder, local_name(PurePosixPath(member.path).name[-100:]))
    try:
        with member.source[0].open(member.source[1]) as file, path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
    except limits.ZIP_FAULTS as error:
        raise Refusal(f"{member.path} is damaged ({error}). Download it again.") from error
    return path
