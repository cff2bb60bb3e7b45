"""Tells whether a file is in a folder that other machines reach: a network or a synced one.

SQLite's write-ahead log (WAL) suits neither. It needs memory that is shared through a file, which
network folders lack. And it keeps the latest work in a second file, which a syncing program would
upload apart from the first.
"""

import re
import subprocess
import sys
from pathlib import Path, PurePath

MOUNTS = Path("/proc/self/mounts")

_SYNCED = {
    "OneDrive": r"OneDrive( ?-.+)?",
    "Dropbox": r"Dropbox( \(.+\)|-.+)?|.+ Dropbox",
    "Google Drive": r"Google ?Drive(-.+)?|My Drive|Meu Drive|Shared drives|Drives compartilhados",
    "iCloud Drive": r"iCloud ?Drive|Mobile Documents",
    "Nextcloud": r"Nextcloud",
    "cloud storage": r"CloudStorage",
}
"""By service, the names that it gives its folder."""
_REMOTE = {
    "NFS": r"nfs\d?",
    "SMB": r"cifs|smb\d|smbfs",
    "WSL or a virtual machine": r"9p|drvfs|virtiofs|vboxsf|prl_fs|fuse\.vmhgfs-fuse",
    "AFP": r"afpfs",
    "WebDAV": r"webdav|davfs",
    "FUSE": r"fuse\.(sshfs|rclone|gvfsd-fuse|glusterfs|google-drive-ocamlfuse|onedriver)|macfuse",
    "a cluster": r"afs|ceph|lustre|gpfs|beegfs",
}
"""By protocol, the types of file system that Linux and macOS report for it."""


def shared_folder(path: Path) -> str | None:
    """Words such as "a synced folder (OneDrive)", or None for a file on this machine alone."""
    path = path.resolve()  # which on Windows also turns a mapped drive into \\server\share
    if sys.platform == "darwin":
        # iCloud syncs Documents and Desktop where they are, and links to them from its own folder.
        icloud = Path.home() / "Library/Mobile Documents/com~apple~CloudDocs"
        for name in ("Documents", "Desktop"):
            if path.is_relative_to(Path.home() / name) and (icloud / name).is_symlink():
                return "a synced folder (iCloud Drive)"
    return describe(path, _mounts())


def describe(path: PurePath, mounts: dict[str, str]) -> str | None:
    """`shared_folder` for a resolved path, given the type of file system at each mount point."""
    if share := re.match(r"\\\\(?:\?\\UNC\\)?([^?.].*)", path.drive):
        return f"a network folder (\\\\{share[1]})"
    kind = next((mounts[str(folder)] for folder in path.parents if str(folder) in mounts), "")
    for name, pattern in _REMOTE.items():
        if re.fullmatch(pattern, kind):
            return f"a network folder ({name})"
    for name, pattern in _SYNCED.items():
        if any(re.fullmatch(pattern, part, re.IGNORECASE) for part in path.parent.parts):
            return f"a synced folder ({name})"
    return None


def linux_mounts(table: str) -> dict[str, str]:
    r"""Read lines such as `server:/home /mnt/my\040files nfs4 rw 0 0`."""
    return {
        re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place): kind
        for place, kind in re.findall(r"(?m)^\S+ (\S+) (\S+)", table)
    }


def macos_mounts(table: str) -> dict[str, str]:
    """Read lines such as `//me@server/home on /Volumes/my files (smbfs, nodev)`."""
    return dict(re.findall(r"(?m) on (/.*) \((\w+)[^(]*$", table))


def _mounts() -> dict[str, str]:
    if sys.platform == "darwin":
        listed = subprocess.run(["/sbin/mount"], capture_output=True, check=False).stdout
        return macos_mounts(listed.decode(errors="replace"))
    if sys.platform == "linux" and MOUNTS.exists():
        return linux_mounts(MOUNTS.read_text(encoding="utf-8", errors="replace"))
    return {}
