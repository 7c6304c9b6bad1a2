"""Readers of atoms, in ångströms."""
