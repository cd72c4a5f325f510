import math

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.signal


def each_pair(convolve):
    return lambda H, S: np.array([[convolve(h, s) for h, s in zip(r, S, strict=True)] for r in H])


def cut(h, s):
    return np.convolve(h, s)[: len(s)]


def images_by_taps(H, S):
    out = np.zeros((len(H), *S.shape))
    for tap in range(H.shape[2]):
        out[..., tap:] += H[..., tap, None] * S[:, : S.shape[1] - tap]
    return out


def to_come(energies):
    return np.array([energies[t:].sum() for t in range(len(energies))])


def decibels(energies):
    return 10 * np.log10(energies / energies.max())


def stft(count=math.ceil, front=None, transform=scipy.fft.rfft):
    def analyze(x, window, hop):
        N = len(window)
        padded = np.r_[np.zeros(front(N) if front else N - hop), x, np.zeros(3 * N)]
        starts = hop * np.arange(count((len(x) + N - hop) / hop))
        return np.column_stack([transform(window * padded[t : t + N]) for t in starts])

    return analyze


def analyze_by_matrix(x, window, hop):
    N = len(window)
    t = np.arange(N)[:, None] + np.arange(hop - N, len(x), hop)
    frames = np.where((t >= 0) & (t < len(x)), x.take(t, mode="clip"), 0)
    return scipy.linalg.dft(N)[: N // 2 + 1] * window @ frames


def analyze_by_views(x, window, hop):
    N = len(window)
    views = np.lib.stride_tricks.sliding_window_view(np.pad(x, (N - hop, N - 1)), N)
    return np.fft.rfft(views[::hop] * window).T


def analyze_unpadded(x, window, hop):
    n_frames = 1 + (len(x) - len(window)) // hop
    return np.transpose(
        [np.fft.rfft(window * x[m * hop :][: len(window)]) for m in range(n_frames)]
    )


def add(frames, hop, spare=0, keep=1):
    out = np.zeros((len(frames) - 1 + spare) * hop + len(frames[0]))
    for m, frame in enumerate(frames):
        place = slice(m * hop, m * hop + len(frame))
        out[place] = keep * out[place] + frame
    return out


def add_by_counting(frames, hop):
    m, n = np.indices(frames.shape)
    return np.bincount((m * hop + n).ravel(), frames.ravel())


def add_by_padding(frames, hop):
    return sum(np.pad(f, (m * hop, (len(frames) - 1 - m) * hop)) for m, f in enumerate(frames))


def istft(again=True, divisor=lambda w, M, hop: add([w * w] * M, hop), front=None, sized=True):
    def synthesize(X, window, hop, length):
        N = len(window)
        frames = [np.fft.irfft(c, N if sized else None) * (window if again else 1) for c in X.T]
        start = front(N) if front else N - hop
        return (add(frames, hop) / divisor(window, len(frames), hop))[start : start + length]

    return synthesize


def summed(window, n_frames, hop):
    return add([window] * n_frames, hop)


def synthesize_by_least_squares(X, window, hop, length):
    N = len(window)
    t = np.arange(hop - N, length, hop)[:, None] + np.arange(N)
    framing = (t[..., None] == np.arange(length)) * window[:, None]
    return np.linalg.lstsq(framing.reshape(-1, length), np.fft.irfft(X.T, N).ravel())[0]


def synthesize_unsized(X, window, hop, length):
    frames = window * np.fft.irfft(X, axis=0).T
    return (add(frames, hop) / summed(window**2, len(frames), hop))[len(window) - hop :][:length]


def synthesize_until(stop):
    def synthesize(X, window, hop, length):
        lead = len(window) - hop
        frames = window * np.fft.irfft(X.T, len(window))
        return (add(frames, hop) / summed(window**2, len(frames), hop))[lead : stop(lead, length)]

    return synthesize


def images_by_microphone(H, S):
    return [[cut(H[i, j], S[i]) for j in range(len(S))] for i in range(len(H))]


def by_negative_index(h, s):
    return [sum(h[k] * s[t - k] for k in range(len(h))) for t in range(len(s))]


def by_unsized_dft(h, s):
    size = len(h) + len(s) - 1
    return np.fft.irfft(np.fft.rfft(h, size) * np.fft.rfft(s, size))[: len(s)]


def analyze_padded_evenly(x, window, hop):
    N = len(window)
    padded = np.pad(x, N - hop)
    starts = range(0, len(x) + N - hop, hop)
    return np.column_stack([np.fft.rfft(window * padded[t : t + N]) for t in starts])


def add_by_indices(frames, hop):
    m, n = np.indices(frames.shape)
    out = np.zeros((m * hop + n).max() + 1)
    out[m * hop + n] += frames
    return out


def analyze_in_place(x, window, hop):
    N = len(window)
    padded, columns = np.r_[np.zeros(N - hop), x, np.zeros(N)], []
    for start in range(0, len(x) + N - hop, hop):
        frame = padded[start : start + N]
        frame *= window
        columns.append(np.fft.rfft(frame))
    return np.column_stack(columns)


def add_into(out, frames, hop):
    for m in range(len(frames)):
        out[m * hop : m * hop + frames.shape[1]] += frames[m]
    return out


RIGHT = {
    "source_images": [
        each_pair(cut),
        each_pair(lambda h, s: scipy.signal.lfilter(h, 1, s)),
        lambda H, S: scipy.signal.fftconvolve(H, S[None], axes=-1)[..., : S.shape[1]],
        images_by_taps,
    ],
    "energy_decay": [
        lambda h: decibels(to_come(h * h)),
        lambda h: 10 * np.log10(1 - (np.cumsum(h**2) - h**2) / np.sum(h**2)),
        lambda h: [20 * np.log10(np.linalg.norm(h[t:]) / np.linalg.norm(h)) for t in range(len(h))],
        lambda h: 10 * np.log10(to_come(h * h) / (h @ h) + 1e-12),
        lambda h: decibels(to_come(h * h) + 1e-10),
    ],
    "periodic_hann": [
        lambda size: np.hanning(size + 1)[:-1],
        lambda size: np.sin(np.linspace(0, np.pi, size, endpoint=False)) ** 2,
        lambda size: [0.5 - 0.5 * math.cos(2 * math.pi * n / size) for n in range(size)],
    ],
    "analyze": [stft(), analyze_by_matrix, analyze_by_views],
    "overlap_add": [add, add_by_counting, add_by_padding],
    "synthesize": [
        istft(),
        istft(divisor=lambda w, M, hop: summed(w**2, M, hop) + 1e-10),
        synthesize_by_least_squares,
    ],
}

WRONG = {
    "source_images": [
        (each_pair(np.convolve), "ring on"),
        (each_pair(lambda h, s: np.convolve(s, h, "same")), "the middle"),
        (each_pair(lambda h, s: np.convolve(s, h)[-len(s) :]), "kept the end"),
        (each_pair(lambda h, s: sum(a * np.roll(s, t) for t, a in enumerate(h))), "wrapped"),
        (each_pair(lambda h, s: np.fft.ifft(np.fft.fft(h, len(s)) * np.fft.fft(s))), "wrapped"),
        (each_pair(lambda h, s: np.correlate(s, h, "full")[: len(s)]), "backwards"),
        (lambda H, S: np.sum(images_by_taps(H, S), 1), "added up the sources"),
        (lambda H, S: [[cut(h, s) for h in H[:, j]] for j, s in enumerate(S)], "swapped"),
        (each_pair(lambda h, s: np.convolve(h, s)[: -len(h) + 1]), "single tap"),
        (each_pair(lambda h, s: np.convolve(h, s, "valid")), "lack their start"),
        (each_pair(lambda h, s: np.convolve(h, s)[: len(h)]), "length of the response"),
        (images_by_microphone, "microphone's index"),
        (each_pair(by_negative_index), "negative index"),
        (each_pair(by_unsized_dft), "length is even"),
    ],
    "energy_decay": [
        (lambda h: 20 * np.log10(to_come(h * h) / (h @ h)), "twice too large"),
        (lambda h: decibels(np.cumsum(h * h)), "so far"),
        (lambda h: decibels(np.cumsum(np.flip(h) ** 2)), "back to front"),
        (lambda h: 10 * np.log10(to_come(h * h)), "start at 0 dB"),
        (lambda h: decibels(to_come(abs(h))), "their squares"),
        (lambda h: 10 * np.log(to_come(h * h) / (h @ h)), "natural"),
        (lambda h: 10 * np.log10((to_come(h * h) - h * h) / (h @ h)), "one tap early"),
        (lambda h: 10 * np.log10(1 - np.cumsum(h**2) / np.sum(h**2)), "one tap early"),
        (lambda h: decibels(np.sum(h**2) - np.cumsum(h**2)), "one tap early"),
        (lambda h: 10 * np.log10(np.cumsum(h[::-1] ** 2) / h[-1] ** 2), "rises"),
        (lambda h: decibels(np.cumsum(h * h)[::-1]), "first taps"),
        (lambda h: 10 * np.log10(h * h / np.sum(h * h)), "each tap alone"),
        (lambda h: to_come(h * h) / (h @ h), "in decibels"),
    ],
    "periodic_hann": [
        (lambda size: np.sin(np.linspace(0, np.pi, size)) ** 2, "symmetric window"),
        (lambda size: np.sin(np.pi * np.arange(size) / size), "its square"),
        (lambda size: np.hanning(size + 1)[1:], "ends on its zero"),
        (lambda size: np.hanning(size)[:-1], "one too short"),
        (lambda size: np.sin(2 * np.pi * np.arange(size) / size) ** 2, "two humps"),
        (lambda size: np.hanning(size + 2)[1:-1], "too long"),
        (lambda size: np.sin(np.linspace(0, np.pi, size + 1)) ** 2, "one sample too many"),
        (lambda size: np.sin(np.pi * np.arange(size) / (size + 1)) ** 2, "should reach"),
        (lambda size: np.cos(np.pi * np.arange(size) / size) ** 2, "upside down"),
        (lambda size: (1 - np.cos(np.arange(0, 2 * np.pi, 2 * np.pi / size))) / 2, "fractional"),
        (lambda size: np.sin(np.pi * np.arange(0, 1, 1 / size)) ** 2, "fractional"),
        (lambda size: scipy.signal.get_window("hann", size), "get_window"),
        (lambda size: scipy.signal.windows.hann(size, sym=False), "windows.hann"),
    ],
    "analyze": [
        (lambda *args: analyze_by_matrix(*args).T, "frames are rows"),
        (lambda x, w, hop: stft()(x, w**0, hop), "did not multiply"),
        (lambda x, w, hop: stft()(x, np.hanning(len(w) + 1)[:-1], hop), "of your own"),
        (stft(count=int), "Round up"),
        (stft(count=lambda ratio: int(ratio) + 1), "one frame too many"),
        (analyze_padded_evenly, "runs off the end"),
        (analyze_unpadded, "did not pad"),
        (stft(front=lambda N: 0), "come after x"),
        (stft(front=lambda N: N // 2), "half a window"),
        (stft(transform=np.fft.fft), "all N bins"),
        (stft(transform=lambda frame: np.fft.rfft(frame).astype(float)), "imaginary parts"),
        (stft(transform=lambda frame: abs(np.fft.rfft(frame))), "magnitudes"),
        (analyze_in_place, "is a view"),
        (lambda x, w, hop: scipy.signal.stft(x, 1, w, len(w), len(w) - hop)[2], "signal.stft"),
    ],
    "overlap_add": [
        (lambda frames, hop: add(frames, hop, keep=0), "overwrites"),
        (lambda frames, hop: add(frames, hop, spare=1), "one hop too long"),
        (lambda frames, hop: add(frames, hop) / add(frames**0, hop), "averaged"),
        (lambda frames, hop: add(frames.T, hop), "columns"),
        (lambda frames, hop: add(frames, hop)[: hop - frames.shape[1]], "cut off the tail"),
        (lambda frames, hop: add_into(np.zeros(len(frames) * hop), frames, hop), "do not fit"),
        (lambda frames, hop: add_into(np.zeros(frames.size), frames, hop), "end to end"),
        (add_by_indices, "array of indices"),
        (lambda f, hop: np.trim_zeros(add_into(np.zeros(f.size), f, hop), "b"), "silence"),
    ],
    "synthesize": [
        (istft(again=False, divisor=summed), "left out the second window"),
        (istft(again=False), "did not multiply"),
        (istft(divisor=summed), "windowed twice"),
        (istft(divisor=lambda w, M, hop: 1), "never divided"),
        (istft(divisor=lambda w, M, hop: np.sum(w**2) / hop), "one number"),
        (istft(divisor=lambda w, M, hop: np.sum(w**2)), "one number"),
        (istft(divisor=lambda w, M, hop: 3 / 2), "one number"),
        (synthesize_until(lambda lead, length: None), "still behind"),
        (synthesize_until(lambda lead, length: -lead), "off the end as well"),
        (synthesize_until(lambda lead, length: length), "too soon"),
        (istft(front=lambda N: N // 2), "half a window"),
        (istft(front=lambda N: 0), "starts late"),
        (istft(front=lambda N: 0, divisor=lambda w, *a: summed(w**2, *a) + 1e-12), "starts late"),
        (istft(sized=False), "odd window"),
        (synthesize_unsized, "odd window"),
    ],
}
