import itertools
import math

import numpy as np
import scipy.optimize
import scipy.stats
from scipy.spatial.distance import cdist


def gains_by_loop(microphones, talkers):
    A = np.zeros((len(microphones), len(talkers)))
    for i, j in np.ndindex(A.shape):
        A[i, j] = 1 / math.dist(microphones[i], talkers[j])
    return A


def gains_by_expanding_the_square(M, T):
    return ((M**2).sum(1)[:, None] - 2 * M @ T.T + (T**2).sum(1)) ** -0.5


def pairwise(function):
    return lambda first, second: [[function(a, b) for b in second] for a in first]


def rowwise(function):
    return lambda S, Y: [function(s, y) for s, y in zip(S, Y, strict=True)]


def correlations_by_cov(S, Y):
    C = np.cov(S, Y)
    spread = np.sqrt(np.diag(C))
    return (C / spread / spread[:, None])[: len(S), len(S) :]


def correlations_by_zscore(S, Y, ddof=0):
    return scipy.stats.zscore(S, 1, ddof) @ scipy.stats.zscore(Y, 1, ddof).T / S.shape[1]


def correlations_in_place(S, Y):
    S -= S.mean(axis=1)[:, None]
    return correlations_by_cov(S, Y)


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b))


def correlation_over_raw_norms(s, y):
    return (s - s.mean()) @ (y - y.mean()) / np.sqrt((s @ s) * (y @ y))


def correlations_over(divisor):
    """The centred dot products, over what `divisor` makes of the rows' sums of squares."""

    def correlations(S, Y):
        a, b = (X - X.mean(1, keepdims=True) for X in (S, Y))
        return a @ b.T / divisor((a * a).sum(1), (b * b).sum(1))

    return correlations


def pairs_by_sorting(R, key=abs):
    """{row: column}, in the order taken."""
    pairs = {}
    for i, j in sorted(np.ndindex(R.shape), key=lambda place: -key(R[place])):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def by_row(pairs):
    return [pairs[i] for i in sorted(pairs)]


def order_by_deleting(R):
    rows, columns, order = list(range(len(R))), list(range(len(R))), np.empty(len(R))
    while rows:
        i, j = divmod(abs(R[np.ix_(rows, columns)]).argmax(), len(rows))
        order[rows.pop(i)] = columns.pop(j)
    return order


def order_in_place(R):
    order = [0] * len(R)
    while R.any():
        i, j = np.argwhere(abs(R) == abs(R).max())[0]
        order[i] = j
        R[i] = R[:, j] = 0
    return order


def order_row_by_row(R):
    order = []
    for row in abs(R):
        order.append(next(j for j in np.argsort(-row) if j not in order))
    return order


def order_by_ranking_rows_once(R):
    A, order = abs(R), np.zeros(len(R), int)
    for i in np.argsort(-A.max(1)):
        order[i] = A[i].argmax()
        A[:, order[i]] = -1
    return order


def striking(marker, start=abs, pick=np.array, row_too=True):
    def greedy_order(R):
        A, order = start(R), [0] * len(R)
        for _ in R:
            i, j = np.unravel_index(np.argmax(pick(A)), A.shape)
            order[i] = j
            A[:, j] = marker
            if row_too:
                A[i] = marker
        return order

    return greedy_order


def order_from_the_strongest_entries(R):
    order = [0] * len(R)
    for i, j in sorted(np.ndindex(R.shape), key=lambda place: -abs(R[place]))[: len(R)]:
        order[i] = j
    return order


def order_renumbered(R):
    order = [0] * len(R)
    while R.size:
        i, j = np.unravel_index(abs(R).argmax(), R.shape)
        order[i] = j
        R = np.delete(np.delete(R, j, 1), i, 0)
    return order


def order_by_trying_all(R):
    orders = np.array(list(itertools.permutations(range(len(R)))))
    return orders[abs(R)[np.arange(len(R)), orders].sum(axis=1).argmax()]


def gain_by_search(s, y):
    return scipy.optimize.minimize_scalar(lambda c: np.sum((s - c * y) ** 2)).x


def draft(lines):
    return np.mean([np.mean(sorted(line)[:-1]) / max(line) for line in lines])


def total_leak(P, eps=0.0):
    return sum(np.linalg.norm(v, 1) / (np.linalg.norm(v, np.inf) + eps) - 1 for v in [*P, *P.T])


def amari_with_late_abs(P):
    return np.mean([abs(x / max(line)) for line in [*P, *P.T] for x in sorted(line)[:-1]])


def row_leaks(P):
    return sum(abs(P).sum(1) / abs(P).max(1) - 1)


def amari_dropping_ties(P):
    leaks = [x / max(line) for line in [*abs(P), *abs(P.T)] for x in line if x != max(line)]
    return sum(leaks) / (2 * len(P) * (len(P) - 1))


def amari_with_signed_maximum(P):
    return np.mean([sum(abs(line)) / max(line) - 1 for line in [*P, *P.T]]) / (len(P) - 1)


def amari_by_normalising(P, keepdims=True):
    Q, n = np.abs(P), len(P)
    both = Q / Q.max(axis=0) + Q / Q.max(axis=1, keepdims=keepdims)
    return (both.sum() - 2 * n) / (2 * n * (n - 1))


RIGHT = {
    "mixing_matrix": [
        gains_by_loop,
        gains_by_expanding_the_square,
        lambda M, T: 1 / cdist(M, T),
        pairwise(lambda m, t: 1 / (np.sqrt(sum((m - t) ** 2)) + 1e-9)),
    ],
    "correlations": [
        correlations_by_cov,
        correlations_by_zscore,
        correlations_over(lambda a, b: np.sqrt(np.outer(a, b))),
        pairwise(lambda s, y: (np.mean(s * y) - s.mean() * y.mean()) / (s.std() * y.std() + 1e-8)),
        pairwise(lambda s, y: cosine(s - s.mean(), y - y.mean())),
        pairwise(lambda s, y: np.mean((s - s.mean()) * y) / s.std() / y.std()),
        lambda S, Y: correlations_by_zscore(S.astype(np.float32), Y.astype(np.float32)),
    ],
    "greedy_order": [
        lambda R: by_row(pairs_by_sorting(R)),
        lambda R: by_row(pairs_by_sorting(R, key=np.square)),
        lambda R: order_in_place(R.copy()),
        order_by_deleting,
        striking(0),
        striking(-np.inf),
        striking(0, start=np.copy, pick=abs),
    ],
    "best_gains": [
        rowwise(lambda s, y: s @ y / (y @ y + 1e-12)),
        rowwise(lambda s, y: np.linalg.lstsq(y[:, None], s)[0]),  # a column
        rowwise(gain_by_search),
        lambda S, Y: np.diag(S @ Y.T) / np.diag(Y @ Y.T),
        lambda S, Y: np.mean(S * Y, axis=1) / np.mean(Y**2, axis=1),
    ],
    "amari": [
        lambda P: draft([*abs(P), *abs(P.T)]),
        lambda P: total_leak(P) / (2 * len(P) * (len(P) - 1)),
        lambda P: total_leak(P, eps=1e-8) / (2 * len(P) * (len(P) - 1)),
        amari_by_normalising,
        lambda P: amari_by_normalising(P.astype(np.float32)),
    ],
}

WRONG = {
    "mixing_matrix": [
        (lambda M, T: 1 / cdist(T, M), "transposed"),
        (pairwise(math.dist), "returned the distances"),
        (pairwise(lambda m, t: 1 / np.sum((m - t) ** 2)), "square of the distance"),
        (pairwise(lambda m, t: 1 / np.sum(np.sqrt((m - t) ** 2))), "straight line"),
        (pairwise(lambda m, t: 1 / math.hypot(m[0] - t[0], m[1] - t[1])), "first two coordinates"),
        (lambda M, T: np.linalg.inv(cdist(M, T)), "as a matrix"),
        (lambda M, T: np.sum(cdist(M, T) ** 2) ** -0.5, "needs an axis"),
        (lambda M, T: 1 / np.linalg.norm(M - T, axis=1), "one talker only"),
        (pairwise(lambda m, t: 1 / (np.sum((m - t) ** 2) ** 1 / 2)), "halved"),
        (lambda M, T: 1 / np.maximum(cdist(M, T), 1), "wrong value"),
    ],
    "correlations": [
        (lambda S, Y: correlations_by_cov(S, Y).T, "transposed"),
        (pairwise(cosine), "did not remove the means"),
        (pairwise(lambda s, y: np.mean(s * y) / s.std() / y.std()), "still in your products"),
        (lambda S, Y: pairwise(cosine)(S - S.mean(0), Y - Y.mean(0)), "down the columns"),
        (lambda S, Y: 1 - cdist(S - S.mean(), Y - Y.mean(), "cosine"), "the whole array"),
        (correlations_over(lambda a, b: np.sqrt(a) * np.sqrt(b)), "entry by entry"),
        (correlations_over(np.outer), "sums of squares"),
        (pairwise(lambda s, y: np.cov(s, y, bias=True)[0, 1]), "covariances"),
        (pairwise(lambda s, y: np.cov(s, y, ddof=0)[0, 1] / s.var() / y.var()), "the variances"),
        (pairwise(lambda s, y: (s - s.mean()) @ (y - y.mean()) / s.std() / y.std()), "T times"),
        (pairwise(lambda s, y: np.cov(s, y)[0, 1] / s.std() / y.std()), "do not cancel"),
        (lambda S, Y: correlations_by_zscore(S, Y, ddof=1), "do not cancel"),
        (lambda S, Y: abs(correlations_by_cov(S, Y)), "wrong value"),
        (pairwise(correlation_over_raw_norms), "not in the bottom"),
        (correlations_over(lambda a, b: np.sqrt(a.sum() * b.sum())), "one number for all of S"),
        (correlations_in_place, "changed its input S"),
        (lambda S, Y: np.corrcoef(S, Y)[: len(S), len(S) :], "numpy.corrcoef"),
        (pairwise(lambda s, y: scipy.stats.pearsonr(s, y)[0]), "scipy.stats.pearsonr"),
    ],
    "greedy_order": [
        (lambda R: by_row(pairs_by_sorting(R, key=float)), "sign and all"),
        (striking(-1, start=np.copy), "sign and all"),
        (striking(0, start=np.copy), "sign and all"),
        (striking(-1, start=np.copy, pick=abs), "struck out win"),
        (striking(-np.inf, start=np.copy, pick=abs), "struck out win"),
        (striking(np.nan), "struck out win"),
        (striking(0, row_too=False), "but not the row"),
        (order_from_the_strongest_entries, "only the winning entry"),
        (order_renumbered, "renumbers"),
        (order_by_ranking_rows_once, "ranked the rows once"),
        (lambda R: [np.argmax(row**2) for row in R], "own favourite"),
        (order_row_by_row, "choose in turn"),
        (lambda R: np.argsort(order_by_deleting(R)), "inside out"),
        (lambda R: list(pairs_by_sorting(R).values()), "in which you found them"),
        (order_by_trying_all, "largest total"),
        (order_in_place, "changed its input R"),
        (lambda R: list(pairs_by_sorting(R).items()), "wrong shape"),
    ],
    "best_gains": [
        (rowwise(lambda s, y: s @ y / (s @ s)), "source closest to the estimate"),
        (rowwise(lambda s, y: np.sqrt(s @ s / (y @ y))), "as loud as its source"),
        (rowwise(lambda s, y: s.std() / y.std()), "as loud as its source"),
        (rowwise(cosine), "as a correlation does"),
        (rowwise(lambda s, y: s @ y / np.linalg.norm(y)), "square root"),
        (rowwise(lambda s, y: y @ y / (s @ y)), "fraction is upside down"),
        (rowwise(lambda s, y: np.polyfit(y, s, 1)[0]), "removed the means"),
        (rowwise(lambda s, y: sum(s / y) / len(s)), "averaged the ratios"),
        (rowwise(lambda s, y: np.mean(s * y) / np.var(y)), "by the variance"),
        (rowwise(lambda s, y: -(s @ y) / (y @ y)), "wrong sign"),
        (lambda S, Y: np.sum(S * Y, axis=1) / np.sum(Y**2), "all the estimates together"),
        (lambda S, Y: np.sum(S * Y) / np.sum(Y**2), "wrong shape"),
        (lambda S, Y: sum(S * Y) / sum(Y**2), "wrong shape"),
        (lambda S, Y: S @ Y.T / np.sum(Y**2, axis=1), "wrong shape"),
    ],
    "amari": [
        (draft, "like the draft"),
        (lambda P: draft([*P, *P.T]), "kept the signs"),
        (lambda P: draft(abs(P)), "only the rows"),
        (lambda P: row_leaks(P) / (2 * len(P) * (len(P) - 1)), "only the rows"),
        (amari_with_late_abs, "signs were still there"),
        (amari_with_signed_maximum, "signs were still there"),
        (amari_dropping_ties, "equals the largest"),
        (lambda P: amari_by_normalising(P, keepdims=False), "keepdims"),
        (lambda P: total_leak(P) / 2 * len(P) * (len(P) - 1), "needs brackets"),
        (lambda P: draft(abs(P).T), "wrong value"),
        (lambda P: draft(abs(P)) + draft(abs(P.T)), "twice what it should be"),
        (lambda P: total_leak(P) / (2 * len(P)), "as large as n - 1"),
        (lambda P: (total_leak(P) + 2 * len(P)) / (2 * len(P) * (len(P) - 1)), "part of its leak"),
        (lambda P: amari_by_normalising(P * P), "wrong value"),
        (total_leak, "wrong value"),
    ],
}
