"""Which labels to believe. Classifiers that never saw a cell's label judge it, against a fitted rate of wrong ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from cellgauge.matrices import row_blocks
from cellgauge.methods.contract import UNLABELLED
from cellgauge.methods.integration._groups import group_means, group_members
from cellgauge.methods.vote import VOTERS

FOLDS = 5
MOST_TEACHERS_A_TYPE = 1000
FEWEST_TO_CHECK = 4
LEAST_TRUST = 0.5
LEAST_KAPPA = 0.15
SURE = 0.98
RIDGE = 0.05
TEMPERATURE = 2.0
NOISE_ITERATIONS = 50

Predictor = Callable[[np.ndarray], np.ndarray]
Judge = Callable[[np.ndarray, np.ndarray], Predictor]


@dataclass(frozen=True)
class Verdict:
    """A label for each cell, and the probability that the label it came with is right (1 if it had none)."""

    labels: np.ndarray
    trust: np.ndarray

    @property
    def distrusted(self) -> np.ndarray:
        return self.trust <= LEAST_TRUST


def judge_labels(points: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> Verdict:
    """Label the unlabelled cells, and overrule the labels that are probably wrong.

    Labels that say nothing about the cells, being of one type or no better than chance, all become `UNLABELLED`.
    """
    known = given != UNLABELLED
    sizes = np.bincount(given[known])
    trust = np.ones(len(given))
    if np.count_nonzero(sizes) < 2:
        return Verdict(np.full_like(given, UNLABELLED), trust)
    shares = sizes / sizes.sum()
    checked = known & (sizes[given] >= FEWEST_TO_CHECK)
    # Ordered by type, so that folds taken in turn share out even the rarest.
    members = [cells for cells in group_members(given) if known[cells[0]]]
    sample = np.concatenate([rng.permutation(cells)[:MOST_TEACHERS_A_TYPE] for cells in members])
    folds = np.arange(len(sample)) % FOLDS
    opinions = np.zeros((len(given), len(sizes)), dtype=np.float32)

    def consult(judge: Judge, teachers: np.ndarray, cells: np.ndarray) -> None:
        trusted = trust[teachers] > LEAST_TRUST
        # A type with no trusted cell left teaches with all of them, or it could never be cleared.
        teachers = teachers[trusted | ~np.isin(given[teachers], given[teachers[trusted]])]
        types, codes = np.unique(given[teachers], return_inverse=True)
        predict = judge(points[teachers], codes) if len(types) > 1 else lambda block: np.ones((len(block), 1))
        opinions[cells] = 0
        for rows in row_blocks(len(cells), points.shape[1] + len(sizes)):
            opinions[np.ix_(cells[rows], types)] = predict(points[cells[rows]])

    def weigh(cells: np.ndarray) -> None:
        trust[cells] = _probably_right(opinions[cells, given[cells]], shares[given[cells]])

    if checked.any():
        tested = sample[checked[sample]]
        # Wrong labels barely move a type's mean, so the discriminant goes first. The others would learn them.
        for turn, judge in enumerate((_discriminant, _discriminant, _panel, _panel)):
            for fold in range(FOLDS):
                consult(judge, sample[folds != fold], sample[folds == fold])
            if turn > 0:
                weigh(tested)
            elif _no_better_than_chance(opinions[sample].argmax(axis=1), given[sample]):
                return Verdict(np.full_like(given, UNLABELLED), np.where(known, 0.0, 1.0))
            else:
                # Probabilities learnt from wrong labels allow for them, and would excuse them all.
                trust[tested] = opinions[tested].argmax(axis=1) == given[tested]
    consult(_panel, sample, np.setdiff1d(np.flatnonzero(checked | ~known), sample))
    if checked.any():
        weigh(np.flatnonzero(checked))
    return Verdict(np.where(known & (trust > LEAST_TRUST), given, opinions.argmax(axis=1)), trust)


def _probably_right(support: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each label is the cell's own type or, at a rate fitted by EM, a draw from all the labels.

    `support` is the judges' probability of the label, and `shares` its share of all labels.
    """
    rate = 0.1
    for _ in range(NOISE_ITERATIONS):
        drawn = rate * shares / (rate * shares + (1 - rate) * support)
        rate = float(drawn.mean().clip(1e-4, 1 - 1e-4))
    # A drawn label can be right by chance.
    return 1 - drawn * (1 - support)


def _no_better_than_chance(predicted: np.ndarray, given: np.ndarray) -> bool:
    chance = (np.bincount(given, minlength=predicted.max() + 1)[predicted] / len(given)).mean()
    return bool((predicted == given).mean() - chance <= LEAST_KAPPA * (1 - chance))


def _discriminant(points: np.ndarray, labels: np.ndarray) -> Predictor:
    """Linear discriminant analysis, tempered. Unlike scikit-learn's, it takes types of one cell and constant points."""
    means = group_means(points, labels)
    deviations = (points - means[labels]).astype(np.float64)
    covariance = deviations.T @ deviations / len(points)
    covariance += (RIDGE * covariance.diagonal().mean() + 1e-8) * np.eye(len(covariance))
    weights = np.linalg.solve(covariance, means.T) / TEMPERATURE
    offsets = np.log(np.bincount(labels)) - (means.T * weights).sum(axis=0) / 2
    return lambda block: softmax(block @ weights + offsets, axis=1)


def _panel(points: np.ndarray, labels: np.ndarray) -> Predictor:
    """The mean opinion of the discriminant, a logistic regression and, unless those are sure, the neighbours."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier

    discriminant = _discriminant(points, labels)
    regression = LogisticRegression(C=30, tol=1e-3, max_iter=1000).fit(points, labels)
    neighbours = KNeighborsClassifier(min(VOTERS, len(points)), weights=_falling).fit(points, labels)

    def predict(block: np.ndarray) -> np.ndarray:
        opinions = (discriminant(block) + regression.predict_proba(block)) / 2
        if (unsure := opinions.max(axis=1) < SURE).any():
            opinions[unsure] = (2 * opinions[unsure] + neighbours.predict_proba(block[unsure])) / 3
        return opinions

    return predict


def _falling(distances: np.ndarray) -> np.ndarray:
    """Weights from 1 for the nearest to 0.05 for the farthest, so that a type of few cells can win its own vote."""
    beyond = distances - distances[:, :1]
    return np.exp(-3 * beyond / beyond[:, -1:].clip(min=1e-9))
