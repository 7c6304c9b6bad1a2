"""The Invariance page."""
