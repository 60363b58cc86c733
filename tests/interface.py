"""Lists what programs may rely on: commands, flags, ids, parameters, JSON keys and Python's names."""

import inspect
import re

import dimloss as package
import numpy as np
from embeddings import embeddings

COMMANDS = {
    "compare": "compare old.csv --methods pca,lle,lda:complete=false --dims 2..4 --sample 30",
    "score": "score old.csv old.csv",
    "embed": "embed old.csv -m sammon -o map.csv --save map.model",
    "transform": "transform map.model old.csv -o placed.csv",
    "refine": "refine old.csv map.csv -o better.csv",
    "tune": "tune old.csv -m lle --trials 2",
    "inspect": "inspect old.csv",
    "prepare": "prepare old.csv --prepare log1p -o ready.csv",
    "audit": "audit old.csv map.csv",
    "plot": "plot old.csv map.csv -o map.svg",
    "shrink": "shrink vectors.npy",
    "steps": "list steps",
    "methods": "list methods",
    "measures": "list measures",
}


def keys(value, path):
    if isinstance(value, dict):
        return {path}.union(*(keys(inner, f"{path}.{key}") for key, inner in value.items()))
    return {path}.union(*(keys(inner, path) for inner in (value if isinstance(value, list) else [])))


def names(thing, path):
    """A Python object's own public members and parameters."""
    if inspect.isfunction(thing):
        return {path, *(f"{path}({name})" for name in inspect.signature(thing).parameters)}
    if not inspect.isclass(thing):
        return {path}
    own = [base for base in thing.__mro__ if base.__module__.startswith("dimloss")]
    members = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)] if name[0] != "_"}
    return {path}.union(*(names(getattr(thing, name, None), f"{path}.{name}") for name in members))


def interface(dimloss):
    """Needs `old.csv` in the working folder."""
    np.save("vectors.npy", embeddings(200, 16))
    found = set().union(*(names(getattr(package, name), f"dimloss.{name}") for name in package.__all__))
    for command in re.findall(r"^  (\w+) ", dimloss("--help").split("Options:")[0], re.MULTILINE):
        flags = re.findall(r"^ +(?:(-\w),? )?(--[\w-]+)?", dimloss(f"help {command}"), re.MULTILINE)
        found |= {f"{command} {flag}" for pair in flags for flag in pair if flag}
    for name, line in COMMANDS.items():
        found |= keys(dimloss.json(line), name)
    for registry in ("methods", "measures", "steps"):
        for entry in dimloss.json(f"list {registry}")[registry]:
            found |= {entry["id"], *(f"{entry['id']}:{parameter['name']}" for parameter in entry["params"])}
    return found
