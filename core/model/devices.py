"""Where training runs."""

import torch

from ..errors import LinkwiseError


def resolve_device(name: str) -> torch.device:
    """`auto` is CUDA or Apple's GPU where there is one, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    try:
        device = torch.device(name)
    except RuntimeError:
        raise LinkwiseError(f'Unknown device "{name}". Use auto, cpu, cuda or mps.') from None
    if (device.index or 0) >= counts.get(device.type, 0):
        raise LinkwiseError(f'This machine has no device "{name}". Use auto or cpu.')
    return device


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"
