"""Comparisons, sweeps, the tuner and the demo. Each runs in a process of its own.

Only `methods.py` and what runs it load PyTorch, so the server can plan, start and show them all.
"""
