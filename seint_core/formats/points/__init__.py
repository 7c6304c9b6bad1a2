"""Readers of clouds, tables, arrays and pictures."""
