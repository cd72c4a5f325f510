"""Views at a chosen blur. A blurred signal can be aligned from further away, and more cheaply."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from unmix.instantaneous.whitening import center, covariance, principal_axes
from unmix.multiview.clocks import align, average, correlation_where, others
from unmix.multiview.unknowns import ROW
from unmix.validation import Array

STRIDES = (32, 16, 8, 4, 2, 1)
MIN_BLUR = 1.2  # samples. Interpolating sharper noise would reward delays of half a sample
EXACT = 0.05  # a σ far below this is no better a fit: it measures only the interpolation
MIN_EPOCH, MIN_SAMPLES = 40, 300  # what a coarse level must keep


@dataclass(frozen=True)
class Level:
    """Blurred views, whitened again, to be compared at every `stride`-th sample.

    Attributes
    ----------
    Z : (components, views, epochs, length)
    whitening : (views, components, components)
        Takes the blurred views to Z.
    kept
        The least share of its variance that any direction kept through the blur.
    """

    Z: Array
    whitening: Array
    stride: int
    kept: float

    @classmethod
    def of(cls, views: Array, stride: int) -> "Level":
        """`views` is white, (views, components, epochs, length)."""
        width = max(0.75 * stride, MIN_BLUR)
        return cls._whitened(scipy.ndimage.gaussian_filter1d(views, width, truncate=3), stride)

    @classmethod
    def _whitened(cls, views: Array, stride: int) -> "Level":
        flat = center(views.reshape(*views.shape[:2], -1))
        d, E = principal_axes(covariance(flat))
        V = (E / np.sqrt(np.maximum(d, 1e-12))[:, None]) @ E.mT
        Z = (V @ flat).reshape(views.shape).transpose(1, 0, 2, 3)
        return cls(np.ascontiguousarray(Z), V, stride, float(np.median(d[:, -1])))

    @classmethod
    def coarsest(cls, views: Array) -> "Level":
        """The widest blur that leaves enough samples, and wipes out no source.

        Noise may fade. A direction that fades much faster than white noise does is a fast rhythm.
        """
        n_epochs, length = views.shape[-2:]
        for stride in STRIDES[:-1]:
            if length >= MIN_EPOCH * stride and n_epochs * length >= MIN_SAMPLES * stride:
                level = cls.of(views, stride)
                if level.kept > 0.1 / stride:
                    return level
        return cls.of(views, 1)

    def opening(self, n_epochs: int, length: int) -> "Level":
        """The same level for the first samples of the first epochs."""
        if n_epochs >= self.Z.shape[2] and length >= self.Z.shape[3]:
            return self
        return self._derived(self.Z[:, :, :n_epochs, :length])

    def slopes(self, blur: float) -> "Level":
        """The slopes of this level, after `blur` strides more of blur. They have its mixing."""
        return self._derived(scipy.ndimage.gaussian_filter1d(self.Z, blur * self.stride, order=1))

    def _derived(self, Z: Array) -> "Level":
        again = self._whitened(Z.transpose(1, 0, 2, 3), self.stride)
        return replace(again, whitening=again.whitening @ self.whitening)

    @property
    def times(self) -> Array:
        return np.arange(0, self.Z.shape[-1], self.stride)

    @property
    def rows(self) -> Array:
        """(views, components, samples), at `times`."""
        return self.Z[..., :: self.stride].reshape(*self.Z.shape[:2], -1).transpose(1, 0, 2)

    @property
    def n_cycles(self) -> int:
        """How many cycles the record holds at its median frequency."""
        power = np.abs(scipy.fft.rfft(self.Z[..., :: self.stride])) ** 2
        so_far = np.cumsum(power.sum(axis=(0, 1, 2)))
        return self.Z.shape[2] * int(np.searchsorted(so_far, so_far[-1] / 2))

    def aligned(self, unknowns: Array) -> tuple[Array, Array]:
        """Each view's sources at `times` on the common clock, and which samples it saw."""
        return align(self.Z.transpose(1, 0, 2, 3), unknowns, self.stride)

    def sharpness(self, unknowns: Array) -> float:
        """How well the views agree on the slope of the clearest source, as a correlation."""
        Y, seen = self.aligned(unknowns)
        both = seen & (seen.sum(axis=0) > 1)
        r = correlation_where(np.diff(Y), np.diff(others(Y, seen)), both[..., 1:] & both[..., :-1])
        return float(r.mean(axis=0).max())

    def misfit(self, unknowns: Array) -> float:
        """Minus the log-likelihood for each view, with Gaussian sources and the best σ.

        Unlike the loss, whose σ and G each descent chooses afresh, it can compare two descents.
        """
        Y, seen = self.aligned(unknowns)
        shared, W = average(Y, seen), unknowns[ROW]
        n_free = np.maximum(seen.sum(axis=0) - 1, 0).sum(axis=-1) + 1
        noise = np.sum(((Y - shared) * seen) ** 2, axis=(0, 2)) / n_free
        signal = shared.var(axis=-1)
        spread = np.log(signal) + (len(Y) - 1) * np.log(noise + EXACT**2 * signal)
        return float(spread.sum() - np.linalg.slogdet(W @ W.mT)[1].sum()) / (2 * len(Y))

    def adopt(self, unknowns: Array, old: "Level") -> Array:
        """The same unmixing, written for this level's whitening."""
        unknowns = unknowns.copy()
        unknowns[ROW] = unknowns[ROW] @ old.whitening @ np.linalg.inv(self.whitening)
        return unknowns
