import numpy as np
import scipy.linalg
import scipy.signal

norm = np.linalg.norm


def db(top, bottom, above=0.0, below=0.0):
    return 10 * np.log10((np.sum(top**2) + above) / (np.sum(bottom**2) + below))


def centred(x):
    return x - sum(x) / len(x)


def projecting(gain=None, score=None, of_y=centred, of_s=centred):
    def si_sdr(y, s):
        y, s = of_y(y), of_s(s)
        target = s * (gain(y, s) if gain else np.sum(y * s) / np.sum(s * s))
        return score(y, s, target) if score else db(target, y - target)

    return si_sdr


def with_epsilon(eps):
    return projecting(
        lambda y, s: np.dot(y, s) / (np.dot(s, s) + eps), lambda y, s, t: db(t, y - t, eps, eps)
    )


def by_correlation(y, s):
    rho = np.corrcoef(y, s)[0, 1]
    return float(10 * np.log10(rho**2 / (1 - rho**2)))


def by_regression(y, s):
    fit = np.polyval(np.polyfit(s, y, 1), s)
    return 20 * np.log10(fit.std() / (y - fit).std())


def onto(y, rows):
    Q = scipy.linalg.orth(np.atleast_2d(rows).T)
    return Q @ (Q.T @ y)


def splitting(target=lambda y, S, j: onto(y, S[j]), explained=lambda y, S, j: onto(y, S)):
    def split(y, S, j):
        t, p = target(y, S, j), explained(y, S, j)
        return t, p - t, y - p

    return split


def weights(y, S):
    return np.linalg.solve(S @ S.T, S @ y)


def by_gram_schmidt(y, S, j):
    Q = np.linalg.qr(np.vstack([S[j], np.delete(S, j, 0)]).T).Q
    c = y @ Q
    return np.array([c[0] * Q[:, 0], Q[:, 1:] @ c[1:], y - Q @ c])


def overlap(y, s, k):
    return (y[k:], s[: len(s) - k]) if k >= 0 else (y[:k], s[-k:])


def searching(lags=lambda n: range(-n, n + 1), size=abs, match=np.dot):
    return lambda y, s, n: max(lags(n), key=lambda k: size(match(*overlap(y, s, k))))


def rolling(y, s, n):
    return max(range(-n, n + 1), key=lambda k: (y @ np.roll(s, k)) ** 2)


def widened_draft(match):
    def best_lag(y, s, n):
        return np.argmax(np.abs([match(y[k:], s[: len(s) - k]) for k in range(-n, n + 1)])) - n

    return best_lag


def term_by_term(first):
    def total(y, s, k):
        t = np.arange(len(s))
        t = t[(first <= t + k) & (t + k < len(s))]
        return abs(np.sum(y[t + k] * s[t]))

    return lambda y, s, n: max(range(-n, n + 1), key=lambda k: total(y, s, k))


def by_scipy(y, s, n):
    lags = scipy.signal.correlation_lags(len(y), len(s))
    return lags[np.argmax(abs(scipy.signal.correlate(y, s)) * (abs(lags) <= n))]


def position(y, s, n, middle):
    return abs(np.correlate(y, s, "full"))[middle - n : middle + n + 1].argmax()


def segmenting(silent=lambda a, b, y, s, f: b.var() <= f * s.var(), gap=(np.nan,), stop=None):
    def scores(y, s, length, floor):
        out = []
        for start in range(0, stop(len(s), length) if stop else len(s) - length + 1, length):
            a, b = y[start : start + length], s[start : start + length]
            out.extend(gap if silent(a, b, y, s, floor) else [by_correlation(a, b)])
        return out

    return scores


def without_stride(y, s, length, floor):
    scores = np.full(len(s) // length, np.nan)
    for i in range(len(scores)):
        if np.var(s[i : i + length]) > floor * np.var(s):
            scores[i] = by_correlation(y[i : i + length], s[i : i + length])
    return scores


def all_at_once(y, s, length, floor):
    n = len(s) // length
    Y, S = y[: n * length].reshape(n, -1), s[: n * length].reshape(n, -1)
    scores = np.array(list(map(projecting(), Y, S)))
    return np.where(S.var(axis=1) < floor * S.var(), np.nan, scores)


RIGHT = {
    "snr": [
        lambda y, s: db(s, s - y),
        lambda y, s: 20 * np.log10(norm(s) / norm(y - s)),
        lambda y, s: 10 * (np.log10(np.mean(s**2)) - np.log10(np.mean((y - s) ** 2) + 1e-20)),
    ],
    "si_sdr": [
        projecting(),
        by_correlation,
        by_regression,
        lambda y, s: projecting()(s, y),
        with_epsilon(1e-20),
        with_epsilon(np.finfo(float).tiny),
        with_epsilon(np.finfo(float).eps),
    ],
    "split_estimate": [
        splitting(),
        splitting(explained=lambda y, S, j: weights(y, S) @ S),
        by_gram_schmidt,
    ],
    "best_lag": [
        searching(),
        lambda y, s, n: abs(np.correlate(np.pad(y, n), s)).argmax() - n,
        by_scipy,
        lambda y, s, n: position(y, s, n, len(s) - 1) - n,
        term_by_term(first=0),
    ],
    "segment_scores": [
        segmenting(),
        segmenting(lambda a, b, y, s, f: np.var(b, ddof=1) / np.var(s, ddof=1) < f),
        all_at_once,
    ],
}

WRONG = {
    "snr": [
        (lambda y, s: 20 * np.log10(sum(s**2) / sum((y - s) ** 2)), "twice"),
        (lambda y, s: 10 * np.log10(norm(s) / norm(y - s)), "half"),
        (lambda y, s: 20 * np.log(norm(s) / norm(y - s)), "natural"),
        (lambda y, s: sum(s**2) / sum((y - s) ** 2), "into decibels"),
        (lambda y, s: db(y - s, s), "ratio is upside down"),
        (lambda y, s: db(y, y - s), "first argument"),
        (lambda y, s: 10 * np.log10(s.var() / (y - s).var()), "removed the means"),
        (lambda y, s: db(y, s), "energies of the two"),
        (lambda y, s: db(s, y), "whole estimate"),
        (lambda y, s: 10 * np.log10(sum(s**2) / sum(y**2 - s**2)), "difference of two energies"),
        (lambda y, s: 10 * np.log10(sum(s**2) / sum(s - y) ** 2), "and then squared"),
        (lambda y, s: db(s, y - s, below=1e-8), "small fixed number"),
        (lambda y, s: db(s, y - s, below=1e-11), "fixed epsilon"),
    ],
    "si_sdr": [
        (projecting(of_y=np.array, of_s=np.array), "did not remove the means"),
        (lambda y, s: 20 * np.log10(np.linalg.norm(s) / np.linalg.norm(s - y)), "plain SNR."),
        (projecting(of_y=np.array), "but not the estimate's"),
        (projecting(of_s=np.array), "but not the reference's"),
        (projecting(lambda y, s: 1), "plain SNR"),
        (lambda y, s: 2 * by_correlation(y, s), "twice"),
        (projecting(score=lambda y, s, t: 10 * np.log10(norm(t) / norm(y - t))), "half"),
        (projecting(score=lambda y, s, t: 20 * np.log(norm(t) / norm(y - t))), "natural"),
        (projecting(score=lambda y, s, t: t.var() / (y - t).var()), "into decibels"),
        (projecting(score=lambda y, s, t: db(y - t, t)), "ratio is upside down"),
        (projecting(score=lambda y, s, t: db(t, y - s)), "error from the unscaled"),
        (projecting(score=lambda y, s, t: db(s, y - t)), "unscaled reference is on top"),
        (projecting(score=lambda y, s, t: db(y, y - t)), "never fall below"),
        (projecting(lambda y, s: y @ s / norm(y) ** 2), "by the estimate's energy"),
        (projecting(lambda y, s: y @ s / np.sqrt(s @ s)), "reference's length"),
        (projecting(lambda y, s: norm(y) / norm(s)), "equally loud"),
        (projecting(lambda y, s: abs(y @ s) / (s @ s)), "positive"),
        (projecting(lambda y, s: np.cov(s, y)[1, 0] / np.var(s)), "one divisor"),
        (with_epsilon(1e-8), "small fixed number"),
        (with_epsilon(1e-10), "small fixed number"),
        (with_epsilon(1e-6), "fixed epsilon"),
        (projecting(lambda y, s: y @ s / (s @ s + 1e-12)), "fixed epsilon"),
    ],
    "split_estimate": [
        (splitting(explained=lambda y, S, j: sum(onto(y, s) for s in S)), "separately"),
        (splitting(lambda y, S, j: weights(y, S)[j] * S[j]), "Fit reference j alone"),
        (splitting(lambda y, S, j: S[j].copy()), "as it came"),
        (splitting(lambda y, S, j: np.outer(S[j], S[j]) @ y), "length 1"),
        (splitting(lambda y, S, j: S[j] * (S[j] @ y) / np.sqrt(S[j] @ S[j])), "reference's length"),
        (splitting(explained=lambda y, S, j: S.T @ (S @ y)), "still to solve"),
        (
            splitting(explained=lambda y, S, j: onto(y, S[j]) + onto(y, np.delete(S, j, 0))),
            "other references only",
        ),
        (lambda y, S, j: (onto(y, S[j]), onto(y, S), y - onto(y, S)), "holds the target"),
        (lambda y, S, j: (t := onto(y, S[j]), p := onto(y, S), y - t - p), "holds the target"),
        (
            splitting(explained=lambda y, S, j: np.linalg.solve(np.cov(S), (S * y).mean(1)) @ S),
            "one divisor",
        ),
        (lambda y, S, j: (t := onto(y, S[j]), onto(y, S) - t, y - t), "hold the interference"),
        (lambda y, S, j: by_gram_schmidt(y, S, j)[[0, 2, 1]], "swapped"),
        (splitting(lambda y, S, j: onto(y, S[0])), "Use row j"),
    ],
    "best_lag": [
        (searching(lambda n: range(n + 1), float), "like the draft"),
        (searching(size=float), "most positive"),
        (searching(lambda n: range(n + 1)), "never find a negative"),
        (widened_draft(lambda a, b: a @ b), "draft's slices"),
        (widened_draft(lambda a, b: a.dot(b)), "draft's slices"),
        (widened_draft(lambda a, b: sum(a * b)), "draft's slices"),
        (searching(match=lambda a, b: np.sum(abs(a * b))), "wrong value"),
        (lambda y, s, n: -by_scipy(y, s, n), "wrong way round"),
        (lambda y, s, n: position(y, s, n, len(s) - 1), "position in the list"),
        (searching(lambda n: range(-n, n)), "never try max_lag"),
        (searching(lambda n: range(n, -n, -1)), "never try -max_lag"),
        (lambda y, s, n: by_scipy(y, s, len(s)), "beyond max_lag"),
        (lambda y, s, n: position(y, s, n, len(s)) - n, "one too small"),
        (rolling, "wraps round"),
        (term_by_term(first=-np.inf), "wraps round"),
        (lambda y, s, n: -rolling(y, s, n), "wrong way round"),
        (searching(match=lambda a, b: np.mean(a * b)), "plain sums"),
        (searching(match=lambda a, b: np.corrcoef(a, b)[0, 1]), "wrong value"),
    ],
    "segment_scores": [
        (segmenting(stop=lambda n, length: n), "Only whole segments"),
        (segmenting(stop=lambda n, length: n - length), "lose the last"),
        (without_stride, "so they overlap"),
        (segmenting(gap=[]), "left the silent segments out"),
        (segmenting(gap=[0]), "0 dB"),
        (segmenting(gap=[-np.inf]), "where it should have NaN"),
        (segmenting(lambda a, b, y, s, f: True), "where it should have a number"),
        (segmenting(lambda a, b, y, s, f: False), "faint but not exactly zero"),
        (segmenting(lambda a, b, y, s, f: np.var(b) < f), "`floor` itself"),
        (segmenting(lambda a, b, y, s, f: np.std(b) / np.std(s) < f), "standard deviations"),
        (segmenting(lambda a, b, y, s, f: b @ b / len(b) < f * s @ s / len(s)), "mean square"),
        (segmenting(lambda a, b, y, s, f: b.var() / s.var() < 1e-4), "fixed threshold"),
        (segmenting(lambda a, b, y, s, f: a.var() / y.var() < f), "silence in the estimate"),
        (segmenting(lambda a, b, y, s, f: a.var() / s.var() < f), "silence in the estimate"),
        (segmenting(lambda a, b, y, s, f: b.var() / y.var() < f), "comes from the estimate"),
        (segmenting(lambda a, b, y, s, f: b.var() <= f * b.var()), "of the whole reference"),
    ],
}
