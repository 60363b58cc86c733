"""The `dimloss` command."""

import ctypes
import platform
import signal
import sys

from . import _core

M_MMAP_THRESHOLD = -3


def _return_freed_memory() -> None:
    """Stops glibc from keeping large freed blocks, which can double a small run's resident memory."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 128 * 1024)


def main() -> int:
    # Python's own handler of Ctrl-C would act only once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if any(word.startswith("--memory") for word in sys.argv[1:]):
        _return_freed_memory()
    return _core.main(["dimloss", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
