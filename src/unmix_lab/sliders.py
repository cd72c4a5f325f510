"""Sliders and animations from frames drawn in advance, so that they work with no Python behind."""

import io
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import matplotlib.pyplot as plt

from unmix_lab.players import Widget, data_uri

FRAME_MILLISECONDS = 700

# Inline handlers work in the book and in a notebook alike.
SHOW = """
const box = this.closest('.unmix-slider');
box.querySelectorAll('img').forEach((img, i) => {
  img.loading = 'eager';
  img.style.display = i == this.value ? 'block' : 'none';
  if (i == this.value) box.querySelector('output').value = this.ariaValueText = img.dataset.label;
});
"""
PLAY = f"""
const range = this.parentNode.querySelector('input');
const show = i => {{ range.value = i; range.dispatchEvent(new Event('input')); }};
const stop = () => {{ clearInterval(this.timer); this.timer = 0; this.textContent = 'Play'; }};
if (this.timer) return stop();
this.textContent = 'Pause';
show(range.value == range.max ? 0 : range.value);
this.timer = setInterval(() => {{
  show(+range.value + 1);
  if (range.value == range.max) stop();
}}, {FRAME_MILLISECONDS});
"""


def slider(
    draw: Callable[[Any], object],
    values: Iterable[Any],
    label: str,
    *,
    alt: str,
    start: int = 0,
    play: bool = False,
    photographs: bool = False,
) -> Widget:
    """A figure that the reader can scrub through.

    Parameters
    ----------
    draw
        Draws a new figure for one of the `values`. Keep the axis limits fixed.
    label
        A format for the value, such as "Angle: {:.0f}°".
    alt
        What the figure shows, for readers who cannot see it.
    start
        Which frame shows first.
    play
        Add a button that runs through the frames, as an animation.
    photographs
        Draw no background, and keep the dark theme from turning the frames into negatives.
    """
    images, labels, places = [], [], None
    for i, value in enumerate(values):
        draw(value)
        figure = plt.gcf()
        if places is None:  # lay out the first frame only, so that the axes never jump
            figure.draw_without_rendering()
            places = [ax.get_position(original=True) for ax in figure.axes]
        figure.set_layout_engine(None)
        for ax, place in zip(figure.axes, places, strict=True):
            ax.set_position(place)
        file = io.BytesIO()
        quality = {"quality": 85, "method": 2}
        figure.savefig(file, format="webp", transparent=photographs, pil_kwargs=quality)
        width, height = figure.canvas.get_width_height()
        plt.close(figure)
        labels.append(escape(label.format(value)))
        images.append(
            f'<img src="{data_uri("image/webp", file.getvalue())}" loading="lazy" '
            f'alt="{escape(alt)}" data-label="{labels[i]}" '
            f'width="{width}" height="{height}" '
            f'style="width:100%;height:auto;display:{"block" if i == start else "none"}">'
        )
    button = f'<button type="button" onclick="{escape(PLAY)}">Play</button>' if play else ""
    name = label.partition("{")[0].strip(": ") or "Frame"
    controls = (
        f'{button}<input type="range" min="0" max="{len(images) - 1}" value="{start}" '
        f'autocomplete="off" aria-label="{escape(name)}" '
        f'style="flex:1;min-width:6em" oninput="{escape(SHOW)}">'
        f'<output style="min-width:{max(map(len, labels))}ch">{labels[start]}</output>'
    )
    html = (
        f'<div class="unmix-slider{" unmix-photographs" * photographs}" style="max-width:50em">'
        f"{''.join(images)}"
        f'<div style="display:flex;align-items:center;gap:.8em">{controls}</div></div>'
    )
    return Widget(html, f"Slider: {alt}")
