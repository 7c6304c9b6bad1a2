"""The Hilbert page."""
