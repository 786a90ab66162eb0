"""Describes small images by their edges and colours."""

import math
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import normalize

_CELLS = 6
_DIRECTIONS = 12
_LONGEST_SIDE = 32


def edges_and_colours(images: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell of a coarse grid, the strength of its edges by direction, and its colour.

    `images` is `(rows, height, width, channels)`. The edges are a histogram of oriented gradients.
    """
    # With the rows last, each step below is one large matrix product.
    images = images.permute(3, 1, 2, 0).contiguous()
    if max(images.shape[1:3]) > _LONGEST_SIDE:
        images = _pool(images, _LONGEST_SIDE)
    grey = images.mean(0)
    across, down = _sobel(grey), _sobel(grey.transpose(0, 1)).transpose(0, 1)
    gradients = torch.stack([across, down, (across.square() + down.square()).sqrt_()])
    strength = (_directions(images.device) @ gradients.flatten(1)).relu_().view(-1, *grey.shape)
    edges = normalize(_pool(strength, _CELLS).flatten(0, 2).T.sqrt())
    return edges, _pool(images, _CELLS).flatten(0, 2).T


def _sobel(grey: Tensor) -> Tensor:
    """Along the second axis. The border's pixels repeat outside it."""
    wide = torch.cat([grey[:, :1], grey, grey[:, -1:]], 1)
    steps = wide[:, 2:] - wide[:, :-2]
    tall = torch.cat([steps[:1], steps, steps[-1:]])
    return (tall[2:] + tall[:-2]).add_(steps, alpha=2)


@lru_cache
def _directions(device: torch.device) -> Tensor:
    """Takes a gradient and its length. An edge counts for the two directions next to its own."""
    step = 2 * math.pi / _DIRECTIONS
    angles = step * torch.arange(_DIRECTIONS, device=device)
    return torch.stack([angles.cos(), angles.sin(), torch.full_like(angles, -math.cos(step))], 1)


def _pool(images: Tensor, cells: int) -> Tensor:
    """Blurred means over a grid, so that a small shift makes a small change."""
    channels, height, width, rows = images.shape
    bands = _pooling(height, cells, images.device).expand(channels, -1, -1) @ images.flatten(2)
    bands = bands.view(-1, width, rows)
    pooled = _pooling(width, cells, images.device).expand(len(bands), -1, -1) @ bands
    return pooled.view(channels, -1, *pooled.shape[1:])


@lru_cache
def _pooling(pixels: int, cells: int, device: torch.device) -> Tensor:
    count = min(cells, pixels)
    places = (torch.arange(pixels, device=device) + 0.5) * count / pixels
    centres = torch.arange(count, device=device) + 0.5
    return (-2 * (places - centres[:, None]).square()).softmax(1)
