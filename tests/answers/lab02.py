import numpy as np
import scipy.linalg


def center_by_loop(X):
    out = np.empty_like(X)
    for i, row in enumerate(X):
        out[i] = row - sum(row) / len(row)
    return out


def centred(X):
    return (X.T - X.mean(1)).T


def axes_by_svd(C):
    U, s, _ = np.linalg.svd(C)
    return s, U


def axes_by_sorting(C):
    d, E = scipy.linalg.eig(C)  # complex, with no imaginary part
    order = np.argsort(-d.real)
    return d[order], -E[:, order]


def with_axes(change):
    return lambda C: change(*axes_by_svd(C))


def by_eig(change):
    def principal_axes(C):
        d, E = scipy.linalg.eig(C)
        return change(d.real, E, d.real.argsort()[::-1])

    return principal_axes


def singular_values(C):
    return np.linalg.svd(C, compute_uv=False)


def zca(power=-0.5, fit_on=centred, apply_to=centred, eps=0.0):
    def whiten(X):
        data = fit_on(X)
        d, E = np.linalg.eigh(data @ data.T / (data.shape[1] - 1))
        V = E @ np.diag((d + eps) ** power) @ E.T
        return V @ apply_to(X), V

    return whiten


def using(matrix):
    def whiten(X):
        V = matrix(np.cov(X))
        return V @ centred(X), V

    return whiten


def whiten_by_svd(X):
    U, s, Vt = np.linalg.svd(centred(X), full_matrices=False)
    root = np.sqrt(X.shape[1])
    return [root * Vt, root * (U / s).T]


def whiten_in_single_precision(X):
    return zca()(X.astype(np.float32))


def whiten_in_place(X):
    X -= X.mean(axis=1)[:, None]
    return zca()(X)


def across_channels(X):
    return X - np.mean(X, axis=0, keepdims=True)


def untransposed(C):
    d, E = np.linalg.eigh(C)
    return np.diag(d**-0.5) @ E


def scales_columns(C):
    d, E = axes_by_svd(C)
    return E.T / np.sqrt(d)


def cholesky(C):
    return np.linalg.inv(np.linalg.cholesky(C))


RIGHT = {
    "center": [center_by_loop, centred, lambda X: X @ (np.eye(len(X.T)) - 1 / len(X.T))],
    "covariance": [
        lambda X: np.einsum("it,jt->ij", X, X) / X.shape[1],
        lambda X: [[np.mean(a * b) for a in X] for b in X],
    ],
    "principal_axes": [axes_by_svd, axes_by_sorting],
    "numerical_rank": [
        lambda C, floor: int(sum(singular_values(C) / np.linalg.norm(C, 2) > floor)),
        lambda C, floor: len(
            [d for d in np.linalg.eigvals(C) if d.real >= floor * max(np.linalg.eigvalsh(C))]
        ),
    ],
    "whiten": [
        zca(),
        zca(eps=1e-10),
        using(cholesky),
        using(lambda C: np.linalg.inv(scipy.linalg.sqrtm(C))),
        whiten_by_svd,
        whiten_in_single_precision,
    ],
}

WRONG = {
    "center": [
        (across_channels, "wrong axis"),
        (lambda X: X - np.sum(X) / X.size, "one overall mean"),
        (lambda X: X - np.average(X, axis=-1), "flat array"),
        (lambda X: (centred(X).T / np.std(X, axis=1)).T, "standard deviation"),
        (lambda X: np.mean(X, axis=1)[:, None], "returned the means"),
        (lambda X: np.subtract(X, X.mean(1)[:, None], out=X), "changed its input X"),
        (lambda X: centred(X).T, "wrong shape"),
        (lambda X: X - np.sum(X, 1)[:, None] / X.shape[0], "number of channels"),
        (lambda X: np.subtract(X, X.mean(0), out=X), "wrong axis"),
    ],
    "covariance": [
        (lambda X: np.dot(X.T, X) / len(X[0]), "wrong factor"),
        (lambda X: np.dot(X.T, X) / len(X), "rows as samples"),
        (lambda X: np.dot(X, X.T), "did not average"),
        (lambda X: np.dot(X, X.T) / X.shape[0], "number of channels"),
        (lambda X: np.dot(X, X.T) / X.size, "number of entries"),
        (lambda X: np.dot(X, X.T) / (X.shape[1] - 1), "T - 1"),
        (lambda X: X @ X.T / np.outer(*[np.linalg.norm(X, axis=1)] * 2), "correlation matrix"),
        (lambda X: np.cov(X, bias=True), "numpy.cov"),
        (lambda X: np.multiply(X.T, X) / len(X.T), "entry by entry"),
    ],
    "principal_axes": [
        (lambda C: np.linalg.eigh(C), "weakest to strongest"),
        (lambda C: (singular_values(C), np.linalg.eigh(C)[1]), "not the eigenvectors"),
        (lambda C: tuple(x[::-1] for x in np.linalg.eigh(C)), "rows of E"),
        (lambda C: np.linalg.svd(C)[1:], "should be its columns"),
        (with_axes(lambda d, E: (d**0.5, E)), "standard deviations"),
        (lambda C: tuple(map(np.flip, np.linalg.eigh(C))), "both axes"),
        (lambda C: np.linalg.svd(C)[:2], "returned E first"),
        (lambda C: scipy.linalg.eig(C), "no particular order"),
        (by_eig(lambda d, E, order: (np.flip(d), np.fliplr(E))), "does not sort"),
        (by_eig(lambda d, E, order: (d[order], E)), "left the eigenvectors"),
        (by_eig(lambda d, E, order: (d[order], E[order])), "sorted the rows"),
        (with_axes(lambda d, E: (d, 2 * E)), "not orthonormal"),
        (with_axes(lambda d, E: (d, np.eye(len(d)))), "not the axis"),
    ],
    "numerical_rank": [
        (lambda C, floor: (C.diagonal() > floor).sum(), "like the draft"),
        (lambda C, floor: (np.linalg.eigh(C)[0] > floor).sum(), "floor is absolute"),
        (lambda C, floor: (C.diagonal() > floor * C.max()).sum(), "on the diagonal"),
        (lambda C, floor: sum(singular_values(C) / singular_values(C).sum() > floor), "the sum"),
        (lambda C, floor: sum(singular_values(C) / np.max(C) > floor), "largest entry"),
        (lambda C, floor: sum(singular_values(C) > 1e-9 * np.linalg.norm(C, 2)), "fixed threshold"),
        (
            lambda C, floor: sum(singular_values(C) < floor * np.linalg.norm(C, 2)),
            "below the floor",
        ),
        (lambda C, floor: sum((d := np.linalg.eigvalsh(C)) > floor * d[0]), "smallest first"),
        (lambda C, floor: sum((d := np.linalg.eig(C)[0]).real > floor * d[0].real), "particular"),
        (lambda C, floor: sum((s := singular_values(C) ** 0.5) > floor * s[0]), "not their roots"),
        (lambda C, floor: np.linalg.matrix_rank(C, rtol=floor), "matrix_rank"),
    ],
    "whiten": [
        (zca(power=-1), "not by its square root"),
        (using(np.linalg.inv), "not by its square root"),
        (zca(power=0.5), "multiplied by the square root"),
        (using(lambda C: np.linalg.eigh(C)[1].T), "did not rescale"),
        (zca(apply_to=np.array), "Apply it to the centred X"),
        (zca(fit_on=np.array, apply_to=np.array), "never centred"),
        (zca(fit_on=np.array), "before centering"),
        (zca(apply_to=across_channels), "wrong axis"),
        (zca(fit_on=across_channels, apply_to=across_channels), "wrong axis"),
        (zca(fit_on=across_channels, apply_to=across_channels, eps=1e-10), "wrong axis"),
        (using(lambda C: np.diag(1 / np.sqrt(np.diag(C)))), "still correlated"),
        (lambda X: (using(cholesky)(X)[0], using(cholesky)(X)[1].T), "not the matrix that made it"),
        (using(untransposed), "wrong directions"),
        (using(scales_columns), "scales its columns"),
        (zca(eps=1e-6), "add a small number"),
        (zca(eps=1e-3), "add a small number"),
        (using(lambda C: 1 / np.sqrt(C)), "root of each entry"),
        (using(lambda C: 1 / np.diag(singular_values(C)) @ axes_by_svd(C)[1]), "off its diagonal"),
        (whiten_in_place, "8 cases.\nOn 3 correlated channels with offsets, it changed its input"),
        (lambda X: zca()(X)[0], "must return Z and V"),
        (lambda X: zca()(X)[::-1], "wrong shape"),
    ],
}
