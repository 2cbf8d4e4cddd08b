"""Petkova and Ballesteros's relevance models, on counts of any words and visterms."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from scipy.special import softmax

from calcmap.core.arrays import Array
from calcmap.core.learning.k_means import k_means


class Kind(StrEnum):
    CMRM = "CMRM"
    CQL = "CQL"
    CBDM = "CBDM"


class Clustering(StrEnum):
    CATEGORY = "category"
    K_MEANS = "k-means"
    NEIGHBOURS = "nearest neighbours"


@dataclass(frozen=True)
class RelevanceParameters:
    """The paper's values for CBDM by default."""

    kind: Kind = Kind.CBDM
    clustering: Clustering = Clustering.NEIGHBOURS
    k: int = 50
    alpha: float = 0.5  # smoothing of an image's words
    beta: float = 0.8  # of an image's visterms
    gamma: float = 0.5  # of a cluster's words
    delta: float = 0.3  # of a cluster's visterms


@dataclass(frozen=True, eq=False)
class ImageClusters:
    members: Array  # a row for each cluster: which images it holds
    home: Array  # the cluster that smooths each image


def cluster_images(words: Array, visterms: Array, clustering: Clustering, k: int) -> ImageClusters:
    tokens = np.hstack([words, visterms]).astype(np.float32)
    if clustering is Clustering.NEIGHBOURS:
        model = smoothed(tokens, tokens.sum(axis=1), collection_model(tokens, tokens.sum()), 0.5)
        likeness = tokens @ np.log(model).T
        np.fill_diagonal(likeness, np.inf)
        members = np.zeros(likeness.shape, np.float32)
        np.put_along_axis(members, np.argsort(-likeness, axis=1, kind="stable")[:, :k], 1, axis=1)
        return ImageClusters(members, np.arange(len(tokens)))
    if clustering is Clustering.CATEGORY:
        labels = np.unique(words, axis=0, return_inverse=True)[1].ravel()
    else:
        labels = k_means(tokens, min(k, len(np.unique(tokens, axis=0))))[1]
    distinct, home = np.unique(labels, return_inverse=True)
    return ImageClusters((home == np.arange(len(distinct))[:, None]).astype(np.float32), home)


def collection_model(counts: Array, length: float) -> Array:
    """A token that was never seen gets a trace, or one such visterm would make every product zero."""
    return np.asarray(np.maximum(counts.sum(axis=0), 1e-6) / length)


def smoothed(counts: Array, lengths: Array, background: Array, weight: float) -> Array:
    return np.asarray((1 - weight) * counts / lengths[:, None] + weight * background)


@dataclass(frozen=True, eq=False)
class RelevanceModel:
    """P(w, v1..vm) = sum over units of P(unit) P(w|unit) prod P(vi|unit). A unit is an image or a cluster."""

    word_probabilities: Array
    log_visterm_probabilities: Array

    @classmethod
    def fit(
        cls, words: Array, visterms: Array, settings: RelevanceParameters, clusters: ImageClusters | None = None
    ) -> Self:
        """`words` and `visterms` hold a row of counts for each image."""
        if settings.kind is not Kind.CMRM and clusters is None:
            clusters = cluster_images(words, visterms, settings.clustering, settings.k)
        lengths = words.sum(axis=1) + visterms.sum(axis=1)

        def unit_models(counts: Array, image_weight: float, cluster_weight: float) -> Array:
            background = collection_model(counts, lengths.sum())
            if settings.kind is Kind.CMRM or clusters is None:
                return smoothed(counts, lengths, background, image_weight)
            pooled = clusters.members @ counts.astype(np.float32)
            of_clusters = smoothed(pooled, clusters.members @ lengths, background, cluster_weight)
            if settings.kind is Kind.CQL:
                return of_clusters
            return smoothed(counts, lengths, of_clusters[clusters.home], image_weight)

        return cls(
            unit_models(words, settings.alpha, settings.gamma),
            np.log(unit_models(visterms, settings.beta, settings.delta)),
        )

    def predict(self, visterms: Array) -> Array:
        """P(w | image) for each row of visterm counts. Each row of the result sums to 1."""
        joint = softmax(visterms @ self.log_visterm_probabilities.T, axis=1) @ self.word_probabilities
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def categories_from_concepts(concept_probabilities: Array, categories: Array, weighted: bool) -> Array:
    """The log score of each category (a row of which concepts it holds), for each image.

    Categories differ in length, and a plain product would always prefer the shortest, so this is the mean of
    the logs. Weighted, a concept counts less the more categories hold it: by 1 / log(1 + their number).
    """
    weights = categories / np.log1p(np.maximum(categories.sum(axis=0), 1)) if weighted else categories * 1.0
    return np.asarray(np.log(concept_probabilities) @ (weights / weights.sum(axis=1, keepdims=True)).T)
