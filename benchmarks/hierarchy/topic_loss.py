"""How far a fitted hierarchy is from a known one."""

from itertools import permutations

from scipy.optimize import linear_sum_assignment

from lightning_topics.hierarchy.functional.agreement import topic_cosines


def topic_loss(weights, parents, children=None):
    """1 − the mean weight that a child gives its true parent, under the best naming of the parents.

    Args:
        weights: (children, parents), with rows that sum to 1.
        parents: each true child's parent.
        children: for each true child, its row of `weights`. None also takes the best naming of the
            children, which forgives any grouping of the right sizes.
    """
    best = 0.0
    for naming in permutations(range(weights.shape[1])):
        placed = weights[:, [naming[parent] for parent in parents]].numpy()
        rows = linear_sum_assignment(placed.T, maximize=True)[1] if children is None else children
        best = max(best, float(placed[rows].diagonal().mean()))
    return 1 - best


def matched_topics(factors, truth):
    """For each true topic, the fitted one whose rank-one tensor is most like it, no two the same."""
    return linear_sum_assignment(topic_cosines(factors, truth), maximize=True)[1]
