"""How far the codes are from the prior that the critic pushes them towards."""

import numpy as np


def distance_from_prior(means: np.ndarray, deviations: np.ndarray) -> float:
    """The Fréchet distance (not its square) from N(0, I) of codes sampled with these cells' means and deviations.

    The sampled codes' mean and covariance follow from those given, so no noise is drawn. The result is a lower bound
    on their 2-Wasserstein distance from the prior, and equals it if they are Gaussian.
    """
    centre = means.mean(axis=0, dtype=np.float64)
    centred = means - centre
    covariance = centred.T @ centred / len(means) + np.diag(np.square(deviations, dtype=np.float64).mean(axis=0))
    spreads = np.sqrt(np.linalg.eigvalsh(covariance).clip(min=0))
    return float(np.sqrt(centre @ centre + np.square(spreads - 1).sum()))
