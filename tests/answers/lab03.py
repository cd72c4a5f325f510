import math

import numpy as np
import scipy.integrate
import scipy.special
import scipy.stats


def deviations(Y):
    return (Y.T - Y.mean(1)).T


def average(Y):
    return Y.sum(1) / Y.shape[1]


def kurtosis_by_loop(Y):
    out = []
    for y in Y:
        mean = sum(y) / len(y)
        m2, m4 = (sum((x - mean) ** k for x in y) / len(y) for k in (2, 4))
        out.append(m4 / m2**2 - 3)
    return out


def kurtosis_from_raw_moments(Y):
    m1, m2, m3, m4 = (np.mean(Y**k, axis=1, keepdims=True) for k in (1, 2, 3, 4))
    return (m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4) / (m2 - m1**2) ** 2 - 3


def kurtosis_in_place(Y):
    Y -= Y.mean(axis=1, keepdims=True)
    return kurtosis_by_loop(Y)


def kurtosis_about_one_mean(Y):
    squares = (Y - np.mean(Y)) ** 2
    return average(squares**2) / average(squares) ** 2 - 3


def switching(at, far=lambda u: abs(u) - np.log(2)):
    return lambda u: np.where(abs(u) < at, np.log(np.cosh(u)), far(u))


def log_cosh_by_shifting(u):
    top = np.maximum(u, -u)
    return top + np.log((np.exp(u - top) + np.exp(-u - top)) / 2)


def bell(u):
    return np.exp(-0.5 * u * u)


def derivatives_by_quotient_rule(u):
    below = np.exp(u**2 / 2)
    return [u / below, (below - u * u * below) / below**2]


def derivatives_by_hermite(u):
    density = np.sqrt(2 * np.pi) * scipy.stats.norm.pdf(u)
    return u * density, -scipy.special.eval_hermitenorm(2, u) * density


def zscore(Y):
    return scipy.stats.zscore(Y, axis=1)


def gap_after(prepare):
    return lambda Y, G, gaussian_mean: np.square(gaussian_mean - average(G(prepare(Y))))


def gap_by_loop(Y, G, gaussian_mean):
    gaps = []
    for y in Y:
        mean, spread = np.mean(y), np.std(y)
        gaps.append((sum(G((x - mean) / spread) for x in y) / len(y) - gaussian_mean) ** 2)
    return gaps


def gap_by_quadrature(Y, G, gaussian_mean):
    half = scipy.integrate.quad(lambda u: G(u) * bell(u), 0, 12)[0] / np.sqrt(2 * np.pi)
    return np.mean(G(zscore(Y)) - 2 * half, axis=1, keepdims=True) ** 2


def unit(angle):
    return np.array([math.cos(angle), math.sin(angle)])


def best_angle(Z, score, angles):
    return max(angles, key=lambda angle: score(unit(angle) @ Z))


def search(Z, score, angles):
    return unit(best_angle(Z, score, angles))


def running_best(start, first=lambda angles: None):
    def best_direction(Z, score, angles):
        top, winner = start, first(angles)
        for angle in angles:
            value = score((unit(angle) @ Z)[None])[0]
            if value >= top:
                top, winner = value, unit(angle)
        return winner

    return best_direction


def running_best_angle(start, first):
    def best_direction(Z, score, angles):
        top, winner = start, first
        for angle in angles:
            if (value := score(unit(angle) @ Z)) > top:
                top, winner = value, angle
        return np.array([np.cos(winner), np.sin(winner)])

    return best_direction


def winner_left_unbound(Z, score, angles):
    top = 0
    for w in map(unit, angles):
        if score(w @ Z) > top:
            top, winner = score(w @ Z), w
    return winner


def last_direction(Z, score, angles):
    top = -np.inf
    for angle in angles:
        w = unit(angle)
        top = max(top, score(w @ Z))
    return w


def trying_only(part):
    return lambda Z, score, angles: search(Z, score, angles[part] if len(angles) > 1 else angles)


def direction_by_complex_numbers(Z, score, angles):
    turns = np.exp(1j * angles)
    best = turns[np.argsort(score(np.outer(turns.conj(), Z[0] + 1j * Z[1]).real))[-1]]
    return best.real, best.imag


def direction_as_column(Z, score, angles):
    W = np.vstack([np.cos(angles), np.sin(angles)])
    scores = score(zscore(W.T @ Z))
    return W[:, scores == scores.max()]


RIGHT = {
    "excess_kurtosis": [
        kurtosis_by_loop,
        kurtosis_from_raw_moments,
        lambda Y: average(zscore(Y) ** 4) - 3,
        lambda Y: scipy.stats.moment(Y, 4, axis=1) / scipy.stats.moment(Y, 2, axis=1) ** 2 - 3,
        lambda Y: average(deviations(Y) ** 4) / (Y.var(1) ** 2 + 1e-10) - 3,
        lambda Y: average((deviations(Y) / (Y.std(1)[:, None] + 1e-6)) ** 4) - 3,
        lambda Y: average(zscore(Y.astype(np.float32)) ** 4) - 3,
    ],
    "log_cosh": [
        lambda u: abs(u) + np.log1p(np.exp(-2 * abs(u))) - np.log(2),
        lambda u: scipy.special.logsumexp([u, -u], axis=0, b=0.5),
        lambda u: u - scipy.special.log_expit(2 * u) - math.log(2),
        lambda u: abs(u) - np.log1p(np.tanh(abs(u))),
        np.vectorize(lambda x: math.log(math.cosh(x)) if abs(x) < 30 else abs(x) - math.log(2)),
        log_cosh_by_shifting,
        switching(5),
        switching(700),
        switching(710),
    ],
    "exp_derivatives": [
        lambda u: (u * bell(u), bell(u) - u * u * bell(u)),
        derivatives_by_quotient_rule,
        derivatives_by_hermite,
    ],
    "contrast_gap": [
        gap_after(zscore),
        gap_after(lambda Y: deviations(Y) / (Y.std(1)[:, None] + 1e-8)),
        gap_by_loop,
        gap_by_quadrature,
    ],
    "best_direction": [
        search,
        running_best(-np.inf),
        running_best(-1e9),
        running_best_angle(-np.inf, None),
        direction_by_complex_numbers,
        direction_as_column,
        lambda Z, score, angles: -search(Z, score, angles),
        lambda Z, score, angles: search(Z.astype(np.float32), score, np.unique(angles % np.pi)),
    ],
}

WRONG = {
    "excess_kurtosis": [
        (lambda Y: average(zscore(Y) ** 4), "plain kurtosis"),
        (lambda Y: average(Y**4) - 3, "only for mean 0 and variance 1"),
        (lambda Y: Y.shape[1] * (Y**4).sum(1) / (Y**2).sum(1) ** 2 - 3, "moments about zero"),
        (lambda Y: average((Y.T / Y.std(1)).T ** 4) - 3, "fourth moment is taken about zero"),
        (lambda Y: average(deviations(Y) ** 4) / Y.std(1) ** 2 - 3, "only once"),
        (lambda Y: average(deviations(Y) ** 4) - 3 * Y.std(1) ** 4, "grows with the signal"),
        (lambda Y: average(scipy.stats.zscore(Y, axis=1, ddof=1) ** 4) - 3, "T - 1"),
        (lambda Y: np.mean(((Y - Y.mean(0)) / Y.std(0)) ** 4, axis=0) - 3, "down the columns"),
        (lambda Y: np.mean((Y - Y.mean()) ** 4) / Y.var() ** 2 - 3, "pooled all the rows"),
        (lambda Y: average((Y - Y.mean()) ** 4) / Y.std(1) ** 4 - 3, "the whole array"),
        (kurtosis_about_one_mean, "the whole array"),
        (lambda Y: np.sum(zscore(Y) ** 4, axis=1) - 3, "did not divide"),
        (lambda Y: average(deviations(Y) ** 4) / np.var(Y, axis=1) ** 4 - 3, "already its square"),
        (lambda Y: scipy.stats.kurtosis(Y, axis=1), "scipy.stats.kurtosis"),
        (lambda Y: scipy.stats.describe(Y, axis=1).kurtosis, "scipy.stats.kurtosis"),
        (kurtosis_in_place, "changed its input Y"),
    ],
    "log_cosh": [
        (lambda u: np.log(np.cosh(u)), "like the draft"),
        (lambda u: np.log(np.exp(u) + np.exp(-u)) - np.log(2), "like the draft"),
        (lambda u: np.logaddexp(u, -u), "not their sum"),
        (lambda u: np.sqrt(u * u) + np.log(0.5), "straight line"),
        (lambda u: u + np.log((1 + np.exp(-2 * u)) / 2), "positive u only"),
        (lambda u: np.log1p(np.exp(2 * u)) - u - np.log(2), "On large positive values"),
        (lambda u: np.where(u > 50, u - np.log(2), np.log(np.cosh(u))), "positive u only"),
        (switching(100, far=abs), "parallel"),
        (lambda u: abs(u) + np.log((1 + np.exp(-abs(u))) / 2), "divided by it too"),
        (lambda u: abs(u) + np.log((1 + np.exp(-2 * u)) / 2), "plain u inside"),
        (switching(711), "too late: cosh"),
        (switching(750), "too late: cosh"),
        (switching(1000), "too late: cosh"),
        (lambda u: np.log(np.cosh(np.minimum(abs(u), 700))), "Clipping"),
        (lambda u: np.log(np.nan_to_num(np.cosh(u))), "On large positive values"),
        (lambda u: np.log(np.cosh(u.astype(np.longdouble))), "NaN or infinity"),
        (switching(3), "values between -5 and 5"),
        (switching(700, far=lambda u: u - np.log(2)), "goes negative"),
        (lambda u: 0.5 * np.logaddexp(u, -u), "halved the logarithm"),
    ],
    "exp_derivatives": [
        (lambda u: (-u * bell(u), u * u * bell(u) - bell(u)), "Both signs"),
        (lambda u: (-u * bell(u), bell(u) - u * u * bell(u)), "g has the wrong sign"),
        (lambda u: (u * bell(u), -u * u * bell(u)), "product rule"),
        (lambda u: (u * bell(u), bell(u)), "product rule"),
        (lambda u: (u * bell(u), bell(u) + u * u * bell(u)), "wrong sign in g'"),
        (lambda u: (u * bell(u), u * u * bell(u) - bell(u)), "wrong sign in g'"),
        (lambda u: (u * bell(u), bell(u) - u * bell(u)), "lost a factor of u"),
        (lambda u: (u * bell(u), 1 - u**2 * bell(u)), "Check your brackets"),
        (lambda u: (-bell(u), u * bell(u)), "You returned G"),
        (lambda u: derivatives_by_hermite(u)[::-1], "wrong order"),
        (lambda u: (u * bell(u), np.mean((1 - u * u) * bell(u), axis=-1)), "averaged g'"),
        (lambda u: u * bell(u), "must return g and g_prime"),
    ],
    "contrast_gap": [
        (gap_after(np.array), "as they came"),
        (gap_after(deviations), "its own variance"),
        (gap_after(lambda Y: (Y.T / np.std(Y, axis=1)).T), "its own mean"),
        (gap_after(lambda Y: zscore(Y) / Y.std(1)[:, None]), "divided by the variance"),
        (gap_after(lambda Y: scipy.stats.zscore(Y, axis=1, ddof=1)), "T - 1"),
        (gap_after(lambda Y: scipy.stats.zscore(Y, axis=None)), "all the rows together"),
        (lambda Y, G, m: (G((Y - Y.mean(0)) / Y.std(0)).mean(0) - m) ** 2, "down the columns"),
        (lambda Y, G, m: average(G(zscore(Y)) - m), "did not square"),
        (lambda Y, G, m: abs(m - average(G(zscore(Y)))), "did not square"),
        (lambda Y, G, m: average((G(zscore(Y)) - m) ** 2), "squared before averaging"),
        (lambda Y, G, m: (G(average(zscore(Y))) - m) ** 2, "G to the mean"),
        (lambda Y, G, m: average(G(zscore(Y))) - m * m, "wrong place"),
        (lambda Y, G, m: average(G(zscore(Y))) ** 2 - m * m, "wrong place"),
        (lambda Y, G, m: (average(np.log(np.cosh(zscore(Y)))) - m) ** 2, "used log cosh"),
    ],
    "best_direction": [
        (lambda Z, score, angles: search(Z, lambda y: -score(y), angles), "lowest score"),
        (lambda Z, score, angles: search(Z, lambda y: score(y) ** 2, angles), "furthest from 0"),
        (running_best(0), "start at 0"),
        (running_best(0, first=lambda angles: [0, 0]), "start at 0"),
        (running_best_angle(0, 0), "start at 0"),
        (running_best_angle(0, None), "start at 0"),
        (winner_left_unbound, "never beat a starting value of 0"),
        (running_best(-1), "all below -100"),
        (running_best(-10), "all below -100"),
        (running_best_angle(-100, 0), "all below -100"),
        (trying_only(slice(1, None)), "first angle is the best"),
        (trying_only(slice(-1)), "last angle is the best"),
        (trying_only(slice(1)), "the first direction"),
        (last_direction, "the last direction"),
        (
            lambda Z, score, angles: unit(np.argmax([score(unit(a) @ Z) for a in angles])),
            "position",
        ),
        (lambda Z, score, angles: unit(np.pi / 2 - best_angle(Z, score, angles)), "changed places"),
        (running_best(0, first=lambda angles: unit(angles[0])), "start at 0"),
        (best_angle, "returned the best angle"),
        (lambda Z, score, angles: Z.T.dot(search(Z, score, angles)), "best signal"),
        (lambda Z, score, angles: search(Z, score, angles * np.pi / 180), "radians already"),
        (lambda Z, score, angles: search(Z[::-1], score, angles)[::-1], "changed places"),
        (lambda Z, score, angles: search(Z, lambda y: np.mean(y**4) - 3, angles), "by kurtosis"),
        (lambda Z, score, angles: search(Z, score, np.arange(0, np.pi, 0.05)), "wrong value"),
    ],
}
