"""Runs refinements, in the background or in the process that asks."""
