"""Asking a language model: what is sent to it, how, and what its replies mean."""
