"""The settings that every SEINT function shares, checked in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from seint_core import backend
from seint_core.backend import Namespace
from seint_core.errors import OptionError, check_choice, check_integer, check_keywords, check_positive
from seint_core.limits import check_memory, check_point_pairs
from seint_core.polar.references import References
from seint_core.shapes import MetricSpace, Shape, point_count

REDUCTIONS = ("max", "mean")
SIZES = ("keep", "ignore")
GROUNDS = ("euclidean", "geodesic", "l1", "linf")
DTYPES = ("float32", "float64")


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `distance` for what each one means."""

    references: References = References.spheres()  # noqa: RUF009 (immutable)
    power: float = 1
    reduce: str = "max"
    size: str = "keep"
    ground: str = "euclidean"
    samples: int | None = 2048
    seed: int = 0
    dtype: str = "float32"
    backend: str = "auto"

    @classmethod
    def of(cls, **options: Any) -> "Options":
        """From a caller's keywords, where `references=None` means the default."""
        check_keywords(options, _NAMES)
        if options.get("references") is None:
            options.pop("references", None)
        return cls(**options)

    def __post_init__(self) -> None:
        if not isinstance(self.references, References):
            raise OptionError(
                f"references must be a References, not {type(self.references).__name__}. "
                "Use References(array), References.spheres() or References.random()."
            )
        check_positive("power", self.power)
        # A NumPy scalar would drag float32 arithmetic up to float64.
        object.__setattr__(self, "power", float(self.power))
        check_choice("reduce", self.reduce, REDUCTIONS)
        check_choice("size", self.size, SIZES)
        check_choice("ground", self.ground, GROUNDS)
        if self.samples is not None:
            check_integer("samples", self.samples, 2)
        check_integer("seed", self.seed, 0)
        check_choice("dtype", self.dtype, DTYPES)
        check_choice("backend", self.backend, backend.BACKENDS)

    @property
    def name(self) -> str:
        """What the paper calls the distance with this reduction."""
        return "SEINT" if self.reduce == "max" else "ISEINT"

    @property
    def points(self) -> int | None:
        """How many points stand for a shape. Shortest paths cost far more than straight lines, so get fewer."""
        if self.samples is None or self.ground != "geodesic":
            return self.samples
        return max(self.samples // 4, min(self.samples, 64))

    def operations(self, points: int, dimension: int) -> float:
        """Roughly the multiply-adds that one shape costs; a sort counts as 100 a number."""
        count = self.references.count
        pairs = 0 if self.power == 2 else points * (count + dimension)
        return float(points) * (pairs + count * (100 + dimension))

    def choose_backend(self, shapes: Sequence[Shape | MetricSpace]) -> Namespace:
        """NumPy or CuPy for a job on `shapes`, once it is known to fit there."""
        placed = [shape for shape in shapes if isinstance(shape, Shape)]
        sizes = [(point_count(shape, self.points), shape.dimension) for shape in placed]
        operations = sum(self.operations(*size) for size in sizes)
        xp = backend.choose(self.backend, (shape.vertices for shape in placed), operations)
        # Algorithm 2 holds a few references at a time; algorithm 1 holds them all, in several copies.
        rows = 32 if self.power == 2 else 4 * self.references.count
        needs = sorted(8 * n * (rows + 5 * p) for n, p in sizes)
        check_memory(sum(needs[-2:]), "Use fewer samples or references.", xp)
        longest = max((n for n, _ in sizes), default=0)
        if self.ground == "geodesic":
            check_memory(24 * longest**2, "Use fewer samples.")
        self.check_time(longest, xp)
        return xp

    def check_time(self, points: int, xp: Namespace) -> None:
        if self.power != 2:
            check_point_pairs(points, points, 1, "Use fewer samples, or power=2.", xp)


_NAMES = tuple(field.name for field in fields(Options))
