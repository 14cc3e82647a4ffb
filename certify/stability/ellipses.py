"""The default images: random ellipses, and faint text as the small detail."""

import numpy as np

CONTRAST = 0.1
_TEXT = (
    ".##.###.###...###.###",
    "#...#...#......#...#.",
    ".#..##..##.....#...#.",
    "..#.#...#......#...#.",
    "##..###.###...###..#.",
)


def ellipses(shape: tuple[int, ...], rng: np.random.Generator, *, clearing: bool = False) -> np.ndarray:
    """An image in [0, 1] of 20 to 44 overlapping ellipses on black.

    A `clearing` leaves room for the text in the middle. At the border, where no training image has content, a
    network would lose it for that reason alone.
    """
    down, across = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij", sparse=True)
    reserved = (np.abs(down) < 0.14) & (np.abs(across) < 0.4) & clearing
    image, missing = np.zeros(shape), rng.integers(20, 45)
    while missing:
        x, y = down - rng.uniform(-0.75, 0.75), across - rng.uniform(-0.75, 0.75)
        (a, b), angle = rng.uniform(0.03, 0.2, 2), rng.uniform(0, np.pi)
        cos, sin = np.cos(angle), np.sin(angle)
        inside = ((x * cos + y * sin) / a) ** 2 + ((y * cos - x * sin) / b) ** 2 <= 1
        if not inside[reserved].any():
            image += rng.uniform(0.1, 0.6) * inside
            missing -= 1
    return np.minimum(image, 1)


def text_detail(image: np.ndarray) -> np.ndarray:
    """The words SEE IT at `CONTRAST` times the image's peak, where the image is flattest, and zero elsewhere."""
    stroke = max(min(image.shape) // 64, 1)
    letters = np.kron([[mark == "#" for mark in row] for row in _TEXT], np.ones((stroke, stroke)))
    window = np.minimum(np.add(letters.shape, 2 * stroke), image.shape)
    edges = np.abs(np.diff(image, axis=0, prepend=image[:1])) + np.abs(
        np.diff(image, axis=1, prepend=image[:, :1])
    )
    sums = np.pad(edges.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    h, w = window
    roughness = sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]
    flattest = np.argwhere(roughness <= roughness.min() + 1e-9 * sums.max())
    top, left = flattest[
        np.abs(2 * flattest + window - image.shape).sum(axis=1).argmin()
    ]  # nearest the middle
    detail = np.zeros(image.shape)
    detail[top : top + h, left : left + w] = np.pad(letters, stroke)[:h, :w]
    return CONTRAST * np.abs(image).max() * detail
