"""One estimator for each method. Generated from the registry by `scripts/develop`: do not edit."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from ._estimator import Estimator, Invertible
from ._preparation import Preparation

__all__ = [
    "PCA",
    "LDA",
    "GaussianKernelPCA",
    "PolynomialKernelPCA",
    "Isomap",
    "LLE",
    "LaplacianEigenmaps",
    "DiffusionMap",
    "MVU",
    "Sammon",
    "CCA",
    "TSNE",
    "ClassicalMDS",
    "MDS",
    "NonmetricMDS",
    "LocalMDS",
    "GNLM",
    "CDA",
    "HessianLLE",
    "LTSA",
    "LLC",
    "SNE",
    "NeRV",
    "MultiscaleTSNE",
    "UMAP",
    "SOM",
    "Isotop",
    "GTM",
    "PrincipalCurve",
    "Autoencoder",
    "TruncatedSVD",
    "Truncate",
    "RandomProjection",
    "ICA",
    "NMF",
    "LPP",
    "NPE",
    "PaCMAP",
    "RankMap",
    "SQuadMDS",
    "Charting",
    "SAMANN",
    "XOM",
    "SupervisedNeRV",
    "PHATE",
    "DensMAP",
    "SupervisedUMAP",
    "PLS",
    "NCA",
    "FactorAnalysis",
    "CorrespondenceAnalysis",
    "PCoA",
    "NMDS",
    "Preparation",
]


@dataclass(eq=False, repr=False)
class PCA(Invertible, Estimator):
    """Projects on the directions of greatest variance.

    `pca` in a spec. From Pearson 1901; Hotelling 1933. Needs coordinates. Up to min(D, n − 1) dimensions. A new
    row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
        Between 0 and 1, it is the share of the variance to keep.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "pca"
    _takes_share = True
    n_components: float = 2  # type: ignore[assignment]


@dataclass(eq=False, repr=False)
class LDA(Estimator):
    """Projects on the directions that best separate the classes.

    `lda` in a spec. From Fisher 1936; Rao 1948. Needs coordinates and labels. Up to min(D, n − 1) dimensions, or
    classes − 1 with complete=false. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    complete
        Whether the principal axes of what is left follow the discriminants.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "lda"
    _supervised = True
    _: KW_ONLY
    complete: bool = True


@dataclass(eq=False, repr=False)
class GaussianKernelPCA(Estimator):
    """PCA with the kernel exp(−δ²/σ²).

    `kpca_gaussian` in a spec. From Schölkopf, Smola & Müller 1998. Up to n − 1 dimensions. A new row: Nyström's
    formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    sigma
        The kernel's width, in the data's units; by default the median distance.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "kpca_gaussian"
    _: KW_ONLY
    sigma: float | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class PolynomialKernelPCA(Estimator):
    """PCA with the kernel (x·y + coef0)^degree, which depends on where the origin is.

    `kpca_polynomial` in a spec. From Schölkopf, Smola & Müller 1998. Needs coordinates. Up to n − 1 dimensions. A
    new row: Nyström's formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    degree
        The power, from 1 to 255.
    coef0
        The constant added to each inner product, from 0.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "kpca_polynomial"
    _: KW_ONLY
    degree: int = 2
    coef0: float = 0.0
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class Isomap(Estimator):
    """Keeps the lengths of paths through the neighbour graph.

    `isomap` in a spec. From Tenenbaum, de Silva & Langford 2000. Up to n − 1 dimensions. A new row: Nyström's
    formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "isomap"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class LLE(Estimator):
    """Keeps the weights that rebuild each point from its neighbours.

    `lle` in a spec. From Roweis & Saul 2000. Needs coordinates. Up to n − 1 dimensions. A new row: its own
    weights, which is Nyström's formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    reg
        The ridge on each local fit, as a share of its trace.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "lle"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    reg: float = 0.001
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class LaplacianEigenmaps(Estimator):
    """Keeps neighbours close, by the smoothest functions on the neighbour graph.

    `laplacian` in a spec. From Belkin & Niyogi 2003. Up to n − 1 dimensions. A new row: Nyström's formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    sigma
        The width of the weights exp(−δ²/2σ²), in units of the graph's longest edge.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "laplacian"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    sigma: float = 1.0
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class DiffusionMap(Estimator):
    """Keeps the distances that a random walk on the data feels.

    `diffusion` in a spec. From Coifman & Lafon 2006. Up to n − 1 dimensions. A new row: Nyström's formula.

    Parameters
    ----------
    n_components
        The number of dimensions.
    sigma
        The width of the kernel exp(−δ²/2σ²), in the data's units; by default the median distance to the 12th
        neighbour, or more if that leaves the data in pieces.
    alpha
        How far density is divided out, from 0 to 1.
    t
        The walk's length: each axis is scaled by its eigenvalue to this power.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "diffusion"
    _: KW_ONLY
    sigma: float | None = None
    alpha: float = 1.0
    t: float = 1.0
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class MVU(Estimator):
    """Pulls the neighbour graph as far apart as its edges allow (a semidefinite program).

    `mvu` in a spec. From Weinberger & Saul 2006. The solution has low rank, so later axes are zero. A new row:
    interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    tol
        The relative duality gap at which the solver stops.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "mvu"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    tol: float = 1e-06
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class Sammon(Estimator):
    """Keeps all distances, the short ones most.

    `sammon` in a spec. From Sammon 1969. Up to n − 1 dimensions. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "sammon"
    _: KW_ONLY
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class CCA(Estimator):
    """Keeps the distances that are short in the map, and tears what cannot lie flat.

    `cca` in a spec. From Demartines & Hérault 1997. Up to n − 1 dimensions. A new row: minimises the row's own
    cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    epochs
        How many times each point is pinned, up to 65,535.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "cca"
    _: KW_ONLY
    epochs: int = 50
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class TSNE(Estimator):
    """Keeps the probability that one point picks another as its neighbour.

    `tsne` in a spec. From van der Maaten & Hinton 2008; van der Maaten 2014. Up to n − 1 dimensions; barnes_hut,
    up to 3. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    perplexity
        The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if that is less.
    dof
        The degrees of freedom of the map's kernel, from 0.1 to 10,000; by default max(1, d − 1).
    exaggeration
        The attraction's factor to the end, from 0.1 to 100: 1 is t-SNE itself, and about 4 looks like UMAP.
    method
        exact or barnes_hut; by default barnes_hut past 4,000 rows, in up to 3 dimensions.
    angle
        How large a cell of the tree may look and still count as one point, from 0 (exact) to 1. The last 60
        iterations use half of it, and are the only ones that take more than a row's 32 strongest affinities.
    max_iter
        The most iterations after the exaggeration; by default 3,000, and 500 for barnes_hut, which uses them all.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "tsne"
    _: KW_ONLY
    perplexity: float | None = None
    dof: float | None = None
    exaggeration: float = 1.0
    method: str | None = None
    angle: float = 0.5
    max_iter: int | None = None
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class ClassicalMDS(Invertible, Estimator):
    """Keeps the inner products that the distances imply. On Euclidean distances it is PCA.

    `mds_classical` or `pcoa` in a spec. From Torgerson 1952; Gower 1966. Up to n − 1 dimensions. Its inverse
    needs coordinates. A new row: projects, or Nyström's formula without coordinates.

    Parameters
    ----------
    n_components
        The number of dimensions.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "mds_classical"
    _: KW_ONLY
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class MDS(Estimator):
    """Keeps all distances alike.

    `mds` in a spec. From Kruskal 1964; Takane, Young & de Leeuw 1977. Up to n − 1 dimensions. A new row:
    minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    squared
        Whether squared distances are compared (S-stress).
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "mds"
    _: KW_ONLY
    squared: bool = False
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class NonmetricMDS(Estimator):
    """Keeps the order of the distances.

    `mds_nonmetric` or `nmds` in a spec. From Shepard 1962; Kruskal 1964. Up to n − 1 dimensions. A new row:
    minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    max_iter
        The most iterations; the descent usually converges well before.
    n_init
        The number of starts, of which the best is kept. By default 1, but in up to 4 dimensions under braycurtis,
        jaccard, gower and precomputed it is a million over n², from 1 to 20.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "mds_nonmetric"
    _: KW_ONLY
    max_iter: int = 3000
    n_init: int | None = None
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class LocalMDS(Estimator):
    """Keeps short distances, with a dial between false neighbours and tears.

    `local_mds` in a spec. From Venna & Kaski 2006. Up to n − 1 dimensions. A new row: minimises the row's own
    cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    tradeoff
        From 0, which avoids tears (continuity), to 1, which avoids false neighbours (trustworthiness).
    n_neighbors
        How many neighbours a point's neighbourhood shrinks to; by default 12.
    epochs
        How many times each point is pinned, up to 65,535.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "local_mds"
    _: KW_ONLY
    tradeoff: float = 0.9
    n_neighbors: int | None = None
    epochs: int = 50
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class GNLM(Estimator):
    """Sammon's mapping of the lengths of paths through the neighbour graph.

    `gnlm` in a spec. From Lee & Verleysen 2007. Up to n − 1 dimensions. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "gnlm"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class CDA(Estimator):
    """CCA on the lengths of paths through the neighbour graph.

    `cda` in a spec. From Lee, Lendasse & Verleysen 2004. Up to n − 1 dimensions. A new row: minimises the row's
    own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    epochs
        How many times each point is pinned, up to 65,535.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "cda"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    epochs: int = 50
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class HessianLLE(Estimator):
    """Finds the coordinates that curve least along the data.

    `hessian_lle` in a spec. From Donoho & Grimes 2003. Needs coordinates, and more than d(d+3)/2 neighbours; by
    default it takes d(d+7)/2 if that is over 12. A new row: interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "hessian_lle"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class LTSA(Estimator):
    """Lines up the planes that are tangent to the data.

    `ltsa` in a spec. From Zhang & Zha 2004. Needs coordinates, and more than d neighbours; by default it takes 2d
    if that is over 12. A new row: interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "ltsa"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class LLC(Estimator):
    """Covers the data with flat local models, and lines them up.

    `llc` in a spec. From Teh & Roweis 2003. Needs coordinates. Up to n − 1 dimensions. A new row: interpolates
    among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_models
        The number of local models; by default n/(8(d + 1)), from 1 to 60.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    reg
        The ridge on each local fit, as a share of its trace.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "llc"
    _: KW_ONLY
    n_models: int | None = None
    n_neighbors: int | None = None
    radius: float | None = None
    reg: float = 0.001


@dataclass(eq=False, repr=False)
class SNE(Estimator):
    """Keeps each point's Gaussian neighbourhood, and minds lost neighbours most.

    `sne` in a spec. From Hinton & Roweis 2003. Up to n − 1 dimensions. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    perplexity
        The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if that is less.
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "sne"
    _: KW_ONLY
    perplexity: float | None = None
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class NeRV(Estimator):
    """SNE with a dial between lost neighbours and false ones.

    `nerv` in a spec. From Venna, Peltonen, Nybo, Aidos & Kaski 2010. Up to n − 1 dimensions. A new row: minimises
    the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    tradeoff
        From 0, which avoids false neighbours (trustworthiness), to 1, which avoids lost ones (continuity).
    perplexity
        The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if that is less.
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "nerv"
    _: KW_ONLY
    tradeoff: float = 0.5
    perplexity: float | None = None
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class MultiscaleTSNE(Estimator):
    """t-SNE at every scale at once, so that there is no perplexity to choose.

    `ms_tsne` in a spec. From de Bodt, Mulders, Verleysen & Lee 2018. Up to n − 1 dimensions. A new row: minimises
    the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    dof
        The degrees of freedom of the map's kernel, from 0.1 to 10,000; by default max(1, d − 1).
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "ms_tsne"
    _: KW_ONLY
    dof: float | None = None
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class UMAP(Estimator):
    """Keeps a fuzzy graph of near neighbours, and pushes all other points apart.

    `umap` in a spec. From McInnes, Healy & Melville 2018. Up to n − 1 dimensions. n_neighbors counts the point
    itself, and is 15 by default. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    min_dist
        How close points may lie in the map, from 0 to spread.
    spread
        The scale over which the map's kernel decays, from 0.01 to 100.
    n_epochs
        The passes over the graph; by default 500, or 200 past 10,000 rows, and for densmap 200 more.
    learning_rate
        The size of the first steps, up to 100.
    negative_sample_rate
        How many random points repel a point each time that a neighbour attracts it.
    repulsion_strength
        The weight of that repulsion, up to 100.
    set_op_mix_ratio
        From 0, which joins only mutual neighbours, to 1, which joins any.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "umap"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    min_dist: float = 0.1
    spread: float = 1.0
    n_epochs: int | None = None
    learning_rate: float = 1.0
    negative_sample_rate: int = 5
    repulsion_strength: float = 1.0
    set_op_mix_ratio: float = 1.0
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class SOM(Estimator):
    """Bends a grid of prototypes through the data; a row lands by its nearest.

    `som` in a spec. From Kohonen 1982. Needs coordinates. Up to 3 dimensions. A new row: its best unit,
    interpolated among that unit's neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    units
        About how many prototypes the grid has; by default n/2, from 16 to 1,024.
    epochs
        The passes over the rows.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "som"
    _: KW_ONLY
    units: int | None = None
    epochs: int = 30


@dataclass(eq=False, repr=False)
class Isotop(Estimator):
    """Unfolds the neighbour graph by competitive learning, with no grid.

    `isotop` in a spec. From Lee, Archambeau & Verleysen 2003. Up to n − 1 dimensions. A new row: interpolates
    among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    epochs
        How many times a point is drawn around each row.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "isotop"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    epochs: int = 50
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class GTM(Invertible, Estimator):
    """Fits a smooth sheet of Gaussians to the data, by likelihood.

    `gtm` in a spec. From Bishop, Svensén & Williams 1998. Needs coordinates. Up to 3 dimensions. A new row: its
    posterior mean.

    Parameters
    ----------
    n_components
        The number of dimensions.
    units
        About how many Gaussians the grid has; by default n, from 27 to 900.
    reg
        The precision of the prior on the weights, for data of unit variance. More makes a flatter sheet.
    max_iter
        The most iterations.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "gtm"
    _: KW_ONLY
    units: int | None = None
    reg: float = 0.1
    max_iter: int = 300


@dataclass(eq=False, repr=False)
class PrincipalCurve(Invertible, Estimator):
    """Passes a smooth curve through the middle of the data; a row lies at its length along it.

    `principal_curve` in a spec. From Hastie & Stuetzle 1989. Needs coordinates. One dimension only. A new row:
    projects on the curve.

    Parameters
    ----------
    n_components
        The number of dimensions.
    span
        The share of the rows that each point of the curve is fitted to, from 0 to 1. Less bends more.
    max_iter
        The most iterations.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "principal_curve"
    n_components: int = 1
    _: KW_ONLY
    span: float = 0.2
    max_iter: int = 200


@dataclass(eq=False, repr=False)
class Autoencoder(Invertible, Estimator):
    """Trains a network to pass each row through a narrow layer and rebuild it.

    `autoencoder` in a spec. From Hinton & Salakhutdinov 2006. Needs coordinates. Up to min(D, n − 1) dimensions.
    It sees the first 100 + d principal axes. A new row: runs the encoder.

    Parameters
    ----------
    n_components
        The number of dimensions.
    width
        The units in each of the two hidden layers between the rows and the map.
    steps
        How many batches of 64 rows it learns from.
    learning_rate
        Adam's rate at the start; it falls to 0.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "autoencoder"
    _: KW_ONLY
    width: int = 48
    steps: int = 3000
    learning_rate: float = 0.01


@dataclass(eq=False, repr=False)
class TruncatedSVD(Invertible, Estimator):
    """PCA without centring, which keeps angles and so suits cosine search.

    `svd` in a spec. From Deerwester et al. 1990. Needs coordinates. Up to min(D, n − 1) dimensions. A new row:
    projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "svd"


@dataclass(eq=False, repr=False)
class Truncate(Estimator):
    """Keeps the first columns, for embeddings that were trained to be cut.

    `truncate` in a spec. From Kusupati et al. 2022. Needs coordinates. Up to min(D, n − 1) dimensions. A new row:
    projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "truncate"


@dataclass(eq=False, repr=False)
class RandomProjection(Estimator):
    """Projects on random normal axes, which keeps squared distances on average.

    `random_projection` in a spec. From Johnson & Lindenstrauss 1984. Needs coordinates. Up to min(D, n − 1)
    dimensions. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "random_projection"


@dataclass(eq=False, repr=False)
class ICA(Invertible, Estimator):
    """Turns the whitened principal axes until they are as independent as can be.

    `ica` in a spec. From Hyvärinen 1999. Needs coordinates. Up to min(D, n − 1) dimensions. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    max_iter
        The most iterations. Sources that are close to normal may never settle.
    tol
        It has converged once no axis turns by more than this, as 1 − cosine.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "ica"
    _: KW_ONLY
    max_iter: int = 200
    tol: float = 1e-05


@dataclass(eq=False, repr=False)
class NMF(Invertible, Estimator):
    """Writes each row as a non-negative mix of non-negative parts of unit length.

    `nmf` in a spec. From Lee & Seung 1999. Needs coordinates, none negative. Up to min(D, n − 1) dimensions. A
    new row: non-negative least squares.

    Parameters
    ----------
    n_components
        The number of dimensions.
    max_iter
        The most iterations.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "nmf"
    _non_negative = True
    _: KW_ONLY
    max_iter: int = 1000


@dataclass(eq=False, repr=False)
class LPP(Estimator):
    """The linear map that best keeps neighbours close. Its axes have unit length.

    `lpp` in a spec. From He & Niyogi 2003. Needs coordinates. Up to min(D, n − 1) dimensions. A new row:
    projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    sigma
        The width of the weights exp(−δ²/2σ²), in units of the graph's longest edge.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "lpp"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    sigma: float = 1.0


@dataclass(eq=False, repr=False)
class NPE(Estimator):
    """The linear map that best keeps LLE's weights. Its axes have unit length.

    `npe` in a spec. From He, Cai, Yan & Zhang 2005. Needs coordinates. Up to min(D, n − 1) dimensions. A new row:
    projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    reg
        The ridge on each local fit, as a share of its trace.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "npe"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    reg: float = 0.001


@dataclass(eq=False, repr=False)
class PaCMAP(Estimator):
    """Pulls near pairs together and pushes far ones apart, after mid-near pairs have set the layout.

    `pacmap` in a spec. From Wang, Huang, Rudin & Shaposhnik 2021. Up to n − 1 dimensions. A new row: interpolates
    among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many near pairs each point has; by default 10.
    mn_ratio
        The mid-near pairs for each near one, up to 10.
    fp_ratio
        The far pairs for each near one, up to 10.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "pacmap"
    _: KW_ONLY
    n_neighbors: int | None = None
    mn_ratio: float = 0.5
    fp_ratio: float = 2.0
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class RankMap(Estimator):
    """Optimises a rank measure itself, and so has an advantage when judged by it.

    `rankmap` in a spec. From dimloss, after Lee & Verleysen 2010. Up to n − 1 dimensions. A new row: minimises
    the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    objective
        The measure: auc_r_nx, q_nx, trustworthiness, continuity or q_t.
    k
        The neighbourhood size of any objective but auc_r_nx; by default 7.
    alpha
        The weight of trustworthiness in q_t; by default 0.5.
    steps
        The steps of the descent; by default from 1,500 for a small picture down to 120.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "rankmap"
    _: KW_ONLY
    objective: str = "auc_r_nx"
    k: int | None = None
    alpha: float | None = None
    steps: int | None = None
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class SQuadMDS(Estimator):
    """Keeps all distances alike, four rows at a time, and so in linear time.

    `squad_mds` in a spec. From Lambert, de Bodt, Verleysen & Lee 2022. Up to n − 1 dimensions. A new row:
    minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    steps
        The steps of the descent; by default 1,000.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "squad_mds"
    _: KW_ONLY
    steps: int | None = None
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class Charting(Estimator):
    """Covers the data with flat charts, and joins them where they overlap.

    `charting` in a spec. From Brand 2002. Needs coordinates. Up to n − 1 dimensions. A new row: interpolates
    among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_models
        The number of local models; by default n/(8(d + 1)), from 1 to 60.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "charting"
    _: KW_ONLY
    n_models: int | None = None


@dataclass(eq=False, repr=False)
class SAMANN(Estimator):
    """Trains a network to keep the distances, short ones most, as Sammon's mapping does.

    `samann` in a spec. From Mao & Jain 1995. Needs coordinates. Up to min(D, n − 1) dimensions. It sees the first
    100 + d principal axes. A new row: runs the network.

    Parameters
    ----------
    n_components
        The number of dimensions.
    width
        The units in each of the two hidden layers between the rows and the map.
    steps
        How many batches of 64 rows it learns from.
    learning_rate
        Adam's rate at the start; it falls to 0.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "samann"
    _: KW_ONLY
    width: int = 48
    steps: int = 3000
    learning_rate: float = 0.01


@dataclass(eq=False, repr=False)
class XOM(Estimator):
    """Spreads the rows evenly over a square by competitive learning, with near rows side by side.

    `xom` in a spec. From Wismüller 2009. Up to n − 1 dimensions. A new row: interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    epochs
        How many points are drawn for each row.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "xom"
    _: KW_ONLY
    epochs: int = 150
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class SupervisedNeRV(Estimator):
    """NeRV on a distance that grows where the classes change, and little elsewhere.

    `nerv_supervised` in a spec. From Venna, Peltonen, Nybo, Aidos & Kaski 2010. Needs labels, of up to 200
    classes. Up to n − 1 dimensions. A new row: interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    tradeoff
        From 0, which avoids false neighbours (trustworthiness), to 1, which avoids lost ones (continuity).
    perplexity
        The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if that is less.
    max_iter
        The most iterations; the descent usually converges well before.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
    landmarks
        Fits this many rows and places the others; by default all, unless they pass the memory budget.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "nerv_supervised"
    _supervised = True
    _: KW_ONLY
    tradeoff: float = 0.5
    perplexity: float | None = None
    max_iter: int = 3000
    init: str | ArrayLike | None = None
    landmarks: int | None = None


@dataclass(eq=False, repr=False)
class PHATE(Estimator):
    """Keeps the distances between where random walks lead, which shows paths and their branches.

    `phate` in a spec. From Moon et al. 2019. Up to n − 1 dimensions, and fewer than n_landmark. A new row:
    interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    knn
        A row's kernel is as wide as the distance to this neighbour.
    decay
        How sharply the kernel falls past that width.
    t
        The steps of the walk; by default the knee of its entropy.
    n_landmark
        With more rows than this, the walk runs between as many groups of them.
    max_iter
        The most iterations; the descent usually converges well before.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "phate"
    _: KW_ONLY
    knn: int = 5
    decay: float = 40.0
    t: int | None = None
    n_landmark: int = 2000
    max_iter: int = 3000


@dataclass(eq=False, repr=False)
class DensMAP(Estimator):
    """UMAP that also keeps how dense each region is.

    `densmap` in a spec. From Narayan, Berger & Cho 2021. Up to n − 1 dimensions. n_neighbors counts the point
    itself, and is 15 by default. A new row: interpolates among its neighbours.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    min_dist
        How close points may lie in the map, from 0 to spread.
    spread
        The scale over which the map's kernel decays, from 0.01 to 100.
    n_epochs
        The passes over the graph; by default 500, or 200 past 10,000 rows, and for densmap 200 more.
    learning_rate
        The size of the first steps, up to 100.
    negative_sample_rate
        How many random points repel a point each time that a neighbour attracts it.
    repulsion_strength
        The weight of that repulsion, up to 100.
    set_op_mix_ratio
        From 0, which joins only mutual neighbours, to 1, which joins any.
    dens_lambda
        The weight of the correlation of the local radii, up to 100.
    dens_frac
        The last share of the epochs, in which that correlation counts.
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "densmap"
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    min_dist: float = 0.1
    spread: float = 1.0
    n_epochs: int | None = None
    learning_rate: float = 1.0
    negative_sample_rate: int = 5
    repulsion_strength: float = 1.0
    set_op_mix_ratio: float = 1.0
    dens_lambda: float = 2.0
    dens_frac: float = 0.3
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class SupervisedUMAP(Estimator):
    """UMAP that cuts the edges between classes, and so parts them whether the data does or not.

    `umap_supervised` in a spec. From McInnes, Healy & Melville 2018. Needs labels. Up to n − 1 dimensions.
    n_neighbors counts the point itself, and is 15 by default. A new row: minimises the row's own cost.

    Parameters
    ----------
    n_components
        The number of dimensions.
    n_neighbors
        How many neighbours each point has; by default the number in the method's limits, or else 12.
    radius
        In place of n_neighbors: the distance within which points are neighbours.
    min_dist
        How close points may lie in the map, from 0 to spread.
    spread
        The scale over which the map's kernel decays, from 0.01 to 100.
    n_epochs
        The passes over the graph; by default 500, or 200 past 10,000 rows, and for densmap 200 more.
    learning_rate
        The size of the first steps, up to 100.
    negative_sample_rate
        How many random points repel a point each time that a neighbour attracts it.
    repulsion_strength
        The weight of that repulsion, up to 100.
    set_op_mix_ratio
        From 0, which joins only mutual neighbours, to 1, which joins any.
    target_weight
        From 0 to below 1. An edge between classes is multiplied by exp(−2.5/(1 − target_weight)).
    init
        Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "umap_supervised"
    _supervised = True
    _: KW_ONLY
    n_neighbors: int | None = None
    radius: float | None = None
    min_dist: float = 0.1
    spread: float = 1.0
    n_epochs: int | None = None
    learning_rate: float = 1.0
    negative_sample_rate: int = 5
    repulsion_strength: float = 1.0
    set_op_mix_ratio: float = 1.0
    target_weight: float = 0.5
    init: str | ArrayLike | None = None


@dataclass(eq=False, repr=False)
class PLS(Estimator):
    """Projects on the directions that covary most with the classes (PLS-DA).

    `pls` in a spec. From Wold, Sjöström & Eriksson 2001. Needs coordinates and labels. Up to min(D, n − 1)
    dimensions. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "pls"
    _supervised = True


@dataclass(eq=False, repr=False)
class NCA(Estimator):
    """Projects so that near rows are of one class.

    `nca` in a spec. From Goldberger, Roweis, Hinton & Salakhutdinov 2005. Needs coordinates and labels. Up to
    min(D, n − 1) dimensions. It sees the first 200 + d principal axes of up to 5,000 rows. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    max_iter
        The most iterations. More fit the labelled rows better, and new rows often worse.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "nca"
    _supervised = True
    _: KW_ONLY
    max_iter: int = 50


@dataclass(eq=False, repr=False)
class FactorAnalysis(Estimator):
    """Finds the factors that the columns share, and leaves each column its own noise.

    `factor_analysis` in a spec. From Spearman 1904; Lawley 1940; Kaiser 1958. Needs coordinates. Up to min(D, n −
    1) dimensions. A new row: projects.

    Parameters
    ----------
    n_components
        The number of dimensions.
    rotation
        none, or varimax, which turns the factors so that each has few large loadings.
    max_iter
        The most iterations.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "factor_analysis"
    _: KW_ONLY
    rotation: str = "none"
    max_iter: int = 3000


@dataclass(eq=False, repr=False)
class CorrespondenceAnalysis(Estimator):
    """Maps the rows of a table of counts by their proportions, in which rare columns weigh more.

    `correspondence` in a spec. From Benzécri 1973; Greenacre 1984. Up to min(D, n) − 1 dimensions. Needs
    coordinates that are counts or other amounts, with none negative. A new row: projects its profile.

    Parameters
    ----------
    n_components
        The number of dimensions.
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
        If the method is linear, each axis's weights and its share of the variance.
    """

    _id = "correspondence"
    _non_negative = True
    _min_features = 2


PCoA = ClassicalMDS
NMDS = NonmetricMDS
