import numpy as np
import scipy.linalg


def unit(W):
    return (W.T / np.sqrt((W**2).sum(axis=-1))).T


def sech_squared(u):
    return 1 / np.cosh(u) ** 2


def step_by_rows(W, Z):
    return [(Z * np.tanh(w @ Z)).mean(axis=1) - sech_squared(w @ Z).mean() * w for w in W]


def step(W, Z, slope=sech_squared):
    Y = np.dot(W, Z)
    return np.einsum("it,jt->ij", np.tanh(Y), Z) / len(Z.T) - np.diag(slope(Y).mean(1)) @ W


def step_by_samples(W, Z):
    return np.mean([np.outer(np.tanh(W @ z), z) - (sech_squared(W @ z) * W.T).T for z in Z.T], 0)


def gradient(W, Z):
    return (Z @ np.tanh(Z.T @ W.T)).T / Z.shape[1]


def by_eigh(W, eps=0.0):
    d, E = np.linalg.eigh(W @ W.T)
    return E @ np.diag(1 / np.sqrt(d + eps)) @ E.T @ W


def from_eigenpairs(combine, solver=np.linalg.eigh):
    return lambda W: combine(*solver(W @ W.T), W)


def largest_first(C):
    d, E = np.linalg.eigh(C)
    return d[::-1], E[:, ::-1]


by_eig = from_eigenpairs(lambda d, E, W: E @ np.diag(d**-0.5) @ E.T @ W, np.linalg.eig)


def transposed_on_the_left(d, E, W):
    return E.T @ np.diag(1 / np.sqrt(d)) @ E @ W


def svd_transposed_again(W, svd=np.linalg.svd):
    u, _, v = svd(W)
    return u @ v.T


def by_sqrtm(W):
    return np.linalg.solve(scipy.linalg.sqrtm(W @ W.T), W)


def by_iteration(W, tol=1e-6):
    W = W / np.sqrt(np.linalg.norm(W @ W.T, 1))
    while np.abs(W @ W.T - np.eye(len(W))).max() > tol:
        W = 1.5 * W - 0.5 * W @ W.T @ W
    return W


def never_turned_back(W):
    d, E = np.linalg.eigh(W @ W.T)
    return np.diag(d**-0.5) @ E.T @ W


def remainder(w, found):
    for row in found:
        w = w - np.dot(w, row) * row
    return w


def gram_schmidt(W):
    rows = []
    for w in W:
        rows.append(unit(remainder(w, rows)))
    return rows


def deflate_from_the_original(w, found):
    left = w
    for row in found:
        left = w - (w @ row) * row
    return unit(left)


def deflate_scaling_in_the_loop(w, found):
    for row in found:
        w = unit(w - (w @ row) * row)
    return w


def deflate_entry_by_entry(w, found):
    for row in found:
        w = w - (w * row) * row
    return unit(w)


def deflate_in_place(w, found):
    w -= found.T @ found @ w
    return unit(w)


def cosines(W_new, W_old):
    return np.diag(W_new @ W_old.T)


def turn(W_new, W_old):
    return max(abs(abs(cosines(W_new, W_old)) - 1))


def turn_by_distance(W_new, W_old):
    pairs = zip(W_new, W_old, strict=True)
    return max(min(sum((a - b) ** 2), sum((a + b) ** 2)) / 2 for a, b in pairs)


def with_gains(gains):
    return lambda Y, B, microphone: np.diag(gains(B, microphone)) @ Y


def scale_by_muting(Y, B, microphone):
    return [np.linalg.solve(B, np.diag(alone) @ Y)[microphone] for alone in np.eye(len(Y))]


def search(tidy=by_eigh, measure=turn, extra=0):
    def find_rotation(Z, W, tol, max_iter):
        count, converged = 0, False
        while count < max_iter + extra and not converged:
            W_new = tidy(step(W, Z))
            converged = measure(W_new, W) <= tol
            W, count = W_new, count + 1
        return W, converged

    return find_rotation


def search_returning_the_previous(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_new = by_sqrtm(step(W, Z))
        if turn(W_new, W) < tol:
            return [W, 1]
        W = W_new
    return [W, 0]


def search_stopping_late(Z, W, tol, max_iter):
    turns = [np.inf, np.inf]
    while len(turns) - 2 < max_iter and turns[-2] >= tol:
        W_old, W = W, by_eigh(step(W, Z))
        turns.append(turn(W, W_old))
    return W, min(turns) < tol


def search_testing_late(Z, W, tol, max_iter):
    last_turn = np.inf
    for _ in range(max_iter):
        W_old, W = W, by_eigh(step(W, Z))
        if last_turn < tol:
            return W, True
        last_turn = turn(W, W_old)
    return W, False


def search_undoing_flips(Z, W, tol, max_iter):
    W = by_eigh(W)
    count = 0
    while (count := count + 1) <= max_iter:
        W_old, W = W, by_eigh(step(W, Z))
        W *= np.sign(cosines(W, W_old))[:, None]
        if 1 - cosines(W, W_old).min() < tol:
            break
    return W, count <= max_iter


def search_judged_by_the_count(converged, keep_previous=False):
    def find_rotation(Z, W, tol, max_iter):
        for k in range(max_iter):
            W_old, W = W, by_eigh(step(W, Z))
            if turn(W, W_old) < tol:
                return W_old if keep_previous else W, converged(k, max_iter)
        return W, converged(max_iter - 1, max_iter)

    return find_rotation


def search_counting_from_one(Z, W, tol, max_iter):
    k = 0
    while k < max_iter:
        k += 1
        W_old, W = W, by_eigh(step(W, Z))
        if turn(W, W_old) < tol:
            break
    return W, k < max_iter


def search_never_stopping(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_old, W = W, by_eigh(step(W, Z))
    return W, turn(W_old, W) < tol


def search_with_the_test_reversed(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_old, W = W, by_eigh(step(W, Z))
        if turn(W_old, W) > tol:
            return W, True
    return W, False


def search_giving_up_at_once(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_old, W = W, by_eigh(step(W, Z))
        return W, turn(W_old, W) < tol


def search_measuring_from_the_start(Z, W, tol, max_iter):
    W_old = W
    for _ in range(max_iter):
        W = by_eigh(step(W, Z))
        if turn(W_old, W) < tol:
            return W, True
    return W, False


def search_decorrelating_first(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_old, W = W, step(by_eigh(W), Z)
        if turn(W_old, W) < tol:
            return W, True
    return W, False


def search_always_returning_the_previous(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_old, W = W, by_eigh(step(W, Z))
        if turn(W_old, W) < tol:
            break
    return W_old, turn(W_old, W) < tol


def search_with_tolerance(fixed):
    return lambda Z, W, tol, max_iter: search()(Z, W, fixed, max_iter)


def search_from_the_start(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_new = by_eigh(step(W, Z))
        if turn(W_new, W) < tol:
            return W_new, True
    return W_new, False


def search_measuring_too_soon(Z, W, tol, max_iter):
    for _ in range(max_iter):
        W_new = step(W, Z)
        if turn(W_new, W) < tol:
            return by_eigh(W_new), True
        W = by_eigh(W_new)
    return W, False


RIGHT = {
    "fixed_point_step": [
        step_by_rows,
        step,
        step_by_samples,
        lambda W, Z: step(W.astype(np.float32), Z.astype(np.float32)),
    ],
    "symmetric_decorrelation": [
        by_eigh,
        lambda W: by_eigh(W, eps=1e-10),
        lambda W: by_eigh(W, eps=1e-8),
        by_eig,
        by_sqrtm,
        by_iteration,
        lambda W: by_iteration(W, tol=1e-5),
        lambda W: by_iteration(W, tol=1e-4),
        lambda W: scipy.linalg.fractional_matrix_power(W @ W.T, -0.5) @ W + 0j,
        lambda W: np.dot(*scipy.linalg.svd(W)[::2]),
        lambda W: W @ np.linalg.inv(scipy.linalg.sqrtm(W.T @ W)),
    ],
    "deflate": [
        lambda w, found: unit(remainder(w, found)),
        lambda w, found: unit((np.eye(len(w)) - found.T @ found) @ w)[:, None],
        lambda w, found: np.linalg.qr(np.vstack([found, w]).T)[0][:, -1],
        lambda w, found: unit(w - found.T @ np.linalg.lstsq(found.T, w)[0]),
    ],
    "largest_turn": [
        turn,
        turn_by_distance,
        lambda W_new, W_old: 1 - np.abs(np.einsum("ij,ij->i", W_new, W_old)).min(),
        lambda W_new, W_old: turn(W_new.astype(np.float32), W_old.astype(np.float32)),
    ],
    "restore_scale": [
        with_gains(lambda B, microphone: np.linalg.inv(B)[microphone]),
        scale_by_muting,
        lambda Y, B, microphone: (Y.T * np.linalg.solve(B.T, np.eye(len(B))[microphone])).T,
    ],
    "find_rotation": [
        search(),
        search(tidy=lambda W: by_iteration(W, tol=1e-5), measure=turn_by_distance),
        search(tidy=lambda W: by_eigh(W, eps=1e-10)),
        search(tidy=lambda W: by_eigh(W, eps=1e-8)),
        search(tidy=lambda W: by_iteration(W, tol=1e-4)),
        search(tidy=by_eig),
        search_returning_the_previous,
        search_stopping_late,
        search_undoing_flips,
    ],
}

WRONG = {
    "fixed_point_step": [
        (lambda W, Z: unit(step(W, Z)), "scaled the new rows"),
        (lambda W, Z: by_eigh(step(W, Z)), "decorrelated the new rows"),
        (lambda W, Z: step(-W, Z), "terms are swapped"),
        (lambda W, Z: step(W, Z) + (len(Z.T) - 1) * gradient(W, Z), "summed over time"),
        (lambda W, Z: len(Z.T) * step(W, Z), "summed over time"),
        (
            lambda W, Z: Z @ np.tanh(W @ Z).T / len(Z.T) - np.diag(sech_squared(W @ Z).mean(1)) @ W,
            "first term is transposed",
        ),
        (lambda W, Z: step(W, Z) + (len(Z.T) / len(Z) - 1) * gradient(W, Z), "number of channels"),
        (lambda W, Z: len(Z.T) * step(W, Z) / Z.shape[0], "number of channels"),
        (lambda W, Z: step(W, Z, lambda u: 1 - np.tanh(u)), "lost a square"),
        (lambda W, Z: step(W, Z, lambda u: (1 - np.tanh(u)) ** 2), "the whole difference"),
        (gradient, "only the first term"),
        (lambda W, Z: step(W, Z, lambda u: -sech_squared(u)), "wrong sign"),
        (lambda W, Z: step(W, Z, lambda u: 1 - u * u), "squares w.z itself"),
        (lambda W, Z: gradient(W, Z) - sech_squared(W @ Z).mean() * W, "all the rows together"),
        (lambda W, Z: gradient(W, Z) - (1 - np.tanh(W @ Z) ** 2).mean(-1) * W, "flat array"),
        (lambda W, Z: gradient(W, Z) - W * sech_squared(W @ Z).mean(-1), "flat array"),
        (lambda W, Z: step(unit(W), Z), "wrong value"),
    ],
    "symmetric_decorrelation": [
        (unit, "angles between them"),
        (lambda W: np.dot(1 / np.sqrt(np.dot(W, W.T)), W), "root of each entry"),
        (lambda W: np.linalg.inv((W @ W.T) ** 0.5) @ W, "root of each entry"),
        (lambda W: np.linalg.inv(W @ W.T) ** 0.5 @ W, "root of each entry"),
        (lambda W: np.linalg.solve(W @ W.T, W), "without the square root"),
        (lambda W: scipy.linalg.sqrtm(W @ W.T) @ W, "without the inverse"),
        (lambda W: np.linalg.inv(scipy.linalg.sqrtm(W @ W.T)), "still to be applied"),
        (lambda W: np.linalg.solve(scipy.linalg.sqrtm(W.T @ W), W), "wrong factor"),
        (from_eigenpairs(lambda d, E, W: E @ np.diag(d) ** -0.5 @ E.T @ W), "zeros infinite"),
        (
            from_eigenpairs(lambda d, E, W: E @ (1 / np.sqrt(np.diag(d))) @ E.T @ W),
            "zeros infinite",
        ),
        (lambda W: np.linalg.inv(scipy.linalg.sqrtm(W @ W.T)) * W, "used `*`"),
        (from_eigenpairs(lambda d, E, W: E * np.diag(1 / np.sqrt(d)) * E.T @ W), "used `*`"),
        (from_eigenpairs(lambda d, E, W: E * np.diag(1 / np.sqrt(d)) * E.T * W), "used `*`"),
        (from_eigenpairs(transposed_on_the_left), "transpose is on the wrong side"),
        (from_eigenpairs(transposed_on_the_left, np.linalg.eig), "transpose is on the wrong side"),
        (from_eigenpairs(transposed_on_the_left, largest_first), "transpose is on the wrong side"),
        (
            from_eigenpairs(lambda d, E, W: E * d[::-1] ** -0.5 @ E.T @ W),
            "reordered the eigenvalues",
        ),
        (svd_transposed_again, "already transposed"),
        (lambda W: svd_transposed_again(W, scipy.linalg.svd), "already transposed"),
        (gram_schmidt, "Gram-Schmidt"),
        (lambda W: np.linalg.solve(np.linalg.cholesky(W @ W.T), W), "Gram-Schmidt"),
        (never_turned_back, "never turned back"),
        (lambda W: by_eigh(W).T, "not the right ones"),
        (lambda W: by_eigh(W, eps=1e-5), "not orthonormal"),
        (lambda W: by_eigh(W, eps=1e-6), "not orthonormal"),
        (lambda W: scipy.linalg.polar(W)[0], "scipy.linalg.polar"),
    ],
    "deflate": [
        (remainder, "did not scale"),
        (lambda w, found: remainder(w, found) / np.linalg.norm(w), "scale last"),
        (deflate_scaling_in_the_loop, "is empty"),
        (lambda w, found: unit(remainder(w, found)) if found.size else w.copy(), "is empty"),
        (deflate_from_the_original, "the last row"),
        (lambda w, found: unit(w - sum(found)), "rows themselves"),
        (deflate_entry_by_entry, "entry by entry"),
        (lambda w, found: remainder(w, found) / sum(remainder(w, found) ** 2), "square of the"),
        (deflate_in_place, "changed its input w"),
    ],
    "largest_turn": [
        (lambda W_new, W_old: np.max(np.abs(W_old - W_new)), "like the draft"),
        (lambda W_new, W_old: np.max(abs(abs(W_new) - abs(W_old))), "sign of every entry"),
        (lambda W_new, W_old: max(1 - abs(W_new * W_old).sum(1)), "sign of every entry"),
        (lambda W_new, W_old: max(1 - abs(np.cos(cosines(W_new, W_old)))), "already the cosine"),
        (lambda W_new, W_old: max(np.arccos(abs(cosines(W_new, W_old)))), "the angle itself"),
        (lambda W_new, W_old: max(abs(1 - cosines(W_new, W_old))), "cosine of -1"),
        (lambda W_new, W_old: 1 - max(abs(cosines(W_new, W_old))), "turned least"),
        (lambda W_new, W_old: 1 - abs(cosines(W_new, W_old)).mean(), "averaged the turns"),
        (lambda W_new, W_old: 1 - abs(W_old @ W_new.T).min(), "every old row"),
        (lambda W_new, W_old: np.max(1 - np.abs(W_new @ W_old.T).max(1)), "whichever is nearest"),
        (lambda W_new, W_old: 1 - np.abs(W_new @ W_old.T).max(0).min(), "whichever is nearest"),
        (lambda W_new, W_old: max(1 - abs(cosines(W_new.T, W_old.T))), "the columns"),
        (lambda W_new, W_old: 1 - abs(cosines(W_new, W_old)), "wrong shape"),
    ],
    "restore_scale": [
        (lambda Y, B, microphone: np.linalg.pinv(B) @ Y, "mixes the sources again"),
        (with_gains(lambda B, microphone: B[microphone]), "which unmixes"),
        (with_gains(lambda B, microphone: B.T[microphone]), "column of B"),
        (with_gains(lambda B, microphone: (B**-1)[microphone]), "1 over each entry"),
        (with_gains(lambda B, microphone: np.linalg.inv(B)[:, microphone]), "every microphone"),
        (with_gains(lambda B, microphone: np.linalg.inv(B)[0]), "always used microphone 0"),
        (with_gains(lambda B, microphone: abs(np.linalg.inv(B)[microphone])), "dropped the signs"),
        (lambda Y, B, microphone: np.linalg.pinv(B)[microphone, :] * Y, "flat array"),
        (lambda Y, B, microphone: Y * np.linalg.pinv(B)[microphone, :], "flat array"),
        (lambda Y, B, microphone: np.linalg.inv(B)[microphone] @ Y, "added the rows up"),
        (with_gains(lambda B, microphone: np.linalg.inv(B)[microphone - 1]), "counts from 0"),
        (with_gains(lambda B, microphone: np.diag(np.linalg.inv(B))), "the diagonal"),
    ],
    "find_rotation": [
        (search(tidy=np.array), "never decorrelate"),
        (search(tidy=unit), "only scale the rows"),
        (search(measure=lambda W_new, W_old: turn(W_new, W_new)), "compared with itself"),
        (search_with_the_test_reversed, "wrong way round"),
        (search_from_the_start, "starts from the original W"),
        (search_giving_up_at_once, "return False from inside the loop"),
        (search_measuring_too_soon, "before the decorrelation"),
        (search_measuring_from_the_start, "not renewed"),
        (search_decorrelating_first, "Decorrelate after the step"),
        (search_never_stopping, "carry on updating"),
        (search_counting_from_one, "count of updates"),
        (search_judged_by_the_count(lambda k, limit: k < limit - 1), "count of updates"),
        (search_judged_by_the_count(lambda k, limit: k < limit - 1, True), "count of updates"),
        (search_judged_by_the_count(lambda k, limit: k < limit), "ran out first"),
        (search_testing_late, "an update late"),
        (search(measure=lambda W_new, W_old: np.linalg.norm(W_new - W_old)), "row that flips"),
        (lambda *args: (search()(*args)[0], True), "ran out first"),
        (search(measure=lambda *pair: 1 - abs(cosines(*pair)).mean()), "still turning"),
        (search(measure=lambda *pair: 1 - abs(cosines(*pair)).max()), "still turning"),
        (search(measure=lambda *pair: 1 - abs(cosines(*pair)[0])), "find_rotation passes"),
        (search(extra=-1), "once too few"),
        (search_always_returning_the_previous, "from before the last update"),
        (search(extra=1), "one more than"),
        *((search_with_tolerance(tol), "number of your own") for tol in (1e-3, 1e-4, 1e-6, 1e-10)),
        (search_with_tolerance(0.01), "wrong value"),
        (lambda *args: search()(*args)[::-1], "wrong order"),
        (lambda *args: search()(*args)[0], "must return W and the converged flag"),
    ],
}
