"""The `dimloss` command."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler of Ctrl-C would act only once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["dimloss", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
