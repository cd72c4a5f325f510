"""Other answers to lab 6, as students write them."""

import numpy as np
import scipy.linalg
import scipy.stats


def log_det(W, log=np.log):
    return log(abs(scipy.linalg.det(W)))


def fit(W, Z, G):
    return sum(np.mean(G(w @ Z)) for w in W)


def loss_by_samples(W, Z, G):
    return np.mean([G(W @ z).sum() - log_det(W) for z in Z.T])


def moments(Y, g):
    return np.array([[np.mean(score * y) for y in Y] for score in g])


def gradient(Y, g):
    return moments(Y, g) - np.identity(Y.shape[0])


def gradient_by_samples(Y, g):
    return np.mean([np.outer(a, b) - np.eye(len(Y)) for a, b in zip(g.T, Y.T, strict=True)], 0)


def sech2(y):
    return 1 - np.tanh(y) ** 2


def by_row(first):
    return lambda Y: [1 if first(y) > np.mean(y * np.tanh(y)) else -1 for y in Y]


signs = by_row(lambda y: sech2(y).mean() * np.var(y))


def gap(Y, axis=-1):
    return sech2(Y).mean(axis) * np.square(Y).mean(axis) - (np.tanh(Y) * Y).mean(axis)


def one_lag(Z, lag):
    return np.mean([np.outer(Z[:, t + lag], Z[:, t]) for t in range(Z.shape[1] - lag)], axis=0)


def rolled(Z, lag):
    return Z @ np.roll(Z, lag, axis=1).T / Z.shape[1]


def stack(matrix=one_lag, finish=lambda M: 0.5 * (M + M.T)):
    return lambda Z, lags: np.stack([finish(matrix(Z, lag)) for lag in lags])


def both_ways(Z, lags):
    out = np.zeros((len(lags), len(Z), len(Z)))
    for k, lag in enumerate(lags):
        pairs = np.hstack([Z[:, lag:], Z[:, :-lag]]), np.hstack([Z[:, :-lag], Z[:, lag:]])
        out[k] = np.einsum("it,jt->ij", *pairs) / pairs[0].shape[1]
    return out


def whole_stack_transposed(Z, lags):
    M = stack(finish=np.array)(Z, lags)
    return 0.5 * (M.transpose() + M)


def shrink(b, amounts):
    return b - np.clip(b, -amounts, amounts)


def shrink_by_cases(b, amounts):
    return [x - a if x > a else x + a if x < -a else 0 for x, a in zip(b, amounts, strict=True)]


def scores(Y, signs):
    return Y + np.diag(signs) @ np.tanh(Y)


def step(score=scores, new=lambda W, R: (np.eye(len(W)) - R) @ W, slope=gradient):
    return lambda W, Z, signs, rate: new(W, rate * slope(W @ Z, score(W @ Z, signs)))


def step_as_published(W, Z, signs, rate):
    U, T = W @ Z, Z.shape[1]
    return W + rate * (np.eye(len(W)) - np.diag(signs) @ np.tanh(U) @ U.T / T - U @ U.T / T) @ W


def lags_by_slices(Z, lags):
    Ms = [Z[:, k:] @ Z[:, :-k].T / (Z.shape[1] - k) for k in lags]
    return np.array([(M + M.T) / 2 for M in Ms])


def step_from_the_left(W, Z, signs, rate):
    Y = W @ Z
    return (np.eye(len(W)) - rate * gradient(Y, Y + np.diag(signs) @ np.tanh(Y))) @ W


RIGHT = {
    "negative_log_likelihood": [
        lambda W, Z, G: fit(W, Z, G) - log_det(W),
        loss_by_samples,
        lambda W, Z, G: len(W) * G(W @ Z).mean() - np.log(np.linalg.svdvals(W)).sum(),
        lambda W, Z, G: G(W @ Z).mean(axis=1).sum() - np.log(abs(np.linalg.det(W))),
        lambda W, Z, G: fit(W, Z, G) - np.log(abs(np.linalg.det(W)) + 1e-12),
    ],
    "relative_gradient": [
        gradient,
        gradient_by_samples,
        lambda Y, g: gradient(Y.astype(np.float32), g.astype(np.float32)),
        lambda Y, g: np.einsum("it,jt->ij", g, Y) / Y.shape[1] - np.identity(len(Y)),
    ],
    "source_signs": [
        signs,
        lambda Y: np.sign(gap(Y)),
        lambda Y: 2 * (gap(Y) >= 0) - 1,
        by_row(lambda y: np.mean(1 / np.cosh(y) ** 2) * np.var(y, ddof=1)),
        lambda Y: np.sign((1 / np.cosh(Y) ** 2).mean(1) * Y.var(1) - (Y * np.tanh(Y)).mean(1)),
    ],
    "lagged_covariances": [
        stack(),
        both_ways,
        lambda Z, lags: list(stack()(Z, lags)),
        lags_by_slices,
    ],
    "soft_threshold": [
        shrink,
        shrink_by_cases,
        lambda b, amounts: np.maximum(b - amounts, 0) + np.minimum(b + amounts, 0),
        lambda b, amounts: b * np.maximum(1 - amounts / (abs(b) + 1e-12), 0),
    ],
    "natural_step": [
        step(),
        step_as_published,
        step_from_the_left,
        step(lambda Y, signs: np.where(np.c_[signs] > 0, Y + np.tanh(Y), Y - np.tanh(Y))),
    ],
}

WRONG = {
    "negative_log_likelihood": [
        (fit, "is missing"),
        (lambda W, Z, G: fit(W, Z, G) + log_det(W), "wrong sign"),
        (lambda W, Z, G: fit(W, Z, G) - np.log(np.linalg.det(W)), "negative determinant"),
        (lambda W, Z, G: fit(W, Z, G) - log_det(W, float), "not its logarithm"),
        (lambda W, Z, G: fit(W, Z, G) - np.linalg.slogdet(W)[0], "determinant's sign"),
        (lambda W, Z, G: fit(W, Z, G) - log_det(W, np.log10), "wrong base"),
        (lambda W, Z, G: fit(W, Z, G) - log_det(W, np.log2), "wrong base"),
        (lambda W, Z, G: G(W @ Z).mean() - log_det(W), "as well as over time"),
        (lambda W, Z, G: G(W @ Z).sum() - log_det(W), "summed G over time"),
        (lambda W, Z, G: G(W @ Z).sum() / len(Z) - log_det(W), "other way round"),
        (lambda W, Z, G: log_det(W) - fit(W, Z, G), "log-likelihood itself"),
        (lambda W, Z, G: G(Z.T @ W).sum(1).mean() - log_det(W), "columns of W"),
        (lambda W, Z, G: G(Z).mean(1).sum() - log_det(W), "G to the data"),
        (lambda W, Z, G: fit(W, Z, G) - len(W) * log_det(W), "once for each source"),
        (lambda W, Z, G: fit(W, Z, G) - abs(log_det(W)), "wrong value"),
    ],
    "relative_gradient": [
        (lambda Y, g: gradient(g, Y), "transposed"),
        (moments, "left out the log-determinant"),
        (lambda Y, g: moments(Y, g) - 1, "every entry"),
        (lambda Y, g: moments(Y, g) + np.eye(len(Y)), "wrong sign"),
        (lambda Y, g: np.eye(len(Y)) - moments(Y, g), "reversed"),
        (lambda Y, g: g @ Y.T - np.eye(len(Y)), "summed over time"),
        (lambda Y, g: g @ Y.T / len(Y) - np.eye(len(Y)), "number of outputs"),
        (lambda Y, g: (g @ Y.T - np.eye(len(Y))) / Y.shape[1], "by T too"),
        (lambda Y, g: gradient(Y, np.tanh(Y)), "tanh yourself"),
        (lambda Y, g: g(Y) @ Y.T / Y.shape[1] - np.eye(len(Y)), "You called g"),
        (lambda Y, g: np.cov(g, Y, bias=True)[: len(Y), len(Y) :] - np.eye(len(Y)), "the means"),
        (lambda Y, g: g @ Y.T / Y.shape[1] - np.eye(3), "three outputs. Take"),
    ],
    "source_signs": [
        (lambda Y: np.where(gap(Y) < 0, 1, -1), "reversed"),
        (gap, "difference itself"),
        (lambda Y: (gap(Y) > 0).astype(float), "0 or False"),
        (lambda Y: gap(Y) > 0, "0 or False"),
        (lambda Y: np.sign(gap(Y, 0)), "down the columns"),
        (by_row(lambda y: sech2(y).mean()), "left out"),
        (by_row(lambda y: sech2(y).mean() * y.std()), "standard deviation"),
        (lambda Y: np.sign(scipy.stats.kurtosis(Y, axis=1)), "kurtosis"),
        (lambda Y: signs(scipy.stats.zscore(Y, axis=1)), "rescaled"),
        (by_row(lambda y: np.mean(sech2(y) * y * y)), "Every row gets -1"),
        (by_row(lambda y: np.tanh(y).mean() * y.var()), "Every row gets -1"),
        (by_row(lambda y: sech2(y).mean() * y.mean() ** 2), "Every row gets -1"),
        (by_row(lambda y: sech2(y).sum() * np.mean(y**2)), "Every row gets +1"),
        (by_row(lambda y: np.mean(1 - np.tanh(y * y)) * y.var()), "you squared y"),
        (lambda Y: by_row(lambda y: sech2(y).mean() * np.mean(Y**2))(Y), "y² over all the rows"),
        (by_row(lambda y: np.mean(1 - np.tanh(y)) * y.var()), "lost a square"),
        (lambda Y: by_row(lambda y: sech2(Y).mean() * y.var())(Y), "all the rows together"),
    ],
    "lagged_covariances": [
        (stack(rolled, np.array), "like the draft"),
        (stack(rolled), "still paired"),
        (stack(finish=np.array), "not symmetric"),
        (stack(finish=np.transpose), "not symmetric"),
        (stack(lambda Z, lag: Z[:, :-lag] @ Z[:, lag:].T / Z.shape[1]), "divided by T"),
        (stack(finish=lambda M: M + M.T), "halve"),
        (whole_stack_transposed, "all three axes"),
        (lambda Z, lags: both_ways(Z, range(1, len(lags) + 1)), "their values"),
        (lambda Z, lags: both_ways(Z - Z.mean(1)[:, None], lags), "subtracted the means"),
        (stack(lambda Z, k: np.roll(Z, -k, 1) @ Z.T / (Z.shape[1] - k)), "still add up T"),
        (stack(lambda Z, k: Z[:, k:] @ Z[:, :-k].T), "summed over the pairs"),
        (lambda Z, lags: both_ways(Z, sorted(lags)), "wrong value"),
    ],
    "soft_threshold": [
        (lambda b, amounts: np.where(abs(b) <= amounts, 0, b), "large ones whole"),
        (lambda b, amounts: np.where(abs(b) < amounts, 0, b), "large ones whole"),
        (lambda b, amounts: np.sign(b) * (abs(b) - amounts), "pass through zero"),
        (lambda b, amounts: np.maximum(b - amounts, 0), "Every negative weight"),
        (lambda b, amounts: np.maximum(abs(b) - amounts, 0), "lost their signs"),
        (lambda b, amounts: shrink(b, 0.5 * amounts), "half the amount"),
        (lambda b, amounts: np.sign(b) * np.max(abs(b) - amounts, 0), "same size"),
        (lambda b, amounts: np.where(abs(b) > amounts, b - amounts, 0), "away from zero"),
        (lambda b, amounts: b * np.maximum(1 - amounts / abs(b), 0), "division by zero"),
    ],
    "natural_step": [
        (step(new=lambda W, R: W + R @ W), "uphill"),
        (step(new=lambda W, R: W - R), "gradient itself"),
        (step(new=lambda W, R: W - W @ R), "wrong side"),
        (step(new=lambda W, R: W - R * W), "used `*`"),
        (step(slope=lambda Y, g: gradient(g, Y)), "wrong order"),
        (step(lambda Y, signs: scores(Y, signs) - Y), "first term"),
        (step(lambda Y, signs: np.tanh(Y) + Y), "ignore the signs"),
        (step(lambda Y, signs: scores(Y, -signs)), "changed places"),
        (step(lambda Y, signs: Y + np.tanh(Y) * signs), "1-D array"),
        (step(new=lambda W, R: -R @ W), "returned the change"),
        (lambda W, Z, signs, rate: step_as_published(W, Z, signs, 1), "use the rate"),
        (lambda W, Z, k, rate: W - rate * gradient(Z, scores(Z, k)) @ W, "unmix first"),
        (lambda W, Z, k, rate: W - rate * gradient(Z, scores(W @ Z, k)) @ W, "with the data"),
        (step(lambda Y, _: scores(Y, np.sign(gap(Y)))), "wrong value"),
    ],
}
