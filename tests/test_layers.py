"""Imports run one way: each crate's lib.rs lists its layers, and no folder's modules import in a circle."""

import graphlib
import re
from pathlib import Path

import pytest

CRATES = sorted(path.parent for path in (Path(__file__).parents[1] / "crates").glob("*/src/lib.rs"))
NOT_CODE = re.compile(r"""//[^\n]*|'(?:\\.|[^'\\])'|r(#+)".*?"\1|"(?:\\.|[^"\\])*\"""", re.DOTALL)
TOKEN = re.compile(r"\w+|::|\S")


def tokens_of(path):
    """The file's code, without its comments, strings and unit tests."""
    return TOKEN.findall(NOT_CODE.sub(" ", path.read_text(encoding="utf-8")).split("#[cfg(test)]\nmod tests")[0])


def use_tree(tokens, at):
    """The paths that start at a token, with `a::{b, c}` spelt out, and the token after them."""
    if tokens[at] == "{":
        paths, at = [], at + 1
        while tokens[at] != "}":
            more, at = use_tree(tokens, at)
            paths += more
            at += 2 * (tokens[at] == "as")
            at += tokens[at] == ","
        return paths, at + 1
    if tokens[at + 1] != "::":
        return [(tokens[at],)], at + 1
    rest, end = use_tree(tokens, at + 2)
    return [(tokens[at], *path) for path in rest], end


def imports(src):
    """Each (importing module, imported path), both from the crate's root, through its re-exports."""
    root = tokens_of(src / "lib.rs")
    exported = [path for at, token in enumerate(root) if token == "use" for path in use_tree(root, at + 1)[0]]
    homes = {path[-1]: path for path in exported if path[0] != "crate"}
    for file in sorted(set(src.rglob("*.rs")) - {src / "lib.rs", src / "main.rs", src / "testing.rs"}):
        module = tuple(part for part in file.relative_to(src).with_suffix("").parts if part != "mod")
        tokens = tokens_of(file)
        for at, token in enumerate(tokens):
            if token in ("crate", "super") and tokens[at + 1] == "::" and tokens[at - 1] != "::":
                for path in use_tree(tokens, at)[0]:
                    up = path.count("super")
                    path = module[: len(module) - up] + path[up:] if up else path[1:]
                    is_module = (src / path[0]).is_dir() or (src / f"{path[0]}.rs").is_file()
                    yield module, path if is_module and len(path) > 1 else homes.get(path[0], path)


def top_modules(src):
    return {path.stem for path in src.iterdir()} - {"lib", "main", "testing"}


def layers(src):
    comment = " ".join(re.findall(r"^//!? ?(.*)", (src / "lib.rs").read_text(encoding="utf-8"), re.MULTILINE))
    return re.findall(r"\w+", re.search(r"Layers, low to high: ([^.]*)\.", comment)[1])


def upward_imports(src):
    height = {name: at for at, name in enumerate(layers(src))}
    return sorted(
        {
            f"{'::'.join(module)} -> {'::'.join(path)}"
            for module, path in imports(src)
            if height.get(path[0], -1) > height[module[0]]
        }
    )


def circle(src):
    """Modules of one folder that import each other, or None."""
    sorter = graphlib.TopologicalSorter()
    for module, path in imports(src):
        depth = next((at for at, (ours, theirs) in enumerate(zip(module, path, strict=False)) if ours != theirs), None)
        if depth is not None:
            sibling = src.joinpath(*path[: depth + 1])
            if sibling.is_dir() or sibling.with_suffix(".rs").is_file():
                sorter.add("::".join(module[: depth + 1]), "::".join(path[: depth + 1]))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("src", CRATES, ids=lambda src: src.parent.name)
class TestEachCrate:
    def test_every_module_has_a_layer(self, src):
        assert sorted(layers(src)) == sorted(top_modules(src))

    def test_no_import_runs_upward(self, src):
        assert upward_imports(src) == []

    def test_no_folder_imports_in_a_circle(self, src):
        assert circle(src) is None

    def test_at_most_eight_files_lie_loose(self, src):
        assert len(list(src.glob("*.rs"))) <= 8


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("use crate::high::Thing;", ["low::a -> high::Thing"]),
        ("use crate::{low::b::B as C, Thing};", ["low::a -> high::Thing"]),
        ("fn f() { super::super::high::make::<u8>(); }", ["low::a -> high::make::<"]),
        ('// crate::high::Thing\nconst NAME: &str = "crate::high";', []),
        ("#[cfg(test)]\nmod tests { use crate::Thing; }", []),
    ],
)
def test_the_check_sees_each_way_to_import(tmp_path, code, found):
    (tmp_path / "low").mkdir()
    (tmp_path / "lib.rs").write_text("//! Layers, low to high: low,\n//! high.\npub use high::Thing;\n")
    (tmp_path / "high.rs").write_text("use crate::low::a::A;\n")
    (tmp_path / "low" / "a.rs").write_text(f"{code}\n")
    assert upward_imports(tmp_path) == found
    assert (circle(tmp_path) is not None) == bool(found)
