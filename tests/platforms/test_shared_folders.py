"""A course in a network or synced folder works, and a failure there names that folder."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from db import models, shared_folders
from db.database import Database, StorageError
from db.shared_folders import describe, linux_mounts, macos_mounts
from grader.course.maintenance.health import check_course
from tests.courses import RIGHT, make_course, write

LINUX = r"""/dev/sda1 / ext4 rw 0 0
C:\134 /mnt/c 9p rw,aname=drvfs 0 0
server:/home /home nfs4 rw 0 0
/dev/sdb1 /home/scratch ext4 rw 0 0
//server/staff /mnt/my\040files cifs rw 0 0
"""
MACOS = """/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
//me@server/staff on /Volumes/my files (2) (smbfs, nodev, nosuid, mounted by me)
server:/home on /Volumes/home (nfs)
"""
CRASH = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("UPDATE students SET name = 'In the WAL'")
os._exit(0)
"""


@pytest.mark.parametrize(
    ("path", "named"),
    [
        (r"C:\Users\me\Documents", None),
        (r"\\?\C:\Users\me\Dropbox notes", None),
        (r"C:\Users\me\OneDrive - Universidade\Documentos", "synced folder (OneDrive)"),
        (r"G:\Meu Drive", "synced folder (Google Drive)"),
        (r"\\server\staff\me", r"network folder (\\server\staff)"),
        (r"\\?\UNC\server\staff\me", r"network folder (\\server\staff)"),
        ("/home/me", "network folder (NFS)"),
        ("/home/scratch/me", None),
        ("/mnt/c/Users/me", "network folder (WSL or a virtual machine)"),
        ("/mnt/course", None),
        ("/mnt/my files", "network folder (SMB)"),
        ("/srv/Dropbox (Personal)", "synced folder (Dropbox)"),
        ("/Volumes/my files (2)", "network folder (SMB)"),
        ("/Volumes/home", "network folder (NFS)"),
        ("/Users/me/Library/CloudStorage/GoogleDrive-me", "synced folder (Google Drive)"),
        ("/Users/me/Library/Mobile Documents/com~apple~CloudDocs", "synced folder (iCloud Drive)"),
    ],
)
def test_a_shared_folder_is_known_by_its_name_or_its_mount(path, named):
    folder = (PurePosixPath if path.startswith("/") else PureWindowsPath)(path)
    mounts = linux_mounts(LINUX) | macos_mounts(MACOS)
    assert describe(folder / "trees/course.db", mounts) == (named and f"a {named}")


def moved(course, folder):
    return replace(course, folder=shutil.copytree(course.folder, folder))


def journal_mode(course):
    with closing(sqlite3.connect(course.folder / "course.db")) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


def test_a_course_moved_to_onedrive_keeps_its_wals_work_and_is_then_one_file(tmp_path):
    course = make_course(tmp_path)
    subprocess.run([sys.executable, "-c", CRASH, course.folder / "course.db"], check=True)
    synced = moved(course, tmp_path / "OneDrive" / "trees")
    assert "In the WAL" in synced.run("roster", "list").stdout
    with Database(synced.folder / "course.db"):  # as a running site holds it
        assert synced.submit(RIGHT)["points"] == 5
        assert [path.name for path in synced.folder.glob("course.db*")] == ["course.db"]
        back = moved(synced, tmp_path / "back")
    assert back.standing() == (5, 1, False)
    assert (journal_mode(synced), journal_mode(back)) == ("delete", "wal")


def test_readers_and_writers_take_turns_there(tmp_path):
    (tmp_path / "Dropbox").mkdir()

    def enrol(number):
        with Database(tmp_path / "Dropbox" / "course.db") as database:
            with database.writing() as connection:
                connection.execute(models.students.insert(), {"id": f"{number}", "name": "A"})
            with database.reading() as connection:
                return len(connection.execute(models.students.select()).all())

    enrol(0)
    with ThreadPoolExecutor(4) as threads:
        assert max(threads.map(enrol, range(1, 13))) == 13


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of mounts")
def test_a_wal_that_is_in_use_is_not_joined_over_a_network(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    course.configure("lock_seconds = 0.05")
    with Database(course.folder / "course.db"):  # as on the file server itself
        table = write(tmp_path / "mounts", f"server:/trees {tmp_path} nfs4 rw 0 0\n")
        monkeypatch.setattr(shared_folders, "MOUNTS", table)
        assert "a network folder (NFS), is locked" in course.submit(RIGHT, status=1)
    assert course.submit(RIGHT)["points"] == 5
    assert journal_mode(course) == "delete"


@pytest.mark.parametrize(
    ("folder", "code", "said"),
    [
        ("unknown", sqlite3.SQLITE_IOERR_SHMMAP, "as happens in some network and synced folders"),
        ("unknown", sqlite3.SQLITE_IOERR_LOCK, "Move the course to a folder on this computer"),
        ("unknown", sqlite3.SQLITE_PROTOCOL, "cannot be locked"),
        ("OneDrive", sqlite3.SQLITE_IOERR_READ, r"synced folder \(OneDrive\), cannot be read or"),
        ("OneDrive", sqlite3.SQLITE_FULL, "the disk is full"),
    ],
)
def test_only_a_full_disk_is_called_one(tmp_path, folder, code, said):
    (tmp_path / folder).mkdir()
    failure = sqlite3.OperationalError("disk I/O error")
    failure.sqlite_errorcode = code
    with (
        Database(tmp_path / folder / "course.db") as database,
        pytest.raises(StorageError, match=said),
        database.explained(),
    ):
        raise failure


def test_doctor_names_the_folder_and_finds_a_conflicting_copy(tmp_path):
    course = moved(make_course(tmp_path), tmp_path / "OneDrive" / "trees")

    def check():
        return next(each for each in check_course(course.folder) if each.name == "folder")

    assert (check().ok, "(OneDrive)" in check().detail) == (True, True)
    shutil.copy(course.folder / "course.db", course.folder / "course-LAPTOP.db")
    assert (check().ok, "course-LAPTOP.db" in check().detail) == (False, True)
    assert "course-LAPTOP.db may be a conflicting copy" in course.run("grades", "hw1").stderr
