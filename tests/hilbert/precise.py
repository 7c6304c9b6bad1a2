"""The divergence of two small clouds of one size, to hundreds of digits, so that nothing is lost in rounding."""

import functools
import itertools

import mpmath

mp = mpmath.mp.clone()
mp.dps = 420


def costs(x, y, kernel, bandwidth, degree):
    h = mp.mpf(bandwidth)

    def k(p, q):
        dot, square = mp.fdot(p, q), mp.fsum((mp.mpf(s) - t) ** 2 for s, t in zip(p, q, strict=True))
        if kernel == "linear":
            return dot
        if kernel == "polynomial":
            return (1 + dot / h**2) ** degree
        return _exp(-square / h**2 if kernel == "gaussian" else -mp.sqrt(square) / h)

    return [[k(p, p) + k(q, q) - 2 * k(p, q) for q in y.tolist()] for p in x.tolist()]


def _exp(value):
    return mp.exp(value) if value > -2000 else mp.zero


def transport(matrix, epsilon):
    """Equation 8 for equal weights: the dual's maximum, by Newton's method from the best assignment's potential."""
    size = len(matrix)
    places = range(size)
    best = min(
        itertools.permutations(places), key=lambda order: mp.fsum(map(list.__getitem__, matrix, order))
    )
    if not epsilon:
        return mp.fsum(map(list.__getitem__, matrix, best)) / size
    potential = [mp.zero] * size
    for _, row, column in itertools.product(places, repeat=3):  # Bellman and Ford's shortest paths.
        potential[column] = min(
            potential[column], potential[best[row]] + matrix[row][column] - matrix[row][best[row]]
        )

    def evaluate(logs):
        exponents = [[log - cost / epsilon for log, cost in zip(logs, row, strict=True)] for row in matrix]
        terms = [[_exp(value - max(row)) for value in row] for row in exponents]
        dual = mp.fsum(logs) - mp.fsum(
            max(e) + mp.log(mp.fsum(t) / size) for e, t in zip(exponents, terms, strict=True)
        )
        return dual * epsilon / size, mp.matrix([[term / mp.fsum(row) for term in row] for row in terms])

    logs = mp.matrix(potential) / epsilon
    value, shares = evaluate(logs)
    while True:
        columns = shares.T * mp.ones(size, 1)
        slope = mp.ones(size, 1) - columns
        damping = mp.norm(slope) + mp.mpf(10) ** -200
        logs += mp.lu_solve(mp.diag(columns) - shares.T * shares + damping * mp.eye(size), slope)
        previous, (value, shares) = value, evaluate(logs)
        if abs(value - previous) <= 1e-12 * min(epsilon, typical(matrix)) or not any(slope):
            return value


def typical(matrix):
    return min((cost for row in matrix for cost in row if cost > 0), default=1)


def divergence(x, y, kernel="gaussian", bandwidth=1.0, degree=2, epsilon=0.1, debias=True):
    between = functools.partial(costs, kernel=kernel, bandwidth=bandwidth, degree=degree)
    cross, *selves = (
        transport(between(*pair), epsilon) for pair in [(x, y), (x, x), (y, y)][: 3 if debias else 1]
    )
    return float(cross - mp.fsum(selves) / 2)
