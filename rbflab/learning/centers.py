"""Centres chosen without the targets: at random (Chapter 7) or by k-means (Chapter 8)."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from rbflab.arrays import (
    Array,
    Seed,
    as_integer,
    as_samples,
    as_width,
    distinct_rows,
    shuffled_sites,
)
from rbflab.blocks import one_blas_thread, thread_pools

SAMPLES_PER_CLUSTER = 100  # more than this, and than 20,000 in all, barely move the means


def random_centers(X: ArrayLike, n_centers: int, seed: Seed = 0) -> Array:
    """Return `n_centers` distinct samples, or all of them if there are no more than that.

    >>> len(random_centers([0, 1, 1, 2], n_centers=20))
    3
    """
    X = as_samples(X)
    return X[shuffled_sites(X, seed)[: as_integer(n_centers, "n_centers", 1)]]


def kmeans_centers(X: ArrayLike, n_centers: int, width: ArrayLike = 1.0, seed: Seed = 0) -> Array:
    """Return the means of `n_centers` clusters, with distances measured in `width` per feature.

    This is scikit-learn's k-means from a k-means++ start, the best of three runs on small data.

    >>> np.sort(kmeans_centers([0, 2, 10, 14, 50], n_centers=3).ravel()).round(9)
    array([ 1., 12., 50.])
    """
    X, rng = as_samples(X), np.random.default_rng(seed)
    n_centers, width = as_integer(n_centers, "n_centers", 1), as_width(width, X[:1])
    sites = shuffled_sites(X, rng)[: max(20_000, SAMPLES_PER_CLUSTER * n_centers)]
    if len(sites) <= n_centers:
        return X[sites]
    first, site = distinct_rows(X)
    counts = np.zeros(len(X))
    counts[first] = np.bincount(site)
    origin = X[sites[0]]
    small = len(sites) * n_centers <= 1e5
    clusters = KMeans(n_centers, n_init=3 if small else 1, random_state=int(rng.integers(2**31)))
    # KMeans limits BLAS itself, but not safely if two fits overlap. Small jobs need no threads.
    with one_blas_thread, thread_pools("openmp").limit(limits=1 if small else None):
        clusters.fit((X[sites] - origin) / width, sample_weight=counts[sites])
    return origin + clusters.cluster_centers_ * width
