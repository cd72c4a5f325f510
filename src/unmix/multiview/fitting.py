"""The order of work in MVICAD2: from a blurred opening of the record to all of it, sharp."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from unmix.instantaneous.contrasts import densities_for
from unmix.multiview.clocks import Limits, average
from unmix.multiview.descent import Descent, Freedom
from unmix.multiview.levels import Level
from unmix.multiview.loss import Loss
from unmix.multiview.rivals import Rivals, find_rivals
from unmix.multiview.scan import Grid, affordable
from unmix.multiview.starts import first_guess, second_guess, slope_guesses
from unmix.multiview.unknowns import DELAY, DILATION, ROW, pack
from unmix.multiview.warps import relative_warps
from unmix.validation import Array

MAX_SCANS = 6
MIN_CYCLES = 10  # a record with fewer has false valleys that one guess often falls into
N_FINDS, SAME_MISFIT = 3, 0.03  # there, this many attempts must end this close to the best
ROUGH_TOL, ROUGH_STEPS = 1e-2, 8
MIN_SHARPNESS = 0.2  # below this, less blur would show only noise
MIN_NOISE = 0.01
DENSITY_WEIGHTS = 0.1, 0.8


@dataclass(frozen=True)
class Attempt:
    """A guess, and where the rough descents from it ended."""

    guess: Array
    unknowns: Array
    clock: int
    history: list[float]
    misfit: float


@dataclass
class Fit:
    """One fit's settings and its state. `views` is white, (views, components, epochs, length)."""

    views: Array
    limits: Limits
    tied: bool
    penalties: tuple[float, float]
    optimizer: Callable[[Loss, Array, Freedom, float, int], Descent]
    on_stage: Callable[[str], object]
    level: Level = field(init=False)
    unknowns: Array = field(init=False)
    clock: int = field(init=False)  # the view that has no warp
    history: list[float] = field(default_factory=list)

    def start(self, n_sources: int, rng: np.random.Generator) -> bool:
        """Find every source in every view, roughly. Returns whether the search was conclusive."""
        whole = Level.coarsest(self.views)
        n_epochs, length = affordable(whole, self.limits)
        self.level = whole.opening(n_epochs, length)
        best, conclusive = self.search(n_sources, rng)
        self.unknowns, self.clock, self.history = best.guess, best.clock, []
        self.on_stage("scan")
        self.unknowns, self.history = best.unknowns, best.history
        while self.level is not whole:  # an error in a dilation grows with time, so lengthen slowly
            length *= 3
            self.move_to(whole.opening(self.views.shape[2], length))
            self.descend(ROUGH_TOL, ROUGH_STEPS)
        self.on_stage("coarse")
        return conclusive

    def search(self, n_sources: int, rng: np.random.Generator) -> tuple[Attempt, bool]:
        """The best attempt, and whether to believe it. In a short record, others must match it."""
        grid = Grid.of(self.level, self.limits, self.tied)
        if self.level.n_cycles >= MIN_CYCLES:
            return self.attempt(grid, *first_guess(self.level, grid, n_sources, rng)), True
        attempts = []
        for guess in slope_guesses(self.level, self.limits, self.tied, n_sources, rng):
            attempts.append(self.attempt(grid, *guess))
            best = min(attempts, key=lambda each: each.misfit)
            if sum(each.misfit < best.misfit + SAME_MISFIT for each in attempts) >= N_FINDS:
                return best, True
        return best, False

    def attempt(self, grid: Grid, guess: Array, clock: int) -> Attempt:
        """Descend from a guess, then from each further scan. These can cycle, so keep the best."""
        self.unknowns, self.clock, self.history = guess.copy(), clock, []
        tries: list[Attempt] = []
        for _ in range(MAX_SCANS):
            self.descend(ROUGH_TOL, ROUGH_STEPS)
            misfit = self.level.misfit(self.on_clock(0))
            tries.append(Attempt(guess, self.unknowns, clock, self.history.copy(), misfit))
            if (better := second_guess(self.level, grid, self.unknowns)) is None:
                break
            self.unknowns = better
            self.set_clock(clock)
        return min(tries, key=lambda each: each.misfit)

    def finish(self, tol: float, max_iter: int) -> tuple[bool, Rivals]:
        """Descend to the bottom on sharp views. Returns whether that settled, and the rivals."""
        self.sharpen()
        self.set_clock(0)
        settled = self.descend(tol, max_iter)
        rivals, moved = self.jump_to_rivals()
        if moved:
            settled = self.descend(tol, max_iter)
        self.on_stage("fine")
        return settled, rivals

    def sharpen(self) -> None:
        """Halve the blur for as long as the views agree on what that reveals."""
        while self.level.stride > 1:
            finer = Level.of(self.views, self.level.stride // 2)
            if finer.sharpness(finer.adopt(self.unknowns, self.level)) < MIN_SHARPNESS:
                break
            self.move_to(finer)
            if finer.stride > 1:
                self.descend(ROUGH_TOL, ROUGH_STEPS)

    def jump_to_rivals(self) -> tuple[Rivals, bool]:
        """Take any rival delay that fits better. Returns those left, and whether any was taken."""
        rivals, moved = find_rivals(self.level, self.unknowns, self.limits, self.tied), False
        for _ in self.views:  # one view at a time, or two could swap places
            jump = (rivals.gains > 1e-4) & (rivals.gains == rivals.gains.max(axis=0))
            jump &= jump.cumsum(axis=0) == 1
            if not jump.any():
                break
            self.unknowns[DELAY][jump] = rivals.delays[jump]
            self.unknowns[ROW][jump] *= rivals.signs[jump][:, None]
            self.set_clock(0)
            rivals, moved = find_rivals(self.level, self.unknowns, self.limits, self.tied), True
        return rivals, moved

    @property
    def freedom(self) -> Freedom:
        return Freedom.of(self.unknowns.shape, self.limits, self.clock, self.tied)

    @property
    def solution(self) -> Array:
        """The unknowns for the sharp views, on view 0's clock."""
        unknowns = self.on_clock(0)
        unknowns[ROW] = unknowns[ROW] @ self.level.whitening
        return unknowns

    def on_clock(self, view: int) -> Array:
        warps = relative_warps(self.unknowns[DELAY], self.unknowns[DILATION], view)
        return pack(self.unknowns[ROW], *warps)

    def set_clock(self, view: int) -> None:
        self.clock = view
        self.unknowns = self.freedom.clip(self.on_clock(view))

    def move_to(self, level: Level) -> None:
        self.unknowns, self.level = level.adopt(self.unknowns, self.level), level

    def descend(self, tol: float, max_iter: int) -> bool:
        """Give the shared sources unit variance, choose σ and G for each, and descend."""
        Y, seen = self.level.aligned(self.unknowns)
        shared = average(Y, seen)
        scale = shared.std(axis=-1)
        self.unknowns[ROW] /= scale[:, None]
        variance = np.sum(((Y - shared) * seen) ** 2, axis=0).mean(axis=-1) / (len(Y) - 1)
        noise = np.maximum(np.sqrt(variance) / scale, MIN_NOISE)
        # Real sources are not quite independent, so clear ones are best told apart by their warps.
        # Among faint ones, only more weight keeps a strong source from being found twice.
        weight = np.clip(noise.max() ** 4, *DENSITY_WEIGHTS)
        Z, times = self.level.Z, self.level.times
        loss = Loss(Z, times, seen, noise, densities_for(shared), weight, self.penalties)
        descent = self.optimizer(loss, self.unknowns, self.freedom, tol, max_iter)
        self.unknowns = descent.unknowns
        self.history += descent.losses
        return descent.settled
