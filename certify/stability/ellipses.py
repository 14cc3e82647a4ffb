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


def ellipses(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """An image in [0, 1] of 20 to 44 overlapping ellipses on black."""
    count = int(rng.integers(20, 45))
    centres, axes = rng.uniform(-0.75, 0.75, (2, count)), rng.uniform(0.03, 0.2, (2, count))
    angles, values = rng.uniform(0, np.pi, count), rng.uniform(0.1, 0.6, count)
    down, across = (np.linspace(-1, 1, side) for side in shape)
    x, y = down[:, None, None] - centres[0], across[None, :, None] - centres[1]
    cos, sin = np.cos(angles), np.sin(angles)
    inside = ((x * cos + y * sin) / axes[0]) ** 2 + ((y * cos - x * sin) / axes[1]) ** 2 <= 1
    return np.clip(inside @ values, 0, 1)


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
    top, left = np.unravel_index(roughness.argmin(), roughness.shape)
    detail = np.zeros(image.shape)
    detail[top : top + h, left : left + w] = np.pad(letters, stroke)[:h, :w]
    return CONTRAST * np.abs(image).max() * detail
