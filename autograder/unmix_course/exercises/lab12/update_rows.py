"""The exercise `update_rows`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.auxiliary import update_rows
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab12.common import matrices
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, n_bins, n, scale in (
        ("five bins of two sources", 5, 2, 1),
        ("four bins of three sources", 4, 3, 1),
        ("as many bins as sources", 3, 3, 1),
        ("quiet covariances of four sources", 2, 4, 0.01),
    ):
        roots = matrices(rng, n_bins, n, n)
        yield label, matrices(rng, n_bins, n), scale * roots @ roots.conj().mT


def _power(w: Array, U: Array) -> Array:
    return np.vecdot(w, (U @ w[..., None])[..., 0]).real


def _rows_slip(
    product: Callable[[Array, Array], Array] = np.matmul,
    size: Callable[[Array, Array], Array] = lambda w, U: np.sqrt(_power(w, U)),
    store: Callable[[Array], Array] = np.conj,
    in_turn: bool = True,
) -> Callable[[Array, Array], Array]:
    def slip(W: Array, U: Array) -> Array:
        new = W.copy()
        for n in range(W.shape[1]):
            w = np.linalg.inv(product(new if in_turn else W, U[:, n]))[:, :, n]
            new[:, n] = store(w / size(w, U[:, n])[:, None])
        return new

    return slip


def _into_columns(W: Array, U: Array) -> Array:
    W = W.copy()
    for n in range(W.shape[1]):
        # Bring row n to the top, where it is updated first.
        W[:, :, n] = update_rows(np.roll(W, -n, axis=1), np.roll(U, -n, axis=1))[:, 0]
    return W


EXERCISE = Exercise(
    reference=update_rows,
    contract="""Update every row of W once, in the order 0, 1, ..., in every bin.

    W: (bins, sources, sources), complex. Row n of W[f] is w^H. Leave it unchanged.
    U: (bins, sources, sources, sources). U[f, n] is source n's weighted covariance.
    Returns the new W. For row n, solve W[f] U[f, n] w = e_n, where e_n is column n of the identity
    and W[f] already holds the new rows before n. Then divide w by the positive number that makes
    w^H U[f, n] w = 1. Add no small constant to U or to that number.
    """,
    results=("W",),
    points=3,
    cases=cases,
    section="The row update",
    hints=(
        "Work on a copy of W, and loop over the sources. Each turn solves a linear system, scales "
        "the solution, and writes it into the copy before the next turn.",
        "Multiplying a matrix by e_n picks out its column n, and `np.linalg.inv` inverts a whole "
        "stack of bins at once. `np.linalg.solve` takes a stack too, but reads a 2-D right side as "
        "one matrix, not as a vector for each bin.",
        "Multiplying w by c multiplies w^H U w by c². And what you have found is w, while a row of "
        "W is w^H.",
    ),
    slips=(
        Slip(
            _rows_slip(store=np.asarray),
            "You stored w itself. A row of W is w^H, so it needs a conjugate.",
        ),
        Slip(
            _rows_slip(in_turn=False),
            "Row 0 is right, but the later rows were found from the old W. Each row must see the "
            "new rows before it, or the cost can rise.",
        ),
        Slip(
            _rows_slip(size=lambda w, U: np.ones(len(w))),
            "The rows have the right directions, but you have not scaled them.",
        ),
        Slip(
            _rows_slip(size=_power),
            "You divided by w^H U w. That is a power, which grows with the square of w.",
        ),
        Slip(
            _rows_slip(size=lambda w, U: np.linalg.norm(w, axis=1)),
            "You scaled each row to length 1. It is the weighted power, w^H U w, that must be 1.",
        ),
        Slip(
            _rows_slip(size=lambda w, U: np.sqrt(np.einsum("fi,fij,fj->f", w, U, w))),
            "Your scale has no conjugate, so it is complex. In w^H U w the first w is conjugated: "
            "`np.vdot` does that, and `np.dot` and `@` do not.",
        ),
        Slip(
            _rows_slip(product=lambda W, U: U @ W),
            "You inverted U W. The order of the factors matters, and W comes first.",
        ),
        Slip(
            _rows_slip(product=lambda W, U: (W @ U).mT),
            "You took row n of the inverse, or transposed the system. Multiplying by e_n picks "
            "out a column.",
        ),
        Slip(
            _rows_slip(size=lambda w, U: np.sqrt(_power(w.conj(), U))),
            "In your scale, the conjugate is on the second w. In w^H U w it is on the first.",
        ),
        Slip(
            _rows_slip(size=lambda w, U: np.sqrt(np.einsum("fi,fij,fj->f", w, U, w).real)),
            "Your scale has no conjugate, so even its real part is not a power, and can be "
            "negative. In w^H U w the first w is conjugated.",
        ),
        Slip(
            _rows_slip(product=np.multiply),
            "You multiplied W and U entry by entry. `*` does that, and `@` is the matrix product.",
        ),
        Slip(_into_columns, "You wrote w^H into column n of W. It belongs in row n."),
        Slip(
            lambda W, U: np.concatenate([update_rows(W, U)[:, :1], W[:, 1:]], axis=1),
            "Row 0 is right, but the other rows have not changed. Is `return` inside the loop?",
        ),
    ),
)
