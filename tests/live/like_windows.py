"""Run as `sitecustomize`, this shows edgelid's own modules a standard library such as Windows has.

Other packages see the real one, since they have their own ways on each system.
"""

import builtins
import ctypes
import os
import select
import socket
import types

OWN = ("edgelid", "__main__")
ABSENT_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
ABSENT_NAMES = {
    "os": "O_DSYNC O_NOCTTY O_NONBLOCK fdatasync fork getuid killpg nice openpty readv "
    "sched_getaffinity set_blocking setsid writev",
    "select": "epoll poll",
    "signal": "SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT alarm pause pthread_sigmask setitimer",
    "socket": "AF_UNIX MSG_DONTWAIT SO_REUSEPORT",
}
real_import = builtins.__import__


def select_on_sockets(*arguments):
    if not all(isinstance(each, socket.socket) for group in arguments[:3] for each in group):
        raise OSError("[WinError 10038] not a socket")
    return select.select(*arguments)


def library_by_name(name):
    if name is None:
        raise TypeError("argument of type 'NoneType' is not iterable")
    return ctypes.CDLL(name)


def open_no_folder(path, *arguments):
    if os.path.isdir(path):  # noqa: PTH112
        raise PermissionError(13, "Permission denied")
    return os.open(path, *arguments)


REPLACED = {
    "ctypes": {"CDLL": library_by_name},
    "os": {"open": open_no_folder},
    "select": {"select": select_on_sockets},
    "sys": {"platform": "win32"},
}


def restricted(module):
    def attribute(name):
        if name in ABSENT_NAMES.get(module.__name__, "").split():
            raise AttributeError(f"Windows has no {module.__name__}.{name}")
        return REPLACED.get(module.__name__, {}).get(name) or getattr(module, name)

    view = types.ModuleType(module.__name__)
    view.__getattr__ = attribute
    return view


def import_like_windows(name, globals=None, *rest, **options):
    is_own = (globals or {}).get("__name__", "").startswith(OWN)
    if is_own and name in ABSENT_MODULES:
        raise ModuleNotFoundError(f"Windows has no {name}")
    module = real_import(name, globals, *rest, **options)
    return restricted(module) if is_own and name in ABSENT_NAMES | REPLACED else module


builtins.__import__ = import_like_windows
