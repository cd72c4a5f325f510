import numpy as np
import scipy.linalg
import scipy.spatial
import scipy.stats
from numpy.linalg import inv, lstsq, norm, pinv


def in_steps(X, W, V, mean):
    Z = V.dot((X.T - mean).T)
    return W.dot(Z), scipy.linalg.pinv(V) @ W.T


def by_normal_equations(X, W, V, mean):
    B = np.einsum("ij,jk", W, V)
    return B @ X - (B @ mean).reshape(-1, 1), B.T @ inv(B @ B.T)


def sample_by_sample(X, W, V, mean):
    Y = np.array([W @ (V @ (x - mean)) for x in X.T]).T
    return Y, lstsq(W @ V, np.eye(len(W)))[0]


def sources_are(f):
    return lambda X, W, V, mean: (f(X, W, V, mean.reshape(-1, 1)), pinv(W.dot(V)))


def mixing_is(f):
    return lambda X, W, V, mean: (in_steps(X, W, V, mean)[0], f(W, V))


def filling(sources):
    def fill(X, A, missing):
        S, out = sources(X, A, np.logical_not(missing)), X.copy()
        for i in np.flatnonzero(missing):
            out[i] = A[i] @ S
        return out

    return fill


def fill_by_weights(X, A, missing):
    weighted = A.T * (1 - missing)
    S = np.linalg.solve(weighted @ A, weighted @ np.nan_to_num(X))
    return np.where(missing[:, None], A @ S, X)


def by_qr(X, A, good):
    Q, R = np.linalg.qr(A[good])
    return scipy.linalg.solve_triangular(R, Q.T @ X[good])


def draft_fill(X, A, missing):
    X = X.copy()
    X[missing] = 0
    return A @ lstsq(A, X)[0]


def cos(a, b):
    return a @ b / norm(a) / norm(b)


def each_row(score, over_runs=np.mean):
    return lambda W, runs: np.array([over_runs([score(w, run) for run in runs]) for w in W])


def nearest(w, run):
    return max(abs(cos(w, row)) for row in run)


def by_position(score):
    return lambda W, runs: np.mean([list(map(score, W, run)) for run in runs], axis=0)


def tables(W, runs):
    return np.array([abs(1 - scipy.spatial.distance.cdist(W, run, "cosine")) for run in runs])


def by_einsum(W, runs):
    squares = np.einsum("in,rjn->irj", W, runs) ** 2 / (runs**2).sum(2)
    return np.sqrt(squares.max(2)).mean(1)


def floor_at(level, extra=0):
    def variances(d, n_sources):
        out, k = d.copy(), n_sources + extra
        if k < len(d):
            out[k:] = level(d, k)
        return out

    return variances


def loss(observed, model):
    pairs = zip(observed, model, strict=True)
    return sum(np.log(np.sqrt(2 * np.pi * v)) + o / (2 * v) for o, v in pairs)


def loss_by_matrices(observed, model):
    C = np.diag(model)
    return 0.5 * (np.linalg.slogdet(2 * np.pi * C)[1] + np.trace(inv(C) @ np.diag(observed)))


def shrink_by_loop(D, threshold):
    out = np.zeros_like(D)
    for j, column in enumerate(D.T):
        if norm(column) > threshold:
            out[:, j] = column - threshold * column / norm(column)
    return out


def with_gain(gain):
    def shrink(D, threshold):
        with np.errstate(all="ignore"):
            return D * gain(np.sqrt((D**2).sum(0)), threshold)

    return shrink


def as_matrices(X, W, V, mean):
    B = np.matrix(W) * np.matrix(V)
    return B * (X - mean.reshape(-1, 1)), B.I


def fill_by_lists(X, A, missing):
    good = [i for i in range(len(X)) if not missing[i]]
    S = np.linalg.solve(A[good].T @ A[good], A[good].T @ X[good])
    return [list(A[i] @ S if missing[i] else X[i]) for i in range(len(X))]


def fill_by_masking(X, A, missing):
    mask = missing[:, None]
    return np.where(mask, A @ pinv(A * ~mask) @ (X * ~mask), X)


def with_guarded_lengths(W, runs):
    return abs(runs / (norm(runs, axis=2, keepdims=True) + 1e-8) @ W.T).max(1).mean(0)


def level_starts_late(d, k):
    out = d.copy()
    out[k + 1 :] = np.mean(d[k:])
    return out


RIGHT = {
    "unmix_new": [
        in_steps,
        by_normal_equations,
        sample_by_sample,
        as_matrices,
        lambda X, W, V, mean: (W @ V @ (X - mean[:, None]), pinv(W @ V)),
    ],
    "fill_missing": [
        filling(lambda X, A, good: lstsq(A[good], X[good])[0]),
        filling(by_qr),
        fill_by_weights,
        fill_by_lists,
        lambda X, A, m: np.where(m[:, None], A @ scipy.linalg.pinv(A[~m]) @ X[~m], X),
        lambda X, A, m: fill_by_weights(X, A, m) if m.any() else X,
    ],
    "stability": [
        each_row(nearest),
        lambda W, runs: tables(W, runs).max(2).mean(0),
        by_einsum,
        with_guarded_lengths,
        lambda W, runs: np.mean([np.max(abs(W @ r.T) / norm(r, axis=1), 1) for r in runs], 0),
    ],
    "model_variances": [
        floor_at(lambda d, k: np.mean(d[k:])),
        floor_at(lambda d, k: (d.sum() - d[:k].sum()) / (len(d) - k)),
        lambda d, k: [x if i < k else np.average(d[k:]) for i, x in enumerate(d)],
        lambda d, k: np.pad(d[:k], (0, len(d) - k), constant_values=d[k:].mean()),
        lambda d, k: np.where(np.arange(len(d)) < k, d, np.mean(d[k:])),
    ],
    "gaussian_loss": [
        loss,
        loss_by_matrices,
        lambda o, m: -scipy.stats.norm.logpdf(np.sqrt(o), scale=np.sqrt(m)).sum(),
        lambda o, m: -np.log(np.prod(np.exp(-o / m / 2) / np.sqrt(2 * np.pi * m))),
        lambda o, m: 0.5 * np.sum(np.log(2 * np.pi * m) + o / m),
        lambda o, m: 0.5 * np.log(np.prod(2 * np.pi * m)) + 0.5 * o @ (1 / m),
    ],
    "shrink_together": [
        shrink_by_loop,
        with_gain(lambda size, t: np.clip(1 - t / size, 0, None)),
        with_gain(lambda size, t: 1 - t / np.maximum(size, t)),
        with_gain(lambda size, t: np.maximum(size - t, 0) / (size + 1e-30)),
        with_gain(lambda size, t: np.maximum(size - t, 0) / (size + 1e-12)),
        lambda D, t: np.nan_to_num(D / norm(D, axis=0)) * np.clip(norm(D, axis=0) - t, 0, None),
    ],
}

WRONG = {
    "unmix_new": [
        (lambda X, W, V, mean: (W @ X - mean.reshape(-1, 1), W.T), "like the draft"),
        (sources_are(lambda X, W, V, m: W @ (V @ X) - m), "after unmixing"),
        (sources_are(lambda X, W, V, m: np.matmul(W, X - m)), "not white"),
        (sources_are(lambda X, W, V, m: W @ (V @ X)), "never removed"),
        (lambda X, W, V, mean: in_steps(X, W, V, np.mean(X, 1)), "their own mean"),
        (lambda X, W, V, mean: in_steps(X, inv(W), V, mean), "transpose of W"),
        (lambda X, W, V, mean: (V @ W @ (X.T - mean).T, pinv(V @ W)), "wrong order"),
        (mixing_is(lambda W, V: inv(W)), "only the rotation"),
        (mixing_is(lambda W, V: scipy.linalg.pinv(V)), "only the whitening"),
        (mixing_is(lambda W, V: V.T @ W.T), "is a transpose"),
        (mixing_is(lambda W, V: inv(V) @ W.T), "not square"),
        (lambda X, W, V, mean: (W @ (X - mean[:, None]), pinv(W)), "not white"),
        (lambda X, W, V, mean: (W @ V @ X - mean[:, None], inv(W)), "after unmixing"),
        (mixing_is(lambda W, V: scipy.linalg.pinv(V).dot(W)), "a second time"),
    ],
    "fill_missing": [
        (draft_fill, "like the draft"),
        (filling(lambda X, A, good: pinv(A)[:, good] @ X[good]), "as silent"),
        (filling(lambda X, A, good: inv(A.T @ A) @ A.T @ X), "rubbish included"),
        (lambda X, A, missing: A @ by_qr(X, A, ~missing), "keep them"),
        (filling(lambda X, A, g: inv(A[g][: A.shape[1]]) @ X[g][: A.shape[1]]), "fit them all"),
        (filling(lambda X, A, good: (X[good].T @ A[good]).T), "a transpose"),
        (lambda X, A, missing: A[missing] @ by_qr(X, A, ~missing), "only the rebuilt"),
        (lambda X, A, missing: fill_by_weights(X, A, np.isnan(X[:, 0])), "go by `missing`"),
        (fill_by_masking, "still NaN"),
        (filling(lambda X, A, good: np.linalg.solve(A[good], X[good])), "not square"),
    ],
    "stability": [
        (by_position(np.dot), "like the draft"),
        (by_position(lambda a, b: abs(cos(a, b))), "row i with row i"),
        (by_position(lambda a, b: abs(a @ b)), "order and length"),
        (each_row(lambda w, run: max(cos(w, row) for row in run)), "comes back flipped"),
        (each_row(lambda w, run: abs(max(cos(w, row) for row in run))), "only after"),
        (each_row(lambda w, run: abs(run @ w).max()), "not cosines"),
        (lambda W, runs: tables(W, runs).max(1).mean(0), "each row of the run"),
        (lambda W, runs: tables(W, runs).mean(0).max(1), "choose first"),
        (each_row(nearest, max), "best run"),
        (each_row(nearest, sum), "added up"),
        (each_row(lambda w, run: max(run @ w)), "sign and length"),
        (
            lambda W, runs: np.mean([abs(W @ r.T).max(1) / norm(r, axis=1) for r in runs], 0),
            "cosines first",
        ),
    ],
    "model_variances": [
        (floor_at(lambda d, k: d.min(), extra=1), "like the draft"),
        (floor_at(lambda d, k: d.min()), "smallest eigenvalue"),
        (floor_at(lambda d, k: d[k:].mean(), extra=1), "one variance too many"),
        (floor_at(lambda d, k: 0), "to zero"),
        (floor_at(lambda d, k: sum(d) / len(d)), "sources included"),
        (floor_at(lambda d, k: sum(d[k:]) / d.size), "weak ones only"),
        (floor_at(lambda d, k: np.quantile(d[k:], 0.5)), "median"),
        (floor_at(lambda d, k: sum(d) - sum(d[:k])), "must share"),
        (level_starts_late, "too late"),
    ],
    "gaussian_loss": [
        (lambda o, m: -loss(o, m), "higher is better"),
        (lambda o, m: loss(m, o), "swapped"),
        (lambda o, m: sum(np.log(2 * np.pi * m) + o / m), "twice"),
        (lambda o, m: np.mean(np.log(2 * np.pi * m) + o / m) / 2, "over the axes"),
        (lambda o, m: sum(np.log(m) + o / m) / 2, "2π"),
        (lambda o, m: sum(o / (2 * m)), "in front"),
        (lambda o, m: sum(np.log(2 * np.pi * np.e * m)) / 2, "ignores"),
        (lambda o, m: loss(o * o, m), "mean square already"),
        (lambda o, m: -scipy.stats.norm.logpdf(o, scale=m).sum(), "squared both"),
        (lambda o, m: sum(0.5 * np.log(2 * np.pi * m) + o / 2 * m), "You multiplied"),
        (lambda o, m: sum(0.5 * np.log(2 * np.pi * m) + o / m), "a half in it too"),
        (lambda o, m: -scipy.stats.norm.logpdf(o**0.5, scale=m**0.5), "for each axis"),
        (lambda o, m: loss(o, m + 1e-12), "added constant"),
    ],
    "shrink_together": [
        (lambda D, t: np.where(abs(D) <= t, 0, D), "like the draft"),
        (lambda D, t: D - np.clip(D, -t, t), "towards the loudest"),
        (with_gain(lambda size, t: size >= t), "Shorten those too"),
        (lambda D, t: shrink_by_loop(D.T, t).T, "the rows"),
        (with_gain(lambda size, t: np.maximum(size - t, 0) / size), "divided by that"),
        (with_gain(lambda size, t: (size - t) / size), "overshoots"),
        (with_gain(lambda size, t: np.maximum(size - t, 0)), "divide by its old one"),
        (lambda D, t: shrink_by_loop(D, t * len(D) ** 0.5), "root mean square"),
        (lambda D, t: D * max(norm(D) - t, 0) / norm(D), "whole array"),
        (with_gain(lambda size, t: np.where(size > t, 1 - t / size, 1)), "as they were"),
        (with_gain(lambda size, t: np.maximum(size - t, 0) / (size + 1e-8)), "small constant"),
    ],
}
