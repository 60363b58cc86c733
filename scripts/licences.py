"""Writes THIRD-PARTY.md: the licences of all that is compiled into the command and the wheel."""

import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIT, APACHE = "[The terms in LICENSE-MIT]", "[The terms in LICENSE-APACHE]\n"
HEAD = """# Third-party notices

The `dimloss` program and wheel hold the table and the Rust crates below. Where a crate offers a choice, we
take the licence shown. `scripts/licences.py` writes this file.

## The table `example:wdbc`

Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street & Mangasarian, from the UCI Machine Learning
Repository, under CC BY 4.0: <https://creativecommons.org/licenses/by/4.0/>.
"""


def cargo(*args: str) -> str:
    return subprocess.run(["cargo", *args, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def shortened(text: str) -> str:
    """The text, with a pointer in place of the two licences that are shipped whole."""
    text = re.sub(
        r"Permission is hereby granted, free\s.*?DEALINGS\s+IN\s+THE\s+SOFTWARE\.?", MIT, text, flags=re.DOTALL
    )
    whole = (
        r"Apache License\s+Version 2\.0, January.*?END OF TERMS AND CONDITIONS(\s+APPENDIX.*?under the License\.\n)?"
    )
    return re.sub(whole, APACHE, text + "\n", flags=re.DOTALL).strip()


def notice(folder: Path, licence: str) -> str:
    """A crate's own licence files; of a choice, the MIT one."""
    names = re.compile("licen[sc]e|copying|notice|unlicense", re.IGNORECASE)
    files = sorted(path for path in folder.iterdir() if path.is_file() and names.match(path.name))
    chosen = [path for path in files if "AND" not in licence and re.search("MIT|NOTICE", path.name.upper())]
    kept = chosen if any("MIT" in path.name.upper() for path in chosen) else files
    texts = [shortened(path.read_text(encoding="utf-8", errors="replace").strip()) for path in kept]
    return "\n\n".join(texts) or f"The crate has no licence file. It declares: {licence}"


def main() -> None:
    tree = cargo("tree", "--workspace", "--edges=normal,no-proc-macro", "--target=all", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    notices: dict[str, tuple[str, set[str]]] = {}
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            text = notice(Path(crate["manifest_path"]).parent, crate["license"] or "")
            notices.setdefault(" ".join(text.split()), (text, set()))[1].add(crate["name"])
    sections = sorted(
        f"\n## {', '.join(sorted(names))}\n\n````text\n{text}\n````\n" for text, names in notices.values()
    )
    (ROOT / "THIRD-PARTY.md").write_text(HEAD + "".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
