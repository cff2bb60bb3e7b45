"""Keeps a file from a machine's other users on Windows, which ignores the mode 0o600."""

import sys
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    from ctypes import byref, wintypes

    _PROCESS_TOKEN = wintypes.HANDLE(-4)
    _TOKEN_USER = 1
    _ACCESS_LIST_WITHOUT_INHERITANCE = 0x80000004

    def keep_private(path: Path) -> None:
        """Allow only this user, the system and administrators. Call it before writing the file.

        As with a mode, a disk that keeps no permissions, such as a USB stick, is no error.
        """
        security, free = ctypes.windll.advapi32, ctypes.windll.kernel32.LocalFree
        user, size = (ctypes.c_void_p * 32)(), wintypes.DWORD()
        name, rules = wintypes.LPWSTR(), ctypes.c_void_p()
        if not (
            security.GetTokenInformation(
                _PROCESS_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), byref(size)
            )
            and security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), byref(name))
            and security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
                f"D:P(A;;FA;;;{name.value})(A;;FA;;;SY)(A;;FA;;;BA)", 1, byref(rules), None
            )
        ):
            raise ctypes.WinError()
        security.SetFileSecurityW(
            str(path), wintypes.DWORD(_ACCESS_LIST_WITHOUT_INHERITANCE), rules
        )
        free(name)
        free(rules)

else:

    def keep_private(path: Path) -> None:
        """Nothing is left to do here: the file was made with the mode 0o600."""
