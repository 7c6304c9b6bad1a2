"""An epsilon far above every cost, where exp(−cost / epsilon) rounds to 1 and the plan is nearly a ⊗ b.

There the value is E[c] − Var[c − E[c | x] − E[c | y]] / (2 epsilon) under a ⊗ b, to order 1 / epsilon².
"""

import numpy as np

from seint_core.backend import Array, block_elements, namespace, row_dots, to_host
from seint_core.transport.sinkhorn_gibbs import Costs

# Here the series and the iterations both err by about 1e-11 of the largest cost.
MIN_BLUR = 1e5


def solve_blurred(costs: Costs, a: Array, b: Array, epsilon: float) -> tuple[np.ndarray, Array]:
    """(batch,) values on the host, and the (batch, m) potential of the columns."""
    xp = namespace(a)
    count, height, width = costs.shape
    row_means, column_means, squares = xp.zeros(a.shape), xp.zeros(b.shape), xp.zeros(a.shape)
    step = max(1, block_elements(xp) // (count * width))
    for rows in (slice(start, start + step) for start in range(0, height, step)):
        block = costs.scaled(1, "float64", rows)
        row_means[:, rows] = (block @ b[:, :, None])[:, :, 0]
        column_means += (a[:, None, rows] @ block)[:, 0]
        squares[:, rows] = ((block * block) @ b[:, :, None])[:, :, 0]
    mean = row_dots(a, row_means)
    variance = (
        row_dots(a, squares - row_means * row_means) - row_dots(b, column_means * column_means) + mean * mean
    )
    return to_host(mean - variance / (2 * epsilon)), column_means
