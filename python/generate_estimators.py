"""Writes `dimloss/_estimators.py` from the registry of methods. `scripts/develop` runs it.

The classes are written out, not made at import, so that editors and type checkers see them.
"""

import json
import textwrap
from pathlib import Path
from typing import Any

from dimloss import _core

TARGET = Path(__file__).parent / "dimloss" / "_estimators.py"

# The field's spelling of each word in an id; any other is capitalised.
ACRONYMS = "CCA CDA GNLM GTM ICA LDA LLC LLE LPP LTSA MDS MVU NeRV NMDS NMF NPE PaCMAP PCA PCoA"
ACRONYMS += " DensMAP NCA PHATE PLS RankMap SAMANN SNE SOM SQuad TSNE UMAP XOM"
WORDS = {word.lower(): word for word in ACRONYMS.split()}
NAMES = {
    "correspondence": "CorrespondenceAnalysis",
    "diffusion": "DiffusionMap",
    "kpca_gaussian": "GaussianKernelPCA",
    "kpca_polynomial": "PolynomialKernelPCA",
    "laplacian": "LaplacianEigenmaps",
    "mds_classical": "ClassicalMDS",
    "mds_nonmetric": "NonmetricMDS",
    "ms_tsne": "MultiscaleTSNE",
    "nerv_supervised": "SupervisedNeRV",
    "svd": "TruncatedSVD",
    "umap_supervised": "SupervisedUMAP",
}
ONE_DIMENSIONAL = {"principal_curve"}
NON_NEGATIVE = {"correspondence", "nmf"}
TAKES_SHARE = {"pca"}
TYPES = {"integer": "int", "number": "float", "boolean": "bool", "string": "str"}

HEAD = '''"""One estimator for each method. Generated from the registry by `scripts/develop`: do not edit."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from ._estimator import Estimator, Invertible
from ._preparation import Preparation
'''
SHARED = """\
prepare, scale, metric, threads, memory, quiet
    As the options of `dimloss.embed`.
random_state
    The seed; None draws one from NumPy.

Attributes
----------
embedding_
    The map of the fitted rows.
model_
    The `dimloss.Model`, which can be saved.
params_
    The parameters, with the defaults that depend on the data resolved.
diagnostics_
    What the solver reports, such as its iterations or its final stress.
components_, explained_variance_ratio_
    If the method is linear, each axis's weights and its share of the variance."""


def class_name(id: str) -> str:
    return NAMES.get(id) or "".join(WORDS.get(word, word.capitalize()) for word in id.split("_"))


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 110, initial_indent=indent, subsequent_indent=indent)


def declaration(parameter: dict[str, Any]) -> str:
    name, kind, default = parameter["name"], parameter["kind"], parameter["default"]
    if name == "init":
        return "init: str | ArrayLike | None = None"
    if default is None:
        return f"{name}: {TYPES[kind]} | None = None"
    return f"{name}: {TYPES[kind]} = {json.dumps(default) if kind == 'string' else repr(json.loads(default))}"


def definition(info: dict[str, Any], parameters: list[dict[str, Any]]) -> str:
    id = info["id"]
    names = " or ".join(f"`{name}`" for name in [id, *info["aliases"]])
    facts = f"{names} in a spec. From {info['source']}. {info['limits']} A new row: {info['new_rows']}."
    lines = [wrapped(f'"""{info["summary"]}'), "", wrapped(facts), "", "Parameters", "----------"]
    lines += ["n_components", "    The number of dimensions."]
    lines += ["    Between 0 and 1, it is the share of the variance to keep."] * (id in TAKES_SHARE)
    lines += [f"{parameter['name']}\n{wrapped(parameter['help'], '    ')}" for parameter in parameters]
    lines += [SHARED, '"""', "", f'_id = "{id}"']
    lines += ["_supervised = True"] * info["supervised"] + ["_non_negative = True"] * (id in NON_NEGATIVE)
    lines += ["_min_features = 2"] * (id == "correspondence")
    lines += ["_takes_share = True", "n_components: float = 2  # type: ignore[assignment]"] * (id in TAKES_SHARE)
    lines += ["n_components: int = 1"] * (id in ONE_DIMENSIONAL)
    lines += ["_: KW_ONLY"] * bool(parameters) + [declaration(parameter) for parameter in parameters]
    body = textwrap.indent("\n".join(lines), "    ")
    bases = "Invertible, Estimator" if info["inverse"] else "Estimator"
    return f"@dataclass(eq=False, repr=False)\nclass {class_name(id)}({bases}):\n{body}\n"


def source() -> str:
    methods = json.loads(_core.methods())
    aliases = {alias: method["info"]["id"] for method in methods for alias in method["info"]["aliases"]}
    ids = [*(method["info"]["id"] for method in methods), *aliases]
    names = "".join(f'    "{class_name(id)}",\n' for id in ids) + '    "Preparation",\n'
    classes = [definition(method["info"], method["params"]) for method in methods]
    other_names = "".join(f"{class_name(alias)} = {class_name(id)}\n" for alias, id in aliases.items())
    return "\n\n".join([f"{HEAD}\n__all__ = [\n{names}]\n", *classes, other_names])


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
