"""Cells laid out in two dimensions."""

import numpy as np

NEIGHBOURS = 15


def umap(points: np.ndarray, *, least_distance: float = 0.5, metric: str = "euclidean", seed: int = 0) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    # Exact neighbours are quicker than UMAP's own search at these sizes, which also has to be compiled.
    neighbours = min(NEIGHBOURS, len(points) - 1)
    distances, indices = NearestNeighbors(n_neighbors=neighbours, metric=metric).fit(points).kneighbors(points)
    model = UMAP(
        n_neighbors=neighbours,
        min_dist=least_distance,
        init="pca",
        precomputed_knn=(indices, distances.astype(np.float32)),
        random_state=seed,
        n_jobs=1,
    )
    return model.fit_transform(points)


def tsne(points: np.ndarray) -> np.ndarray:
    from openTSNE import TSNE

    return np.asarray(TSNE(random_state=0).fit(points))
