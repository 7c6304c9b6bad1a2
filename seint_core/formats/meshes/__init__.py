"""Readers of surfaces."""
