"""An atom's label in a file -> the symbol of its element."""

import re

import gemmi
import numpy as np

UNKNOWN = "X"
HEAVIEST = 118


def symbols(labels: np.ndarray) -> np.ndarray:
    """From byte strings such as "Cl", "CL", "C12" and "17"."""
    distinct, places = np.unique(labels, return_inverse=True)
    return np.array([_symbol(label) for label in distinct.tolist()], "U2")[places]


def _symbol(label: bytes) -> str:
    if label.isdigit():
        return gemmi.Element(int(label)).name if int(label) <= HEAVIEST else UNKNOWN
    letters = re.match(rb"[A-Za-z]{1,2}(?![A-Za-z])", label)
    return gemmi.Element(letters[0].decode()).name if letters else UNKNOWN
