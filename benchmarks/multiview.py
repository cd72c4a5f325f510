"""Score and time the multi-view methods, and print Markdown tables. Times are CPU seconds."""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import multiviewica
import numpy as np
from scipy.signal import sawtooth
from threadpoolctl import threadpool_limits

import unmix
from unmix import EvokedViews
from unmix.multiview.warps import relative_warps
from unmix_lab import load


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return function(), time.process_time() - start


def from_file(path: Path) -> EvokedViews:
    case = np.load(path)
    fields = (case[key] for key in ("X", "mixing", "sources", "delays", "dilations"))
    return EvokedViews(*fields, int(case["epoch_length"]))  # type: ignore[call-arg]


def periodic(seed: int) -> EvokedViews:
    """Two views of a noisy sine, a sawtooth and random signs, with one warp a view."""
    rng, t = np.random.default_rng(seed), np.arange(2000) / 100
    sine = np.sin(2 * np.pi * 5 * t) + 0.2 * rng.normal(size=2000)
    S = np.array([sine, sawtooth(2 * np.pi * 2 * t), np.sign(rng.normal(size=2000))])
    delays, dilations = np.outer([5, -3], np.ones(3)), np.outer([1, 1 / 0.95], np.ones(3))
    A = rng.normal(size=(2, 3, 3))
    Z = [unmix.warp_epochs(S, *pair) for pair in zip(delays, dilations, strict=True)]
    return EvokedViews(A @ Z, A, S, delays, dilations, 2000)


def case_sets(outside: Path | None, seed: int) -> Iterator[tuple[str, list[EvokedViews]]]:
    def drawn(count: int, *sizes: int, **options: Any) -> list[EvokedViews]:
        return [unmix.evoked_views(*sizes, **options, rng=seed + i) for i in range(count)]

    for name in ("default", "noisy", "big") if outside else ():
        assert outside
        yield f"authors' generator: {name}", list(map(from_file, sorted(outside.glob(f"{name}*"))))
    yield "5 views, 3 sources", drawn(30)
    yield "noise 0.046", drawn(30, noise=0.046)
    yield "noise 0.1", drawn(10, noise=0.1)
    yield "one epoch", drawn(30, n_epochs=1)
    yield "one epoch, 2 views", drawn(30, 2, n_epochs=1)
    yield "10 views, 8 sources", drawn(10, 10, 8)
    yield "50 views, 3 sources", drawn(3, 50)
    yield "50 views, 8 sources", drawn(1, 50, 8)
    yield "sine, sawtooth and signs", [periodic(seed + i) for i in range(30)]


def warped_table(outside: Path | None, seed: int) -> None:
    print("| cases | n | Amari | worst | delay error | dilation error | CPU s | peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, cases in case_sets(outside, seed):
        rows = []
        for case in cases:
            bounds = {"max_delay": 30, "max_dilation": 1.15, "epoch_length": case.epoch_length}
            result, seconds = timed(fit := partial(unmix.mvicad2, case.X, **bounds))  # type: ignore[arg-type]
            scores = unmix.score_views(result, case)
            rows.append([scores.amari, scores.delay_error, scores.dilation_error, seconds])
        tracemalloc.start()
        fit()
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        amari, delay, dilation, seconds = np.median(rows, axis=0)
        print(
            f"| {name} | {len(cases)} | {amari:.1e} | {max(rows)[0]:.1e} | {delay:.2g} "
            f"| {dilation:.1e} | {seconds:.2g} | {megabytes:.0f} |",
            flush=True,
        )


def synchronous_table(seed: int) -> None:
    print("\n| method | Amari index: ours | multiviewica | CPU ms | times faster |")
    print("|---|--:|--:|--:|--:|")
    pairs = {
        "GroupICA": (unmix.group_ica, multiviewica.groupica),
        "PermICA": (unmix.perm_ica, multiviewica.permica),
        "MultiView ICA": (unmix.multiview_ica, multiviewica.multiviewica),
    }
    for name, (ours, theirs) in pairs.items():
        rows: list[Any] = []
        for rng in np.random.default_rng(seed).spawn(10):
            A = rng.normal(size=(8, 6, 6))
            X = A @ (rng.laplace(size=(6, 5000)) + rng.normal(size=(8, 6, 5000)))
            mine, my_time = timed(partial(ours, X))
            peer, peer_time = timed(partial(theirs, X, random_state=0))
            errors = [np.mean([*map(unmix.amari_index, W, A)]) for W in (mine.unmixing, peer[1])]
            rows.append([*errors, 1000 * my_time, peer_time / my_time])
        print("| {} | {:.3f} | {:.3f} | {:.0f} | {:.1f} |".format(name, *np.median(rows, axis=0)))


def eeg_table(seed: int) -> None:
    """Errors are the worst over the people, for the sources that are marked as shared."""
    print("\n| first person | shared | error against the injected | and against the people's own |")
    print("|--:|--:|--:|--:|")
    rng = np.random.default_rng(seed)
    fit = partial(unmix.mvicad2, max_delay=12, max_dilation=1.05, epoch_length=504, n_components=4)
    for first in range(5):
        X = np.roll(load("evoked")["microvolts"], -first, axis=0)
        delays, dilations = rng.uniform(-10, 10, 5), 1.04 ** rng.uniform(-1, 1, 5)
        own = fit(X)
        result = fit(
            [unmix.warp_epochs(*each, 504) for each in zip(X, delays, dilations, strict=True)]
        )
        injected = relative_warps(delays, dilations, 0)[0][:, None]
        both = relative_warps(delays + own.delays[:, 0] / dilations, dilations, 0)[0][:, None]
        errors = [
            np.abs(result.delays - truth)[:, result.shared].max(initial=0)
            for truth in (injected, both)
        ]
        print(f"| {first + 1} | {result.shared.sum()} | {errors[0]:.1f} | {errors[1]:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outside", type=Path, help="a folder of cases from another generator")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    warped_table(options.outside, options.seed)
    synchronous_table(options.seed)
    eeg_table(options.seed)


if __name__ == "__main__":
    main()
