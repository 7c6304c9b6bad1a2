"""Figures and values that follow the hand, and all else that passes between Python and our JavaScript."""
