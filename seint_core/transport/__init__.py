"""Optimal transport between distributions, with no notion of shape."""
