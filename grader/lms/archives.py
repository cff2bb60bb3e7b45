"""The files in a folder or a zip, read within limits. Nothing is ever unpacked to disk."""

import io
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import grouped
from grader.file_names import any_length, is_litter
from grader.lms import limits
from grader.lms.models import ImportIssue
from grader.translation import staff_translator

_ = staff_translator("staff")

_JUNK = {
    *("__pycache__", ".ipynb_checkpoints", ".git", ".venv", ".idea", ".vscode"),
    "problems.html",
}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LINK = _("is a link or a special file, and was not followed")


@dataclass(frozen=True, slots=True)
class Member:
    """A file in a folder or zip, not yet read. `fault` says why it must not be read, if so."""

    path: str
    size: int
    source: str | bytes | tuple[zipfile.ZipFile, zipfile.ZipInfo]
    fault: str = ""

    def read(self) -> bytes:
        """The contents, up to the size that was declared."""
        if isinstance(self.source, bytes):
            return self.source
        if isinstance(self.source, str):
            return any_length(Path(self.source)).read_bytes()
        archive, info = self.source
        with archive.open(info) as file:
            return file.read(self.size + 1)


def is_junk(path: str) -> bool:
    """Whether a file was left by an operating system, an editor or treegrade, and is not work."""
    return any(part in _JUNK or is_litter(part) for part in path.lower().split("/"))


def escapes(path: str) -> bool:
    """Whether unpacking a name would write outside the folder."""
    return bool(re.match(r"/|[A-Za-z]:/", path)) or ".." in path.split("/")


def _clean(name: str) -> str:
    """A name with forward slashes and composed accents, safe to print and to store."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    if not name.isprintable():
        name = "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in name)
    root = "/" if name.startswith("/") else ""
    return root + "/".join(part for part in name.split("/") if part not in ("", "."))


def path_fault(path: str) -> str:
    """Why a path is unsafe or too long to use, or "" if it is fine."""
    if escapes(path):
        return _("would escape its folder, and was skipped")
    if len(path) > limits.PATH_LENGTH or path.count("/") > limits.FOLDER_DEPTH:
        return _("has too long or too deep a path, and was skipped")
    return ""


@contextmanager
def open_members(path: Path) -> Iterator[list[Member]]:
    """The files of a whole download, in order of name and without the junk."""
    if path.is_dir():
        yield _within_limits(_folder_members(str(path), ""), path)
        return
    if not path.exists():
        raise Refusal(_("There is no folder or file {path}.", path=path))
    try:
        archive = zipfile.ZipFile(path)
    except limits.ZIP_FAULTS as error:
        raise Refusal(
            _(
                "{path} is neither a folder nor a readable zip ({error}). If it is a "
                "download, fetch it again; if it is one student's file, use submit.",
                path=path,
                error=error,
            )
        ) from error
    with archive:
        _check_entries(len(archive.infolist()), path)
        yield _within_limits(_zip_members(archive), path)


def _check_entries(count: int, path: Path) -> None:
    if count > limits.DOWNLOAD_ENTRIES:
        raise Refusal(
            _(
                "{path} has over {download_entries} entries. Grade it in parts.",
                path=path,
                download_entries=grouped(limits.DOWNLOAD_ENTRIES),
            )
        )


def _within_limits(members: Iterable[Member], path: Path) -> list[Member]:
    kept = []
    for member in members:
        kept.append(member)
        _check_entries(len(kept), path)
    # An oversized file is never read, so it is not counted: one student cannot stop the batch.
    if sum(m.size for m in kept if m.size <= limits.FILE_BYTES) > limits.DOWNLOAD_BYTES:
        size = limits.spell(limits.DOWNLOAD_BYTES)
        raise Refusal(_("{path} unpacks to over {size}. Grade it in parts.", path=path, size=size))
    return sorted(kept, key=lambda member: member.path)


def _folder_members(folder: str, prefix: str) -> Iterator[Member]:
    try:
        with os.scandir(any_length(Path(folder))) as entries:
            found = [
                (entry.name, entry.path, entry.stat(follow_symlinks=False)) for entry in entries
            ]
    except OSError as error:
        if not prefix:
            raise Refusal(
                _("Cannot read {folder}: {strerror}.", folder=folder, strerror=error.strerror)
            ) from error
        yield Member(
            prefix.rstrip("/"), 0, b"", _("cannot be read ({strerror})", strerror=error.strerror)
        )
        return
    for name, source, status in found:
        path = prefix + _clean(name)
        if is_junk(name):
            continue
        if stat.S_ISDIR(status.st_mode) and not path_fault(path):
            yield from _folder_members(source, f"{path}/")
        else:
            fault = path_fault(path) or ("" if stat.S_ISREG(status.st_mode) else _LINK)
            yield Member(path, status.st_size, source, fault)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        path = _clean(_zip_name(info))
        if (
            path
            and not info.filename.endswith(("/", "\\"))
            and (escapes(path) or not is_junk(path))
        ):
            yield Member(
                path, info.file_size, (archive, info), path_fault(path) or _zip_fault(info)
            )


def _zip_name(info: zipfile.ZipInfo) -> str:
    """zipfile reads an unflagged name as cp437, but macOS means UTF-8 and Windows cp850."""
    if not info.flag_bits & _UTF8_NAME:
        for encoding in ("utf-8", "cp850"):
            with suppress(UnicodeError):
                return info.filename.encode("cp437").decode(encoding)
    return info.filename


def _zip_fault(info: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(info.external_attr >> 16):
        return _LINK
    if info.flag_bits & _ENCRYPTED:
        return _("is encrypted. Ask for it without a password")
    # zipfile cannot bound the memory that other compression methods take.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _("is compressed in an unusual way. Ask for an ordinary zip")
    return ""


@dataclass
class _Unpacking:
    """Collects one submission's files, counting their number and size against the limits."""

    files: dict[str, bytes] = field(default_factory=dict)
    attention: list[ImportIssue] = field(default_factory=list)
    count: int = 0
    size: int = 0

    def add(self, name: str, member: Member, shown: str, depth: int) -> None:
        self.count += 1
        if self.count > limits.SUBMISSION_FILES:
            raise Refusal(
                _("holds over {submission_files} files", submission_files=limits.SUBMISSION_FILES)
            )
        if fault := member.fault or _limit_fault(name, member, depth):
            self.attention.append(ImportIssue(shown, fault))
            return
        self.size += member.size
        if self.size > limits.SUBMISSION_BYTES:
            raise Refusal(
                _(
                    "unpacks to over {submission_bytes}",
                    submission_bytes=limits.spell(limits.SUBMISSION_BYTES),
                )
            )
        try:
            data = member.read()
            if _is_zip(name):
                self._add_zip(name, data, shown, depth)
            else:
                self._keep(name, data, shown)
        except limits.ZIP_FAULTS as error:
            reason = _(
                "is damaged or unreadable ({error}). Download it, or ask for it, again", error=error
            )
            self.attention.append(ImportIssue(shown, reason))

    def _add_zip(self, name: str, data: bytes, shown: str, depth: int) -> None:
        folder = name[: name.rfind("/") + 1]
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = list(_zip_members(archive))
            wrapper = common_folder(member.path for member in members if not member.fault)
            for member in members:
                inner = folder + member.path.removeprefix(wrapper)
                self.add(inner, member, f"{shown}/{member.path}", depth + 1)

    def _keep(self, name: str, data: bytes, shown: str) -> None:
        if self.files.setdefault(name, data) != data:
            self.attention.append(
                ImportIssue(shown, _("is a second, different {name}. Remove one", name=name))
            )


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _limit_fault(name: str, member: Member, depth: int) -> str:
    if member.size > limits.FILE_BYTES:
        return _(
            "is over {file_bytes}, and was not read", file_bytes=limits.spell(limits.FILE_BYTES)
        )
    if _is_zip(name) and depth >= limits.ZIP_DEPTH:
        return _(
            "is a zip inside {zip_depth} other zips, and was not opened", zip_depth=limits.ZIP_DEPTH
        )
    return ""


def common_folder(paths: Iterable[str]) -> str:
    """The deepest folder that contains all these paths, with a final slash, or "" if none does."""
    folders = {path.rpartition("/")[0] for path in paths}
    shared = posixpath.commonpath(folders) if folders else ""
    return f"{shared}/" if shared else ""


def read_members(
    members: Iterable[tuple[str, Member]], path: str
) -> tuple[dict[str, bytes], list[ImportIssue]]:
    """Read the files of the submission at `path`, opening zips and stripping a shared folder."""
    unpacking = _Unpacking()
    try:
        for name, member in members:
            unpacking.add(name, member, member.path, depth=0)
    except Refusal as too_much:
        return {}, [ImportIssue(path, _("{too_much}, so none of it was read", too_much=too_much))]
    wrapper = common_folder(unpacking.files)
    files = {name.removeprefix(wrapper): data for name, data in unpacking.files.items()}
    return files, unpacking.attention


def unpack(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[ImportIssue]]:
    """The files that one student sent, with each zip opened, and what could not be read."""
    cleaned = [(_clean(name), data) for name, data in files.items()]
    members = [
        (name, Member(name, len(data), data, path_fault(name)))
        for name, data in cleaned
        if name and not is_junk(name)
    ]
    return read_members(members, ", ".join(name for name, _ in cleaned))
