"""Parts of traces, and the marks that ask the browser for behaviour."""

from base64 import b64encode
from typing import Any

import numpy as np

from seint_core.plots.theme import Trace


def linked(name: str, **roles: Any) -> Trace:
    """Marks a trace as a shape's points in their own order, so that the app lights one up everywhere."""
    return {"meta": {"link": name, **roles}, "hoverinfo": "none", "showlegend": False}


def segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Straight lines as one path with gaps."""
    starts, ends = np.broadcast_arrays(starts, ends)
    return np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, starts.shape[1])


def packed(path: np.ndarray) -> dict[str, Any]:
    """(steps, n, 2) positions for the app to play. As lists they would take longer to send than to compute."""
    return {"packed": b64encode(path.transpose(2, 0, 1).astype("<f4").tobytes()).decode(), "steps": len(path)}
