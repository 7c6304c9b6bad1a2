"""Plotly figures, equally usable in the app and in a notebook."""
