import warnings

import numpy as np
import scipy.linalg


def covariances(X, weights):
    return np.einsum("fnm,fim,fjm->fnij", weights, X, X.conj()) / X.shape[2]


def covariances_by_loop(X, weights):
    weights = np.broadcast_to(weights, (len(X), *weights.shape[1:]))
    return [
        [x @ np.diag(phi) @ x.conj().T / len(phi) for phi in rows]
        for x, rows in zip(X, weights, strict=True)
    ]


def covariances_by_roots(X, weights):
    scaled = np.sqrt(weights)[:, :, None] * X[:, None]
    return np.mean(scaled[:, :, :, None] * scaled[:, :, None].conj(), axis=-1)


def rows(
    system=lambda W, U: W @ U,
    size=lambda w, U: np.sqrt(np.vdot(w, U @ w)),
    store=np.conj,
    old=False,
):
    def update_rows(W, U):
        new = W.copy()
        for f, n in np.ndindex(W.shape[:2]):
            matrix = system(W[f] if old else new[f], U[f, n])
            w = scipy.linalg.solve(matrix, np.eye(W.shape[1])[n])
            new[f, n] = store(w / size(w, U[f, n]))
        return new

    return update_rows


def rows_by_mixing_column(W, U):
    W = np.array(W)
    for n in range(W.shape[1]):
        a = np.linalg.inv(W)[:, :, [n]]
        w = np.linalg.solve(U[:, n], a)
        W[:, [n]] = w.conj().mT / np.sqrt(abs(a.conj().mT @ w))
    return W


def rows_in_single_precision(W, U):
    return rows()(W.astype(np.complex64), U.astype(np.complex64))


def weights(power, floor):
    return np.reciprocal(np.clip(power.sum(0) / len(power), floor, None))[None]


def weights_by_mask(power, floor):
    variance = np.average(power, axis=0)
    variance[variance < floor] = floor
    return variance[np.newaxis] ** -1


def factors(root=0.5, exponent=2, below=-1, fresh_model=True, fresh_spectra=True):
    def refine_factors(P, B, G):
        v = B @ G
        ratio = np.einsum("fm,km->fk", P / v**exponent, G) / np.einsum("fm,km->fk", v**below, G)
        new = B * ratio**root
        B = new if fresh_spectra else B
        v = B @ G if fresh_model else v
        ratio = np.einsum("fm,fk->km", P / v**exponent, B) / np.einsum("fm,fk->km", v**below, B)
        return new, G * ratio**root

    return refine_factors


def half_step(P, B, G):
    v = B.dot(G)
    return B * np.sqrt((P / v**2).dot(G.T)) / np.sqrt((1 / v).dot(G.T))


def factors_by_symmetry(P, B, G):
    B = half_step(P, B, G)
    return [B, half_step(P.T, G.T, B.T).T]


def factors_by_loop(P, B, G):
    B, G, v = B.copy(), G.copy(), B @ G
    for f, k in np.ndindex(B.shape):
        B[f, k] *= np.sqrt(sum(G[k] * P[f] / v[f] ** 2) / sum(G[k] / v[f]))
    v = B @ G
    for k, m in np.ndindex(G.shape):
        G[k, m] *= np.sqrt(sum(B[:, k] * P[:, m] / v[:, m] ** 2) / sum(B[:, k] / v[:, m]))
    return B, G


def gains_first(P, B, G):
    G = half_step(P.T, G.T, B.T).T
    return half_step(P, B, G), G


def iva(update=rows_by_mixing_column, exponent=2, stale=False, of_outputs=False, dtype=complex):
    def plain_iva(X, n_iter, floor):
        W, Y = np.array([np.eye(X.shape[1], dtype=dtype)] * len(X)), X
        for _ in range(n_iter):
            U = covariances(Y if of_outputs else X, weights(abs(Y) ** exponent, floor))
            with warnings.catch_warnings(action="ignore"):  # a real W drops imaginary parts
                W = update(W, U)
            Y = X if stale else np.einsum("fnc,fcm->fnm", W, X)
        return W

    return plain_iva


def iva_by_corrections(X, n_iter, floor):
    identity = W = np.array([np.eye(X.shape[1])] * len(X)) + 0j
    for _ in range(n_iter):
        Y = W @ X
        W = rows_by_mixing_column(identity, covariances(Y, weights(abs(Y) ** 2, floor))) @ W
    return W


def iva_without_magnitudes(exponent):
    def plain_iva(X, n_iter, floor):
        W = iva()(X, 0, floor)
        for _ in range(n_iter):
            phi = 1 / np.maximum(((W @ X) ** exponent).mean(0), floor)
            U = covariances(X, phi[None])
            W = rows(size=lambda w, U: np.sqrt(abs(np.vdot(w, U @ w).real)))(W, U)
        return W

    return plain_iva


def covariances_of_each_bin(X, phi):
    return [[(x * p) @ x.conj().T / len(p) for p in phi[f]] for f, x in enumerate(X)]


def covariances_of_each_weight(X, phi):
    return [[(X[f] * p) @ X[f].conj().T / len(p) for p in phi[f]] for f in range(len(phi))]


def rows_by_inverse(size=lambda w, U: np.vdot(w, U @ w), columns=False, n_rows=None):
    def update_rows(W, U):
        W = W.copy()
        for f, n in np.ndindex(len(W), n_rows or W.shape[1]):
            w = np.linalg.inv(W[f] @ U[f, n])[:, n]
            (W[f].T if columns else W[f])[n] = w.conj() / np.sqrt(size(w, U[f, n]).real)
        return W

    return update_rows


def factors_with_old_sums(P, B, G):
    new = half_step(P, B, G)
    v = new.dot(G)
    return new, G * (B.T.dot(P / v / v) / B.T.dot(v**-1)) ** 0.5


def factors_not_multiplied(P, B, G):
    B = half_step(P, B, G) / B
    return B, half_step(P.T, G.T, B.T).T / G


RIGHT = {
    "weighted_covariances": [covariances, covariances_by_loop, covariances_by_roots],
    "update_rows": [rows(), rows_by_mixing_column, rows_in_single_precision],
    "iva_weights": [
        weights,
        weights_by_mask,
        lambda power, floor: np.minimum(1 / (power.mean(0) + 1e-12), 1 / floor)[None],
        lambda power, floor: [
            [[1 / max(np.mean(p), floor) for p in y] for y in power.T.swapaxes(0, 1)]
        ],
    ],
    "refine_factors": [factors(), factors_by_symmetry, factors_by_loop],
    "plain_iva": [iva(), iva(rows()), iva(rows_in_single_precision), iva_by_corrections],
}

WRONG = {
    "weighted_covariances": [
        (lambda X, phi: covariances(X.conj(), phi), "first factor"),
        (lambda X, phi: np.einsum("fnm,fim,fjm->fnij", phi, X, X) / X.shape[2], "no conjugate"),
        (lambda X, phi: np.einsum("fnm,fim,fjm->fnij", phi, X, X.conj()), "did not average"),
        (lambda X, phi: covariances(X, phi) / phi.mean(2)[..., None, None], "sum of the weights"),
        (lambda X, phi: covariances_by_roots(X, phi * phi), "both factors"),
        (lambda X, phi: covariances(X, phi**-1), "divided by the weights"),
        (lambda X, phi: covariances(X, phi) / (1 - 1 / X.shape[2]), "one less"),
        (lambda X, phi: np.real(covariances(X, phi)), "imaginary parts are lost"),
        (covariances_of_each_bin, "must serve every bin"),
        (lambda X, phi: covariances(X, phi[[0]]), "first bin's weights"),
        (covariances_of_each_weight, "only one bin"),
        (lambda X, phi: np.einsum("fnm,fim,fjm->fnij", phi, X, X.conj()) / len(X), "of bins"),
    ],
    "update_rows": [
        (rows(store=lambda w: w), "stored w itself"),
        (rows(old=True), "old W"),
        (rows(size=lambda w, U: 1), "not scaled"),
        (rows(size=lambda w, U: w.conj() @ U @ w), "square of w"),
        (rows(size=lambda w, U: np.linalg.norm(w)), "length 1"),
        (rows(size=lambda w, U: np.sqrt(w @ U @ w)), "no conjugate"),
        (rows(system=lambda W, U: U.dot(W)), "order of the factors"),
        (rows(system=lambda W, U: U.T @ W.T), "row n of the inverse"),
        (rows(size=lambda w, U: np.sqrt(w @ U @ w.conj())), "on the second w"),
        (rows_by_inverse(size=lambda w, U: w @ U @ w), "no conjugate"),
        (rows(system=lambda W, U: W * U), "entry by entry"),
        (rows_by_inverse(columns=True), "column n of W"),
        (rows_by_inverse(n_rows=1), "have not changed"),
    ],
    "iva_weights": [
        (lambda p, floor: np.mean(p.clip(floor) ** -1, axis=1)[:, None], "like the draft"),
        (lambda p, floor: np.mean(p.clip(floor) ** -1, axis=0)[None], "averaged the inverses"),
        (lambda p, floor: 1 / p.mean(1)[:, None].clip(floor), "over the sources"),
        (lambda p, floor: 1 / p.clip(floor).mean(0)[None], "floored each bin"),
        (lambda p, floor: 1 / (p + floor).mean(0)[None], "added the floor"),
        (lambda p, floor: 1 / p.sum(0)[None].clip(floor), "summed"),
        (lambda p, floor: p.mean(0)[None] ** -1, "floor is missing"),
        (lambda p, floor: np.maximum(1 / p.mean(0), floor)[None], "after inverting"),
        (lambda p, floor: 1 / (p.mean(0) + floor * ~p.any(0))[None], "exactly 0"),
        (lambda p, floor: np.where(p.mean(0) > floor, 1 / p.mean(0), floor)[None], "floor itself"),
        (lambda p, floor: p.mean(0).clip(floor)[None], "returned the variances"),
        (lambda p, floor: weights(abs(p) ** 2, floor), "already holds"),
        (lambda p, floor: 1 / p.mean(0).clip(max=floor)[None], "ceiling"),
    ],
    "refine_factors": [
        (factors(fresh_model=False), "old variances"),
        (factors(fresh_spectra=False), "old spectra"),
        (gains_first, "updated the gains first"),
        (factors(root=1), "square root"),
        (factors(exponent=1), "only once"),
        (lambda P, B, G: factors_by_symmetry(P, B, G)[::-1], "returned the gains first"),
        (factors_with_old_sums, "still hold the old"),
        (factors_not_multiplied, "multiplies the old factor"),
        (lambda P, B, G: factors_by_loop(P * P, B, G), "squared the power"),
        (factors(below=1), "multiplied by the variance"),
    ],
    "plain_iva": [
        (iva(stale=True), "never change"),
        (iva(exponent=1), "magnitudes"),
        (iva(of_outputs=True), "covariances of the outputs"),
        (iva(dtype=float), "is real"),
        (lambda X, n_iter, floor: iva()(X, 1, floor), "Only one update"),
        (lambda X, n_iter, floor: iva()(X, n_iter - 1, floor), "too few"),
        (lambda X, n_iter, floor: iva()(X, n_iter, floor) @ X, "returned the outputs"),
        (lambda X, n_iter, floor: iva()(X, n_iter + 1, floor), "too many"),
        (iva(update=lambda W, U: W), "still the identity"),
        (iva_without_magnitudes(2), "complex outputs themselves"),
        (iva_without_magnitudes(1), "passed the complex outputs"),
        (lambda X, n_iter, floor: iva()(X, n_iter, 1e-8), "floor of your own"),
    ],
}
