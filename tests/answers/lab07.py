import itertools

import numpy as np
import scipy.signal


def shares_by_loop(X, A, Y, spread=np.var):
    return np.array(
        [[spread(A[i, j] * Y[j]) / spread(X[i]) for j in range(len(Y))] for i in range(len(X))]
    )


def powers(A, Y):
    return np.var(A[:, :, None] * Y, axis=2)


def variances(X):
    return np.diag(np.cov(X, bias=True))[:, None]


def remove_by_loop(X, A, Y, unwanted):
    for j in unwanted:
        X = X - np.outer(A[:, j], Y[j])
    return X


def zeroed(Y, unwanted):
    Y = Y.copy()
    Y[unwanted] = 0
    return Y


def remove_in_place(X, A, Y, unwanted):
    X -= A[:, unwanted] @ Y[unwanted]
    return X


def correlate(y):
    return np.correlate(y, y, "full")[len(y) - 1 :] / np.sum(y**2)


def by_fft(y, padding=2):
    r = np.fft.irfft(np.abs(np.fft.rfft(y, padding * len(y))) ** 2, padding * len(y))
    return r / r[0]


def timer(
    r=correlate, bpm=lambda lag, rate, first: 60 / (lag / rate), mean=np.mean, end=1, key=None
):
    def beat_rate(y, rate, shortest, longest):
        values = r(y - mean(y))
        window = values[shortest : longest + end]
        lag = shortest + np.argmax(key(window) if key else window)
        return [bpm(lag, rate, shortest), values[lag]]

    return beat_rate


def pearson(y):
    return np.array([1, *(np.corrcoef(y[:-k], y[k:])[1, 0] for k in range(1, len(y) - 9))])


def corners(shape, size, end=1, step=1):
    return list(itertools.product(*(range(0, n - size + end, step) for n in shape)))


def cut(image, size, order="C", key=None, **options):
    places = sorted(corners(image.shape, size, **options), key=key)
    rows = [image[i : i + size, j : j + size].ravel(order) for i, j in places]
    return np.reshape(rows, (-1, size**2)).T


def cut_by_shifts(image, size):
    h, w = np.array(image.shape) - size + 1
    return [image[i : i + h, j : j + w].flatten() for i in range(size) for j in range(size)]


def cut_by_index(image, size):
    numbers = np.arange(image.size).reshape(image.shape)
    starts = numbers[: 1 - size, : 1 - size].ravel()
    return image.astype(np.float32).ravel()[numbers[:size, :size].reshape(-1, 1) + starts]


def paste(combine=np.mean, order="C", key=None):
    def assemble(P, height, width):
        size = int(np.sqrt(P.shape[0]))
        votes = [[[] for _ in range(width)] for _ in range(height)]
        for (i, j), column in zip(
            sorted(corners((height, width), size), key=key), P.T, strict=True
        ):
            for (a, b), value in np.ndenumerate(column.reshape(size, size, order=order)):
                votes[i + a][j + b].append(value)
        return np.array([[combine(v) for v in row] for row in votes])

    return assemble


def paste_by_convolution(P, height, width):
    size = int(len(P) ** 0.5)
    total = np.zeros((height, width))
    for k, (i, j) in enumerate(corners((height, width), size)):
        total[i : i + size, j : j + size] += P[:, k].reshape(size, size)
    starts = np.ones((height - size + 1, width - size + 1))
    return total / scipy.signal.convolve2d(starts, np.ones((size, size)))


def paste_by_least_squares(P, height, width):
    pixels = cut(np.arange(height * width).reshape(height, width), int(len(P) ** 0.5))
    return np.linalg.lstsq(np.eye(height * width)[pixels.ravel()], P.ravel())[0].reshape(height, -1)


def cleaner(rule=lambda c, t: c * (c**2 >= t**2), axis=0, take=1, give=1, back=np.transpose):
    def denoise(image, basis, threshold):
        P = cut(image, int(np.sqrt(len(basis[0]))))
        mean = take * np.mean(P, axis, keepdims=True)
        return paste()(
            back(basis) @ rule(basis @ (P - mean), threshold) + give * mean, *image.shape
        )

    return denoise


def denoise_patch_by_patch(image, basis, threshold):
    columns = []
    for p in cut(image, int(basis.shape[1] ** 0.5)).T.astype(np.float32):
        parts = [c * w for w in basis if abs(c := w @ (p - p.mean())) > threshold]
        columns.append(sum(parts, np.full(len(p), p.mean())))
    return paste_by_convolution(np.transpose(columns), *image.shape)


def downwards(corner):
    return corner[::-1]


def remove_from_a_copy(X, mixing, sources, unwanted):
    clean = np.array(X, dtype=float)
    for j in unwanted:
        clean -= np.outer(mixing[:, j], sources[j])
    return clean


def time_by_dictionary(y, rate, shortest, longest):
    c = y - y.mean()
    r = {lag: c[:-lag] @ c[lag:] / (c @ c) for lag in range(shortest, longest + 1)}
    best = max(r, key=r.get)
    return 60 * rate / best, r[best]


def time_from_a_best_of_zero(y, rate, shortest, longest):
    best, highest = shortest, 0
    for lag, r in enumerate(correlate(y - y.mean())[shortest : longest + 1], shortest):
        if r > highest:
            best, highest = lag, r
    return 60 * rate / best, highest


def time_and_clip(*args):
    bpm, r = timer()(*args)
    return bpm, max(0, r)


def guarded(epsilon):
    return timer(lambda y: np.correlate(y, y, "full")[len(y) - 1 :] / (y @ y + epsilon))


def listed(image, size, end=1):
    return [image[i : i + size, j : j + size].ravel() for i, j in corners(image.shape, size, end)]


def paste_by_counting(patches, height, width):
    numbers = np.arange(height * width).reshape(height, width)
    where = np.ravel(cut_by_shifts(numbers, round(len(patches) ** 0.5)))
    return (np.bincount(where, patches.ravel()) / np.bincount(where)).reshape(height, width)


def paste_by_loop(end=1, step=1, start=0, tally=lambda count: count + 1):
    def assemble(P, height, width):
        size = int(np.sqrt(len(P)))
        total, count = np.zeros((height, width)), np.full((height, width), start)
        for k, (i, j) in enumerate(corners((height, width), size, end)):
            place = np.s_[i : i + size, j : j + size]
            total[place] += P[:, k * step].reshape(size, size)
            count[place] = tally(count[place])
        return total / count

    return assemble


def denoise_by_mask(image, basis, threshold, take=1):
    P = np.array(cut_by_shifts(image, round(basis.shape[1] ** 0.5)))
    m = P.mean(axis=0)
    C = basis @ (P - take * m)
    return paste_by_counting(m + basis.T @ (C * (abs(C) > threshold)), *image.shape)


RIGHT = {
    "variance_explained": [
        shares_by_loop,
        lambda X, A, Y: np.outer(1 / X.var(axis=1), Y.var(axis=1)) * A**2,
        lambda X, A, Y: shares_by_loop(X, A, Y, lambda x: np.var(x, ddof=1)),
        lambda X, A, Y: (np.diag(1 / X.std(1)) @ A @ np.diag(np.sqrt(np.mean(Y**2, 1)))) ** 2,
    ],
    "remove_components": [
        remove_by_loop,
        remove_from_a_copy,
        lambda X, A, Y, u: A @ zeroed(Y, u) + (X - A @ Y),
        lambda X, A, Y, u: X - A * [j in u for j in range(len(Y))] @ Y,
    ],
    "beat_rate": [
        timer(),
        time_by_dictionary,
        timer(by_fft),
        timer(lambda y: scipy.signal.correlate(y, y)[len(y) - 1 :] / (len(y) * y.var())),
    ],
    "extract_patches": [cut, cut_by_shifts, cut_by_index, lambda *args: np.array(listed(*args)).T],
    "assemble_patches": [
        paste(),
        paste_by_convolution,
        paste_by_least_squares,
        paste_by_counting,
        paste_by_loop(),
    ],
    "denoise_image": [
        cleaner(),
        cleaner(back=np.linalg.pinv),
        denoise_patch_by_patch,
        denoise_by_mask,
    ],
}

WRONG = {
    "variance_explained": [
        (lambda X, A, Y: A * A / variances(X), "variance 1"),
        (lambda X, A, Y: A * np.var(Y, 1) / variances(X), "did not square"),
        (lambda X, A, Y: powers(A, Y) / (A**2 @ Y.var(1))[:, None], "add up to 1"),
        (lambda X, A, Y: shares_by_loop(X, A, Y, lambda x: x @ x), "mean square"),
        (lambda X, A, Y: powers(A, Y) / np.var(X), "one variance"),
        (lambda X, A, Y: powers(A, Y) / np.var(X, 1), "flat array"),
        (lambda X, A, Y: shares_by_loop(X, A, Y, np.std), "standard deviations"),
        (lambda X, A, Y: powers(A, Y), "images' variances"),
        (lambda X, A, Y: powers(A, Y) / np.diag(np.cov(X))[:, None], "T - 1"),
        (lambda X, A, Y: A**2 * Y.var(1, ddof=1) / variances(X), "T - 1"),
        (lambda X, A, Y: A**2 * np.var(Y) / variances(X), "all the sources together"),
        (lambda X, A, Y: powers(A, Y) / variances(A @ Y), "sources rebuild"),
        (lambda X, A, Y: powers(A, Y) / (variances(X) + 1e-12), "small number"),
        (lambda X, A, Y: powers(A, Y) / (variances(X) + 1e-8), "small number"),
    ],
    "remove_components": [
        (lambda X, A, Y, u: A @ zeroed(Y, u), "like the draft"),
        (lambda X, A, Y, u: A @ zeroed(Y, u) + X.mean(1)[:, None], "offsets are back"),
        (lambda X, A, Y, u: A @ (Y - zeroed(Y, u)), "unwanted part"),
        (lambda X, A, Y, u: X - A @ zeroed(Y, u), "should stay"),
        (lambda X, A, Y, u: X - sum(Y[j] for j in u), "equally"),
        (lambda X, A, Y, u: X - np.outer(A[:, u[-1]], Y[u[-1]]), "Only the last"),
        (lambda X, A, Y, u: X - np.outer(A[:, u[0]], Y[u[0]]), "Only the first"),
        (lambda X, A, Y, u: remove_by_loop((X.T - X.mean(1)).T, A, Y, u), "centred"),
        (lambda X, A, Y, u: remove_by_loop(X, A, np.linalg.lstsq(A, X)[0], u), "again"),
        (lambda X, A, Y, u: remove_by_loop(X, A, Y, u) + X.mean(1)[:, None], "offset twice"),
        (remove_in_place, "changed its input"),
    ],
    "beat_rate": [
        (timer(mean=lambda y: 0), "did not centre"),
        (timer(end=0), "longest lag"),
        (timer(bpm=lambda lag, rate, first: rate * 60 / (lag - first)), "position"),
        (timer(bpm=lambda lag, rate, first: 1 / (lag / rate)), "per second"),
        (timer(bpm=lambda lag, rate, first: lag / rate * 60), "upside down"),
        (timer(lambda y: by_fft(y, 1)), "wraps round"),
        (timer(lambda y: correlate(y) / np.linspace(1, 0, len(y), endpoint=False)), "overlap"),
        (timer(pearson), "afresh"),
        (timer(lambda y: correlate(y) * np.sum(y**2)), "bare sum"),
        (timer(key=np.square), "whatever its sign"),
        (timer(lambda y: abs(correlate(y))), "whatever its sign"),
        (guarded(1e-12), "small number"),
        (guarded(1e-8), "small number"),
        (time_from_a_best_of_zero, "every r is negative"),
        (time_and_clip, "every r is negative"),
        (timer(lambda y: correlate(y) * (y @ y) / y.var()), "but r is not"),
        (timer(lambda y: correlate(y) * (y @ y) / np.sum((y + 2) ** 2)), "but r is not"),
        (timer(bpm=lambda lag, rate, first: 60 * rate / (lag - 1)), "but your bpm is not"),
        (timer(bpm=lambda lag, rate, first: lag), "but your bpm is not"),
    ],
    "extract_patches": [
        (lambda image, size: cut(image, size).T, "are rows"),
        (lambda image, size: cut(image, size).ravel("F").reshape(size**2, -1), "straight"),
        (lambda image, size: cut(image, size, end=0), "last row"),
        (lambda image, size: np.array(listed(image, size, 0)).T, "last row"),
        (lambda image, size: np.column_stack(listed(image, size, 0)), "last row"),
        (lambda image, size: np.stack(listed(image, size, 0)).T, "last row"),
        (lambda image, size: cut(image, size, step=size), "do not overlap"),
        (lambda image, size: cut(image, size, key=downwards), "down the image"),
        (lambda image, size: cut(image, size, order="F"), "Inside each patch"),
    ],
    "assemble_patches": [
        (paste(sum), "into a mean"),
        (lambda P, h, w: paste(sum)(P / P.shape[0], h, w), "same number"),
        (paste(lambda v: v[-1]), "only its last"),
        (paste(lambda v: v[-1] / len(v)), "instead of adding"),
        (paste_by_loop(tally=np.ones_like), "count that goes up"),
        (paste_by_loop(end=0), "one short"),
        (paste_by_loop(step=0), "first patch"),
        (paste_by_loop(start=1), "one too high"),
        (paste(order="F"), "transposed"),
        (paste(key=downwards), "down the image"),
    ],
    "denoise_image": [
        (cleaner(lambda c, t: c * (c >= t)), "negative"),
        (cleaner(lambda c, t: c - np.clip(c, -t, t)), "soft thresholding"),
        (cleaner(lambda c, t: c * (abs(c) < t)), "kept the small"),
        (cleaner(give=0), "brightness"),
        (cleaner(axis=1), "each row"),
        (cleaner(take=0), "did not take"),
        (cleaner(lambda c, t: c), "no effect"),
        (lambda *args: denoise_by_mask(*args, take=0), "mean still in"),
        (cleaner(axis=None), "all the patches together"),
        (cleaner(lambda c, t: abs(c) * (abs(c) > t)), "lost their signs"),
    ],
}
