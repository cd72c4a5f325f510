from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment


def scaled(gains):
    return lambda Y, W: np.array([np.diag(gains(w)) @ y for y, w in zip(Y, W, strict=True)])


def back_by_solving(Y, W):
    alone = [Y * row[:, None] for row in np.eye(Y.shape[1])]
    return np.stack([np.linalg.solve(W, y)[:, 0] for y in alone], axis=1)


def back_in_single_precision(Y, W):
    return np.einsum("fn,fnm->fnm", np.linalg.pinv(W.astype(np.complex64))[:, 0], Y)


def gather(Y, order):
    return np.take_along_axis(Y, order[:, :, None], axis=1)


def scatter(Y, order):
    out = np.empty_like(Y)
    for f in range(len(Y)):
        out[f, order[f]] = Y[f]
    return out


def gather_within(Y, order):
    out = Y.copy()
    for f, n in np.ndindex(order.shape):
        out[f, n] = out[f, order[f, n]]
    return out


def shares(power, axis=1, eps=1e-12):
    return power / (power.sum(axis=axis, keepdims=True) + eps)


def image_power(Y, A):
    return (abs(A[..., None] * Y[:, None]) ** 2).sum(axis=1)


def ratios_by_loop(Y, A):
    out = np.zeros(Y.shape)
    for f, m in np.ndindex(len(Y), Y.shape[2]):
        power = np.array([np.vdot(v, v).real for v in (A[f] * Y[f, :, m]).T])
        if power.any():
            out[f, :, m] = power / power.sum()
    return out


def silent_if(silent):
    def power_ratios(Y, A):
        return np.where(silent(Y == 0), 0, shares(image_power(Y, A), eps=0))

    return power_ratios


def delays(phase):
    return lambda A, f: (phase(A[:, 0], A[:, 1]).T / f).T / (2 * np.pi)


def hungarian(similarity, maximize=True):
    return np.array([linear_sum_assignment(table, maximize)[1] for table in similarity])


def by_trying(start):
    def best_orders(similarity):
        out = []
        for table in similarity:
            best, winner = start, range(len(table))
            for order in permutations(range(len(table))):
                if (total := np.trace(table[:, order])) > best:
                    best, winner = total, order
            out.append(list(winner))
        return out

    return best_orders


def never_starting_afresh(similarity):
    out, best = [], -np.inf
    for table in similarity:
        for order in permutations(range(len(table))):
            if (total := np.trace(table[:, order])) > best:
                best, winner = total, order
        out.append(winner)
    return out


def greedily(key):
    def best_orders(similarity):
        out = np.full(similarity.shape[:2], -1)
        for order, table in zip(out, similarity, strict=True):
            for *_, i, k in sorted((*key(i, v), i, k) for (i, k), v in np.ndenumerate(table)):
                if order[i] < 0 and k not in order:
                    order[i] = k
        return out

    return best_orders


def dots(centroids, activity):
    return np.einsum("im,fkm->fik", centroids, activity)


def clustering(table=lambda c, a, order: dots(c, a), extra=0, arrange=gather, choose=hungarian):
    def cluster_orders(activity, order, n_iter):
        for _ in range(n_iter + extra):
            order = choose(table(arrange(activity, order).sum(axis=0), activity, order))
        return order

    return cluster_orders


def by_corrections(compose):
    def cluster_orders(activity, order, n_iter):
        step = order
        for _ in range(n_iter):
            activity = gather(activity, step)
            step = hungarian(dots(activity.mean(axis=0), activity))
            order = np.take_along_axis(order, step, axis=1) if compose else step
        return order

    return cluster_orders


def one_bin_at_a_time(activity, order, n_iter):
    order = order.copy()
    for _ in range(n_iter):
        for f, rows in enumerate(activity):
            order[f] = hungarian([gather(activity, order).sum(axis=0) @ rows.T])[0]
    return order


def by_distance(centroids, activity, order):
    return -((centroids[None, :, None] - activity[:, None]) ** 2).sum(axis=-1)


def by_correlation(centroids, activity, order):
    n = len(centroids)
    return [np.corrcoef(centroids, rows)[:n, n:] for rows in activity]


RIGHT = {
    "project_back": [
        scaled(lambda w: np.linalg.inv(w)[0]),
        scaled(lambda w: np.linalg.solve(w.T, np.eye(len(w))[0])),
        back_by_solving,
        back_in_single_precision,
    ],
    "apply_order": [
        gather,
        lambda Y, order: [y[o] for y, o in zip(Y, order, strict=True)],
        lambda Y, order: np.eye(Y.shape[1], dtype=complex)[order] @ Y,
        lambda Y, order: scatter(Y, np.argsort(order)),
    ],
    "power_ratios": [
        ratios_by_loop,
        lambda Y, A: shares(image_power(Y, A), eps=1e-8),
        lambda Y, A: np.nan_to_num(shares(image_power(Y, A), eps=0)),
        lambda Y, A: shares(np.einsum("fin,fin,fnm,fnm->fnm", A, A.conj(), Y, Y.conj())),
    ],
    "arrival_delays": [
        delays(lambda a, b: np.angle(a / b)),
        delays(lambda a, b: -np.log(b / a).imag),
        delays(lambda a, b: (np.angle(a) - np.angle(b) + np.pi) % (2 * np.pi) - np.pi),
    ],
    "best_orders": [
        hungarian,
        by_trying(-np.inf),
        lambda similarity: hungarian(1 - similarity, maximize=False),
    ],
    "cluster_orders": [clustering(), clustering(by_distance), by_corrections(compose=True)],
}

WRONG = {
    "project_back": [
        (lambda Y, W: np.linalg.inv(W) @ Y, "whole inverse"),
        (lambda Y, W: np.einsum("fn,fnm->fm", np.linalg.inv(W)[:, 0], Y), "added the scaled"),
        (scaled(lambda w: w[0]), "gains from W"),
        (scaled(lambda w: w.conj().T[0]), "Hermitian"),
        (scaled(lambda w: (w**-1)[0]), "entry by entry"),
        (scaled(lambda w: np.linalg.solve(w, np.eye(len(w))[0])), "took a column"),
        (scaled(lambda w: np.diag(np.linalg.inv(w))), "diagonal"),
        (scaled(lambda w: np.linalg.inv(w)[1]), "microphone 1"),
        (scaled(lambda w: np.linalg.inv(w.conj())[0]), "conjugated"),
        (scaled(lambda w: abs(np.linalg.inv(w))[0]), "only the size"),
        (lambda Y, W: back_by_solving(Y, W).real, "imaginary"),
        (scaled(lambda w: np.linalg.inv(w)[0] ** -1), "divided by"),
        (lambda Y, W: Y * np.linalg.pinv(W)[:, 0, :], "last axis"),
    ],
    "apply_order": [
        (scatter, "inverse order"),
        (lambda Y, order: np.take(Y, order[0], axis=1), "first bin's"),
        (lambda Y, order: np.take(Y, order, axis=1), "adds an axis"),
        (gather_within, "overwritten"),
        (lambda Y, order: gather(Y.real, order), "imaginary"),
        (lambda Y, order: scatter(gather(Y, order), order), "No row has moved"),
    ],
    "power_ratios": [
        (lambda Y, A: shares(abs(Y) ** 2), "left out A"),
        (lambda Y, A: shares(abs(Y) ** 2, eps=0), "left out A"),
        (lambda Y, A: shares(image_power(Y, A.mT)), "along the rows"),
        (lambda Y, A: shares(abs(A[:, 0, :, None] * Y) ** 2), "microphone 0 alone"),
        (lambda Y, A: shares(np.sqrt(image_power(Y, A))), "amplitudes"),
        (lambda Y, A: shares(np.linalg.norm(A, axis=1)[..., None] * abs(Y) ** 2), "not the length"),
        (lambda Y, A: shares(image_power(Y, A), axis=2), "over the frames"),
        (lambda Y, A: shares(image_power(Y, A), eps=0), "0 by 0"),
        (lambda Y, A: shares(image_power(np.sqrt(Y), A)), "not the size of Y"),
        (lambda Y, A: shares(abs((A**2).sum(axis=1)[..., None] * Y**2)), "complex entries"),
        (lambda Y, A: shares(abs(abs(A).sum(axis=1)[..., None] * Y) ** 2), "Square them first"),
        (image_power, "outputs' powers"),
        (lambda Y, A: shares(image_power(Y, A) + 1e-20, eps=0), "equally"),
        (lambda Y, A: shares((abs(A) ** 2).sum(axis=1)[..., None] * Y**2), "squared Y itself"),
        (silent_if(lambda zero: zero.any(axis=1, keepdims=True)), "with silences"),
        (silent_if(lambda zero: zero.all(axis=(0, 1))), "with silences"),
    ],
    "arrival_delays": [
        (delays(lambda a, b: np.angle(b / a)), "Every sign"),
        (lambda A, f: np.angle(A[:, 0] / A[:, 1]) / f[:, None], "2π times"),
        (delays(lambda a, b: np.angle(a) - np.angle(b)), "subtracted two angles"),
        (delays(lambda a, b: -np.angle(a * b)), "no conjugate"),
        (delays(lambda a, b: -np.angle(b)), "microphone 1 alone"),
        (delays(lambda a, b: np.arctan((a / b).imag / (a / b).real)), "quadrants"),
        (lambda A, f: np.angle(A[..., 0] / A[..., 1]) / (2 * np.pi * f[:, None]), "two columns"),
        (lambda A, f: np.angle(A[:, 0] / A[:, 1]) / 2 * np.pi / f[:, None], "π² times"),
        (lambda A, f: np.angle(A[:, 0] / A[:, 1]) / 2 * np.pi * f[:, None], "by b alone"),
        (lambda A, f: np.angle(A[:, 0] / A[:, -1]) / (2 * np.pi * f[:, None]), "last microphone"),
        (delays(lambda a, b: np.angle(a / b) % (2 * np.pi)), "None of your delays"),
        (delays(lambda a, b: np.angle(b) - np.angle(a)), "two faults"),
        (delays(lambda a, b: -1j * np.log(a / b)), "whole logarithm"),
    ],
    "best_orders": [
        (lambda similarity: np.argsort(similarity)[..., -1], "favourite"),
        (greedily(lambda i, value: (-value,)), "strongest pair"),
        (greedily(lambda i, value: (i, -value)), "in turn"),
        (lambda similarity: np.argsort(hungarian(similarity)), "inverse order"),
        (lambda similarity: hungarian(similarity, maximize=False), "smallest total"),
        (lambda similarity: hungarian(abs(similarity)), "signs"),
        (by_trying(0), "start at 0"),
        (by_trying(-1), "below -1"),
        (never_starting_afresh, "afresh"),
        (lambda similarity: similarity.mT.argmax(axis=-1), "favourite source"),
        (
            lambda similarity: [linear_sum_assignment(-table)[0] for table in similarity],
            "Every bin keeps",
        ),
    ],
    "cluster_orders": [
        (lambda activity, order, n_iter: clustering()(activity, order, 1), "first round"),
        (clustering(extra=-1), "one round short"),
        (clustering(extra=1), "too many"),
        (lambda a, order, n_iter: clustering()(a, np.indices(order.shape)[1], n_iter), "ignored"),
        (clustering(arrange=lambda activity, order: activity), "blend"),
        (clustering(lambda c, a, order: dots(c, a).mT), "transposed"),
        (clustering(lambda c, a, order: dots(c, gather(a, order))), "whole order"),
        (by_corrections(compose=False), "reordered copy"),
        (clustering(by_correlation), "rescaled"),
        (one_bin_at_a_time, "after every bin"),
        (clustering(choose=lambda tables: tables.argmax(axis=2)), "favourite"),
        (clustering(lambda c, a, order: abs(dots(c, a))), "signs"),
    ],
}
