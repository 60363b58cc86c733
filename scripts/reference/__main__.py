"""Makes the tests' expected values again, and compares them with the files in the repository."""

import argparse
import importlib
import json
import math
import sys
from collections.abc import Iterator
from typing import Any

from .common import FIXTURES

# Each part is a module whose `files()` gives the content of its files, by path. A part's numbers must
# agree with the stored ones to this tolerance, as a share of the number or of 1, whichever is larger.
TOLERANCES = {"measures": 1e-9, "worked": 1e-9, "distances": 1e-6, "peers": 1e-6, "twins": 1e-6, "preparation": 1e-9}
TOLERANCES |= {"packages": 1e-6}


def differences(made: Any, stored: Any, tolerance: float, path: str) -> Iterator[str]:
    if isinstance(made, dict) and isinstance(stored, dict):
        for key in made | stored:
            if key in made and key in stored:
                yield from differences(made[key], stored[key], tolerance, f"{path}/{key}")
            else:
                yield f"{path}/{key}: {'new' if key in made else 'no longer made'}"
    elif isinstance(made, list) and isinstance(stored, list) and len(made) == len(stored):
        for at, (ours, theirs) in enumerate(zip(made, stored, strict=True)):
            yield from differences(ours, theirs, tolerance, f"{path}/{at}")
    elif isinstance(made, int | float) and isinstance(stored, int | float):
        if not math.isclose(made, stored, rel_tol=tolerance, abs_tol=tolerance):
            yield f"{path}: made {made}, stored {stored}"
    elif made != stored:
        yield f"{path}: made {made!s:.60}, stored {stored!s:.60}"


def plain(content: Any) -> Any:
    """`content` with lists for arrays, and 12 significant digits in each number."""
    text = json.dumps(content, default=lambda array: array.tolist(), allow_nan=False)
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.12g}"))


def json_text(content: Any, indent: str = "") -> str:
    """JSON with a line for each key, so that a change to one value is a small diff."""
    if not isinstance(content, dict):
        return json.dumps(content)
    lines = (f'{indent} "{key}": {json_text(value, indent + " ")}' for key, value in content.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/reference/run", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(TOLERANCES)}; by default all")
    parser.add_argument("--write", action="store_true", help="replace each file that differs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(TOLERANCES):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    stale = False
    for part in arguments.parts or TOLERANCES:
        # Imported only when asked for, since the peers take long to load.
        for name, content in importlib.import_module(f".{part}", __package__).files().items():
            path, made = FIXTURES / name, plain(content)
            found = list(differences(made, json.loads(path.read_text()) if path.exists() else {}, TOLERANCES[part], ""))
            print(f"{name}: {f'{len(found)} differences' if found else 'agrees'}", *found[:20], sep="\n  ")
            if found and arguments.write:
                path.write_text(json_text(made) + "\n")
            stale |= bool(found) and not arguments.write
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
