import numpy as np
import scipy.linalg


def power(Y):
    return (Y * Y.conj()).real.mean(-1)


def from_the_ellipse(Y):
    def one(y):
        parts = np.array([y.real, y.imag])
        short, long = np.linalg.eigvalsh(parts @ parts.T)
        return (long - short) / (long + short)

    return np.apply_along_axis(one, -1, Y)


def each_bin(
    matrix=lambda d, E: E @ np.diag(d**-0.5) @ E.conj().T,
    covariance=lambda x: x @ x.conj().T / (x.shape[1] - 1),
    raised=lambda d, floor: np.clip(d, floor * d.max(), None),
):
    def whiteners(X, floor):
        pairs = [np.linalg.eigh(covariance(x)) for x in X]
        return np.array([matrix(raised(d, floor), E) for d, E in pairs])

    return whiteners


def whiteners_by_svd(X, floor):
    U, s, _ = np.linalg.svd(X / np.sqrt(X.shape[2]), full_matrices=False)
    return 1j * U.conj().swapaxes(1, 2) / np.maximum(s, floor**0.5 * s[:, :1])[:, :, None]


def one_floor_for_all(X, floor):
    lowest = floor * max(np.linalg.norm(x, 2) ** 2 for x in X) / X.shape[2]
    return each_bin(raised=lambda d, floor: np.maximum(d, lowest))(X, floor)


def whiteners_by_eig(largest):
    def whiteners(X, floor):
        d, E = np.linalg.eig(X @ X.conj().mT / X.shape[2])
        return E.conj().mT / np.sqrt(np.maximum(d.real, floor * largest(d.real)))[..., None]

    return whiteners


def columns(
    first=lambda z, y, g: (z * y.conj() * g).mean(1),
    slope=lambda u, g, dg: np.mean(g + u * dg),
    argument=lambda y: abs(y) ** 2,
    read=np.conj,
    output=lambda w, z: w.conj() @ z,
    write=np.conj,
    second=np.array,
):
    def one(w, z, derivatives):
        y = output(w, z)
        g, dg = derivatives(argument(y))
        return write(first(z, y, g) - slope(abs(y) ** 2, g, dg) * second(w))

    return lambda W, Z, derivatives: np.array(
        [[one(read(row), z, derivatives) for row in rows] for rows, z in zip(W, Z, strict=True)]
    )


def step_by_einsum(W, Z, derivatives):
    Y = np.einsum("fmn,fnt->fmt", W, Z)
    u = Y * Y.conj()
    g, dg = derivatives(u)
    return (
        np.einsum("fmt,fnt->fmn", g * Y, Z.conj()) / Z.shape[2]
        - W * (g + u * dg).mean(2)[..., None]
    )


def step_by_weighted_covariance(W, Z, derivatives):
    u = abs(W @ Z) ** 2
    g, dg = derivatives(u)
    U = (g[:, :, None] * Z[:, None]) @ Z[:, None].conj().mT / Z.shape[2]
    return (W[:, :, None] @ U)[:, :, 0] - np.mean(g + u * dg, -1)[..., None] * W


def step_with_plain_squares(W, Z, derivatives):
    Y = W @ Z
    g, dg = derivatives(Y * Y)
    return (g * Y) @ Z.conj().mT / Z.shape[2] - (g + Y * Y * dg).mean(2)[..., None] * W


def gram_schmidt(overlap=np.vdot, length=np.linalg.norm, latest=False, along=np.asarray):
    def one(v, rows):
        for row in rows[-1:] if latest else rows:
            v = v - overlap(row, v) * along(row)
        return [v / length(v)]

    return lambda w, found: np.array([one(v[0], rows) for v, rows in zip(w, found, strict=True)])


def all_at_once(overlap=np.vdot, length=np.linalg.norm, latest=False):
    def one(v, rows):
        rest = v - sum(overlap(row, v) * row for row in (rows[-1:] if latest else rows))
        return [rest / length(rest)]

    return lambda w, found: np.array([one(v[0], rows) for v, rows in zip(w, found, strict=True)])


def deflate_by_qr(w, found):
    return np.linalg.qr(np.concatenate([found, w], axis=1).mT).Q.mT[:, -1:]


def deflate_by_projector(w, found):
    rest = w @ (np.eye(w.shape[2]) - found.conj().mT @ found)
    return rest / np.sqrt(rest @ rest.conj().mT)


def plain_length(v):
    return np.sqrt(np.dot(v, v))


def unscaled(w, found):
    return all_at_once(length=lambda v: 1)(w, found)


def normalised(w, found):
    return w / np.sqrt(np.sum(abs(w) ** 2, axis=2))[..., None]


def search(start=deflate_by_qr, each=deflate_by_qr, end=lambda w, found: w, steps=range, old=False):
    def rows(Z, W, derivatives, n_iter):
        out = np.zeros_like(W)
        for k in range(W.shape[1]):
            found = W[:, :k] if old else out[:, :k]
            w = start(W[:, k, None], found)
            for _ in steps(n_iter):
                w = each(step_by_einsum(w, Z, derivatives), found)
            out[:, k] = end(w, found)[:, 0]
        return out

    return rows


def search_into_real_array(Z, W, derivatives, n_iter):
    rows = search(deflate_by_projector, deflate_by_projector, end=lambda w, found: w.real)
    return rows(Z, W, derivatives, n_iter).real


def search_that_restarts(Z, W, derivatives, n_iter):
    out = W.copy()
    for k in range(W.shape[1]):
        w = deflate_by_qr(W[:, [k]], out[:, :k])
        for _ in range(n_iter):
            w = deflate_by_qr(step_by_einsum(W[:, [k]], Z, derivatives), out[:, :k])
        out[:, [k]] = w
    return out


def search_bin_by_bin(Z, W, derivatives, n_iter):
    one = search(gram_schmidt(), gram_schmidt())
    return np.vstack(
        [one(z[None], w[None], derivatives, n_iter) for z, w in zip(Z, W, strict=True)]
    )


def last_row_for_free(Z, W, derivatives, n_iter):
    rows = search()(Z, W[:, :-1], derivatives, n_iter)
    return [np.vstack([found, scipy.linalg.null_space(found).conj().T]) for found in rows]


RIGHT = {
    "noncircularity": [
        from_the_ellipse,
        lambda Y: abs((Y * Y).mean(2)) / (power(Y) + 1e-10),
        lambda Y: abs(np.einsum("fct,fct->fc", Y, Y) / np.einsum("fct,fct->fc", Y, Y.conj())),
        lambda Y: [[abs(y @ y) / np.vdot(y, y) for y in rows] for rows in Y],
    ],
    "bin_whiteners": [
        each_bin(),
        each_bin(lambda d, E: np.linalg.inv(np.linalg.cholesky(E * d @ E.conj().T))),
        whiteners_by_svd,
        whiteners_by_eig(lambda d: d.max(1, keepdims=True)),
        lambda X, floor: each_bin()(X.astype(np.complex64), floor),
    ],
    "complex_step": [columns(), step_by_einsum, step_by_weighted_covariance],
    "complex_deflate": [gram_schmidt(), deflate_by_qr, deflate_by_projector],
    "rows_by_deflation": [search(), search_bin_by_bin, last_row_for_free],
}

WRONG = {
    "noncircularity": [
        (lambda Y: abs(Y**2).mean(2) / power(Y), "always get 1"),
        (lambda Y: abs((Y**2).mean(2) / (Y * Y).mean(2)), "always get 1"),
        (lambda Y: (Y * Y).mean(2) / power(Y), "only its size"),
        (lambda Y: abs((Y * Y).sum(2)) / (Y * Y).sum(2), "you averaged y²"),
        (lambda Y: abs(power(Y.real) - power(Y.imag)) / power(Y), "only the real part"),
        (lambda Y: abs((Y * Y).mean(2)), "divide by the power"),
        (lambda Y: abs(Y.mean(2) ** 2) / power(Y), "squared the average."),
        (lambda Y: abs((Y * Y).mean(2)) / abs(Y).mean(2) ** 2, "average magnitude"),
        (lambda Y: abs((Y * Y).mean(2)) / np.std(Y, 2) ** 2, "the variance"),
        (lambda Y: abs((Y * Y).sum(2)) / abs(Y).sum(2), "averaged the magnitudes"),
        (lambda Y: abs((Y * Y).mean(2)) / (power(Y) + 1e-9), "a quiet recording"),
        (lambda Y: abs((Y * Y).sum(1)) / (abs(Y) ** 2).sum(1), "over the channels"),
    ],
    "bin_whiteners": [
        (each_bin(lambda d, E: np.diag(d**-0.5) @ E.T), "conjugate of X"),
        (each_bin(covariance=lambda x: x.conj() @ x.T / len(x.T)), "conjugate of X"),
        (each_bin(covariance=lambda x: x @ x.T / len(x.T)), "has no conjugate"),
        (each_bin(covariance=lambda x: x @ x.conj().T), "did not average"),
        (each_bin(covariance=lambda x: x @ x.conj().T / len(x)), "number of microphones"),
        (each_bin(covariance=np.cov), "removed the mean"),
        (each_bin(raised=lambda d, floor: np.maximum(d, floor * d[0])), "never raised"),
        (each_bin(raised=lambda d, floor: d.clip(floor)), "itself as the limit"),
        (each_bin(raised=lambda d, floor: np.r_[max(d[0], floor * d[-1]), d[1:]]), "the smallest"),
        (whiteners_by_eig(lambda d: d[:, :1]), "does not whiten"),
        (one_floor_for_all, "all the bins together"),
        (each_bin(raised=lambda d, floor: d + floor * max(d)), "added the floor"),
        (each_bin(lambda d, E: np.diag(1 / d) @ E.conj().T), "not by its square root"),
        (each_bin(lambda d, E: np.diag(d**-0.5) @ E), "wrong directions"),
        (each_bin(lambda d, E: E.conj().T / np.sqrt(d)), "wrong directions"),
    ],
    "complex_step": [
        (columns(write=lambda w: w.conj() / np.linalg.norm(w)), "length 1"),
        (columns(write=np.array), "not conjugated"),
        (columns(read=np.array, write=np.array), "for w itself"),
        (columns(output=lambda w, z: w @ z), "conjugated W"),
        (columns(first=lambda z, y, g: (z * y * g).mean(1).conj()), "has no conjugate"),
        (columns(first=lambda z, y, g: (z.conj() * y * g).mean(1)), "formula for a column"),
        (columns(first=lambda z, y, g: (z * y * g).mean(1)), "both y and z"),
        (columns(first=lambda z, y, g: z @ (y.conj() * g)), "swamps"),
        (columns(first=lambda z, y, g: z @ (y.conj() * g) / len(z)), "number of channels"),
        (columns(slope=lambda u, g, dg: dg.mean()), "as real FastICA does"),
        (columns(second=np.conj), "W in the second term"),
        (columns(argument=abs), "the magnitude"),
        (step_with_plain_squares, "y² for the power"),
        (
            columns(
                argument=np.array,
                write=np.conj,
                slope=lambda u, g, dg: np.mean(g + u * dg).conj(),
                first=lambda z, y, g: (z * (y * g).conj()).mean(1),
            ),
            "complex outputs",
        ),
    ],
    "complex_deflate": [
        (all_at_once(np.dot, plain_length, latest=True), "like the draft"),
        (all_at_once(np.dot, plain_length), "is not 1. Your length"),
        (all_at_once(np.dot, latest=True), "is not 1. You remove"),
        (all_at_once(np.dot), "overlap has no conjugate"),
        (gram_schmidt(np.dot), "overlap has no conjugate"),
        (gram_schmidt(np.dot, plain_length), "is not 1. Your length"),
        (gram_schmidt(length=plain_length, latest=True), "magnitudes. You remove"),
        (gram_schmidt(length=plain_length), "squared magnitudes"),
        (gram_schmidt(latest=True), "only the latest"),
        (all_at_once(lambda row, v: np.vdot(v, row)), "is on w"),
        (gram_schmidt(np.dot, along=np.conj), "conjugates of the found rows"),
        (lambda w, f: unscaled(w, f) / np.sqrt(np.sum(abs(unscaled(w, f)) ** 2)), "all the bins"),
        (lambda w, f: unscaled(w, f) / np.linalg.norm(w, axis=2)[..., None], "had at first"),
        (unscaled, "did not scale"),
    ],
    "rows_by_deflation": [
        (search(start=lambda w, found: w), "as it came"),
        (search(start=normalised), "did not deflate it before"),
        (search(normalised, normalised), "Nothing keeps"),
        (search(deflate_by_projector, normalised), "only at the start"),
        (search(deflate_by_projector, lambda w, found: w), "only at the start"),
        (search_that_restarts, "starts again"),
        (search(each=lambda w, found: w, end=deflate_by_qr), "only after the last"),
        (search(deflate_by_projector, deflate_by_projector, old=True), "the starting rows"),
        (search(gram_schmidt(latest=True), gram_schmidt(latest=True)), "latest finished row"),
        (search_into_real_array, "imaginary parts"),
        (search(steps=lambda n: range(1, n)), "too few"),
        (search(steps=lambda n: range(n + 1)), "too many"),
        (search(steps=lambda n: range(n)[:1]), "no further than one"),
    ],
}
