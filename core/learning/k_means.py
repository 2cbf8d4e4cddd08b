"""scikit-learn's k-means, as CalcMap runs it."""

from threadpoolctl import threadpool_limits

from calcmap.core.arrays import Array


def k_means(points: Array, count: int, starts: int = 1, steps: int = 30, seed: int = 0) -> tuple[Array, Array]:
    """The centres (count, n_dimensions), and the number of each point's."""
    from sklearn.cluster import KMeans  # slow to import, and a search does not need it

    # Its threads wait for each other by spinning, which on a busy machine takes many times as long as one thread.
    with threadpool_limits(1, "openmp"):
        fitted = KMeans(count, n_init=starts, max_iter=steps, random_state=seed).fit(points)
    return fitted.cluster_centers_, fitted.labels_
