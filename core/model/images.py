"""Describes images by their edges, which tell shapes apart far better than pixels do."""

import math

import torch
from torch import Tensor
from torch.nn.functional import conv2d, normalize, pad

_CELLS = 6
_DIRECTIONS = 12
_LONGEST_SIDE = 32
_SOBEL = ((-1.0, 0.0, 1.0), (-2.0, 0.0, 2.0), (-1.0, 0.0, 1.0))


def edges_and_colours(images: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell of a coarse grid, the strength of its edges by direction, and its colour.

    `images` is `(rows, height, width, channels)`. The edges are a histogram of oriented gradients.
    """
    images = images.permute(0, 3, 1, 2)
    if max(images.shape[2:]) > _LONGEST_SIDE:
        images = _pool(images, _LONGEST_SIDE)
    sobel = images.new_tensor(_SOBEL)
    grey = pad(images.mean(1, keepdim=True), (1, 1, 1, 1), mode="replicate")
    across, down = conv2d(grey, torch.stack([sobel, sobel.T])[:, None]).chunk(2, dim=1)
    step = 2 * math.pi / _DIRECTIONS
    angles = step * torch.arange(_DIRECTIONS, device=images.device)[:, None, None]
    # An edge counts for the two directions next to its own.
    along = across * angles.cos() + down * angles.sin()
    strength = (along - math.cos(step) * across.hypot(down)).relu()
    edges = normalize(_pool(strength, _CELLS).flatten(1).sqrt())
    return edges, _pool(images, _CELLS).flatten(1)


def _pool(images: Tensor, cells: int) -> Tensor:
    """Blurred means over a grid, so that a small shift makes a small change."""

    def weights(pixels: int) -> Tensor:
        count = min(cells, pixels)
        places = (torch.arange(pixels, device=images.device) + 0.5) * count / pixels
        centres = torch.arange(count, device=images.device) + 0.5
        return (-2 * (places - centres[:, None]).square()).softmax(1)

    return weights(images.shape[2]) @ (images @ weights(images.shape[3]).T)
