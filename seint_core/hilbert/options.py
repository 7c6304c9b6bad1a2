"""The settings of the Hilbert Sinkhorn divergence, checked in one place."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypeAlias

from seint_core.backend import BACKENDS, Array, Namespace, choose
from seint_core.errors import OptionError, check_choice, check_integer, check_keywords, check_positive
from seint_core.limits import check_point_pairs
from seint_core.transport.sinkhorn import Goal
from seint_core.transport.sinkhorn_exact import check_exact_memory

KERNELS = ("gaussian", "laplacian", "polynomial", "linear")
MAX_DEGREE = 10**6
OPERATIONS_AN_ENTRY = 200
# A matrix too large to keep is made again at every iteration.
_VISITS_AN_ENTRY = 1000

KernelLike: TypeAlias = str | Callable[[Array, Array], Array]


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `hilbert_sinkhorn` for what each one means."""

    kernel: KernelLike = "gaussian"
    bandwidth: float | None = None
    degree: int = 2
    epsilon: float = 0.1
    debias: bool = True
    tolerance: float = 1e-4
    max_iterations: int = 10_000
    samples: int | None = 2048
    seed: int = 0
    backend: str = "auto"

    @classmethod
    def of(cls, **options: Any) -> "Options":
        check_keywords(options, _NAMES)
        return cls(**options)

    def __post_init__(self) -> None:
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, KERNELS)
        if self.bandwidth is not None:
            check_positive("bandwidth", self.bandwidth)
            if callable(self.kernel):
                raise OptionError(
                    "bandwidth is not passed to a kernel of your own. Build it into the function."
                )
        check_integer("degree", self.degree, 1)
        if self.degree > MAX_DEGREE:
            raise OptionError(f"degree must be at most {MAX_DEGREE:,}.")
        if isinstance(self.epsilon, bool) or not (
            isinstance(self.epsilon, Real) and 0 <= float(self.epsilon) < 1e100
        ):
            raise OptionError(f"epsilon must be a finite number, zero or more, not {self.epsilon!r}.")
        if self.debias not in (True, False):
            raise OptionError(f"debias must be True or False, not {self.debias!r}.")
        check_positive("tolerance", self.tolerance)
        check_integer("max_iterations", self.max_iterations, 1)
        if self.samples is not None:
            check_integer("samples", self.samples, 2)
        check_integer("seed", self.seed, 0)
        check_choice("backend", self.backend, BACKENDS)

    @property
    def has_bandwidth(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel != "linear"

    def choose_backend(self, arrays: Iterable[Array], entries: float) -> Namespace:
        """For cost matrices of so many entries in all."""
        # The user's kernel may be written for one library only, and exact transport runs on the host.
        can_move = self.epsilon and not callable(self.kernel)
        return choose(self.backend, arrays, OPERATIONS_AN_ENTRY * entries if can_move else 0)

    def check_size(self, rows: int, columns: int, arrays: Iterable[Array]) -> None:
        """Of the largest problem to be solved."""
        if not self.epsilon:
            check_exact_memory(rows, columns)
        xp = self.choose_backend(arrays, rows * columns)
        check_point_pairs(rows, columns, _VISITS_AN_ENTRY, "Use fewer samples, or thin the clouds.", xp)

    @property
    def goal(self) -> Goal:
        # A NumPy scalar would drag float32 arithmetic up to float64.
        return Goal(float(self.epsilon), float(self.tolerance), int(self.max_iterations))


_NAMES = tuple(field.name for field in fields(Options))
