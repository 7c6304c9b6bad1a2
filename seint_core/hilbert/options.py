"""The settings of the Hilbert Sinkhorn divergence, checked in one place."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypeAlias

from seint_core.backend import BACKENDS, Array
from seint_core.errors import OptionError, check_choice, check_integer, check_keywords, check_positive
from seint_core.transport.sinkhorn import Goal

KERNELS = ("gaussian", "laplacian", "polynomial", "linear")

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

    @property
    def goal(self) -> Goal:
        # A NumPy scalar would drag float32 arithmetic up to float64.
        return Goal(float(self.epsilon), float(self.tolerance), int(self.max_iterations))


_NAMES = tuple(field.name for field in fields(Options))
