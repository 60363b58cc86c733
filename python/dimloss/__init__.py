"""Which dimensionality reduction loses the least, how few dimensions are enough, and where a map lies.

>>> import dimloss
>>> result = dimloss.compare("example:wdbc", scale="standard")
>>> result.verdict["best"]

Every method is also an estimator in the manner of scikit-learn, such as `dimloss.TSNE`.
"""

import typing as _typing
from importlib import import_module as _import_module

from . import _core
from ._audit import Audit as Audit
from ._audit import Finding as Finding
from ._audit import Island as Island
from ._audit import audit as audit
from ._compare import compare as compare
from ._maps import Dimension as Dimension
from ._maps import Inspection as Inspection
from ._maps import Trial as Trial
from ._maps import Tuned as Tuned
from ._maps import embed as embed
from ._maps import inspect as inspect
from ._maps import intrinsic_dimension as intrinsic_dimension
from ._maps import refine as refine
from ._maps import tune as tune
from ._measure import Measure as Measure
from ._plot import Figure as Figure
from ._plot import LinearAxis as LinearAxis
from ._plot import plot as plot
from ._prepare import Prepared as Prepared
from ._prepare import prepare as prepare
from ._request import DimlossWarning as DimlossWarning
from ._scores import Scores as Scores
from ._scores import ScoresByMap as ScoresByMap
from ._scoring import score as score
from ._scoring import scorer as scorer
from ._scoring import trustworthiness as trustworthiness
from ._shrink import Shrunk as Shrunk
from ._shrink import shrink as shrink
from ._stored import Choice as Choice
from ._stored import Comparison as Comparison
from ._stored import Model as Model
from ._stored import Verdict as Verdict
from ._stored import load as load

__version__: str = _core.VERSION

if _typing.TYPE_CHECKING:
    from ._estimators import *  # noqa: F403
else:
    # The estimators import scikit-learn, which takes a second, so they wait until they are used.
    def __getattr__(name):
        if name == "__all__":
            return [name for name in __dir__() if not name.startswith("_")]
        if name[:1].isupper() and name in __dir__():
            return getattr(_import_module("._estimators", __name__), name)
        raise AttributeError(f"module 'dimloss' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *_import_module("._estimators", __name__).__all__})


# A pickle names its class's module. With the public one named, a class can move between private modules.
for _public in (
    Audit,
    Comparison,
    DimlossWarning,
    Figure,
    Measure,
    Model,
    Prepared,
    Scores,
    ScoresByMap,
    Shrunk,
    Tuned,
):
    _public.__module__ = __name__
