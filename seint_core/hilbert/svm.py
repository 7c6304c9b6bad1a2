"""Support vector machines for kernels that need not be positive definite."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.svm import SVC
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from seint_core.errors import OptionError, SeintError, check_choice, check_positive
from seint_core.hilbert.estimators import Kernel

REPAIRS = ("clip", "flip", "none")
WIDTHS = (1.0, 5.0, 0.2, 10.0, 0.1, 0.01)
PENALTIES = (10.0, 1000.0)
_FOLDS = 3
_RIDGE = 1e-6
_MOST_STEPS = 10_000_000


def negative_share(gram: np.ndarray) -> float:
    """The negative eigenvalues' share of the sum of all their sizes: 0 for a true kernel's matrix."""
    return _negative_share(np.linalg.eigvalsh(gram))


def _negative_share(spectrum: np.ndarray) -> float:
    return float(-spectrum[spectrum < 0].sum() / np.abs(spectrum).sum()) if spectrum.min() < 0 else 0.0


@dataclass(frozen=True, eq=False)
class Repair:
    """A linear map that makes a training Gram matrix positive semidefinite, and that new rows go through too.

    Attributes:
        negative_share: Before the repair.
        directions: (N, k) the eigenvectors of the negative eigenvalues.
        strength: 1 takes those eigenvalues to zero, 2 changes their sign.
    """

    negative_share: float
    directions: np.ndarray
    strength: int

    @classmethod
    def of(cls, gram: np.ndarray, repair: str = "clip") -> "Repair":
        check_choice("repair", repair, REPAIRS)
        spectrum, vectors = np.linalg.eigh(gram)
        # Eigenvalues that are negative only by rounding belong to a true kernel, which is left alone.
        negative = spectrum < -1e-12 * np.abs(spectrum).max()
        strength = {"none": 0, "clip": 1, "flip": 2}[repair]
        return cls(_negative_share(spectrum), vectors[:, negative], strength)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows - self.strength * (rows @ self.directions) @ self.directions.T


@dataclass(frozen=True, eq=False)
class Machine:
    """An SVM on a kernel's `pairwise` values, with the width and penalty that did best in cross-validation.

    Attributes:
        validation_score: Their mean accuracy, or NaN if there was nothing to choose or too little to split.
    """

    kernel: Kernel
    training: np.ndarray
    width: float
    penalty: float
    validation_score: float
    repair: Repair
    svc: SVC

    @classmethod
    def of(
        cls,
        kernel: Kernel,
        values: np.ndarray,
        labels: np.ndarray,
        folds: Iterable[tuple[np.ndarray, np.ndarray]],
        *,
        widths: Sequence[float] = WIDTHS,
        penalties: Sequence[float] = PENALTIES,
        repair: str = "clip",
    ) -> "Machine":
        """Among equals, the earlier width and penalty win."""
        widths, folds = kernel.widths(widths), list(folds)
        scores = np.zeros((len(widths), len(penalties)))
        for fitted, held in folds:
            inner, outer = values[np.ix_(fitted, fitted)], values[np.ix_(held, fitted)]
            for row, width in enumerate(widths):
                mend = Repair.of(gram := kernel.gram(inner, inner, width), repair)
                gram, rows = mend(gram), mend(kernel.gram(outer, inner, width))
                for column, penalty in enumerate(penalties):
                    guesses = _svc(gram, labels[fitted], penalty).predict(rows)
                    scores[row, column] += np.mean(guesses == labels[held])
        row, column = divmod(int(scores.round(12).argmax()), len(penalties))
        width, penalty = widths[row], penalties[column]
        mend = Repair.of(gram := kernel.gram(values, values, width), repair)
        score = scores[row, column] / len(folds) if folds else np.nan
        return cls(kernel, values, width, penalty, score, mend, _svc(mend(gram), labels, penalty))

    def rows(self, values: np.ndarray) -> np.ndarray:
        """What `svc` takes, from the values between new samples and the training ones."""
        return self.repair(self.kernel.gram(values, self.training, self.width))


def _svc(gram: np.ndarray, labels: np.ndarray, penalty: float) -> SVC:
    # LIBSVM rounds the matrix to float32. Without the ridge it can circle for ever between near twins.
    ridged = gram + np.diag(_RIDGE * np.abs(gram.diagonal()))
    with config_context(skip_parameter_validation=True):
        return SVC(kernel="precomputed", C=penalty, max_iter=_MOST_STEPS).fit(ridged, labels)


def training_folds(labels: np.ndarray, groups: Any = None) -> list[tuple[np.ndarray, np.ndarray]]:
    """Up to three, which keep each group whole or else each class's share. None, if samples are too few."""
    if groups is None:
        classes, sizes = np.unique(labels, return_counts=True)
        # A class of one sample cannot be both learnt and tested, so it is only learnt.
        alone = np.isin(labels, classes[sizes < 2])
        rest, count = np.flatnonzero(~alone), min(_FOLDS, sizes[sizes > 1].min(initial=_FOLDS))
        splitter = StratifiedKFold(count, shuffle=True, random_state=0)
        splits = splitter.split(rest, labels[rest]) if len(rest) else ()
        folds = [(np.append(rest[fitted], np.flatnonzero(alone)), rest[held]) for fitted, held in splits]
    else:
        count = min(_FOLDS, len(np.unique(groups)))
        folds = list(GroupKFold(count).split(labels, groups=groups)) if count > 1 else []
    return [(fitted, held) for fitted, held in folds if len(np.unique(labels[fitted])) > 1]


@dataclass(eq=False, repr=False)
class KernelSVC(ClassifierMixin, BaseEstimator):
    """A one-against-one SVM on a kernel between images or diagrams.

    The divergences are computed once. The kernel's width and the SVM's penalty are then chosen by
    cross-validation within the training samples.

    Args:
        kernel: An `ImageKernel`, or a kernel of `diagram_kernels`. Its own `width` is not used.
        widths, penalties: The candidates for σ² in medians, and for the SVM's C.
        repair: Negative eigenvalues are set to zero ("clip"), change sign ("flip") or stay ("none").

    Attributes:
        width_, penalty_: Those chosen.
        negative_share_: Of the training Gram matrix before its repair; see `negative_share`.
    """

    kernel: Kernel
    _: KW_ONLY
    widths: Sequence[float] = WIDTHS
    penalties: Sequence[float] = PENALTIES
    repair: str = "clip"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Samples of one of the `groups`, such as the points of one shape, stay in one fold."""
        self._check_options()
        labels = _checked_labels(X, y, groups)
        choosing = len(self.kernel.widths(self.widths)) * len(self.penalties) > 1
        self.kernel_ = clone(self.kernel).fit(X)
        self.machine_ = machine = Machine.of(
            self.kernel_,
            self.kernel_.values_,
            labels,
            training_folds(labels, groups) if choosing else [],
            widths=self.widths,
            penalties=self.penalties,
            repair=self.repair,
        )
        self.classes_, self.negative_share_ = machine.svc.classes_, machine.repair.negative_share
        self.width_, self.penalty_ = machine.width, machine.penalty
        return self

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.machine_.svc.predict(rows)

    def decision_function(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.machine_.svc.decision_function(rows)

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "machine_")
        return self.machine_.rows(self.kernel_.pairwise(X, self.kernel_.samples_))

    def _check_options(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise OptionError(f"kernel must be an ImageKernel or a diagram kernel, not {self.kernel!r}.")
        check_choice("repair", self.repair, REPAIRS)
        for name, candidates in ("widths", self.widths), ("penalties", self.penalties):
            if np.ndim(candidates) != 1 or not len(candidates):
                raise OptionError(f"{name} must be a list of at least one number, not {candidates!r}.")
            for candidate in candidates:
                check_positive(f"Each of the {name}", candidate)


def _checked_labels(samples: Any, y: Any, groups: Any) -> np.ndarray:
    labels, count = np.asarray(y), len(samples) if hasattr(samples, "__len__") else 0
    if labels.shape != (count,) or (groups is not None and np.shape(groups) != (count,)):
        raise SeintError(f"There are {count} samples in the list. Give one label, and any group, for each.")
    numeric = labels.dtype.kind == "f"
    if (numeric and not np.isfinite(labels).all()) or type_of_target(labels) not in ("binary", "multiclass"):
        raise SeintError("The labels are not classes. Give whole numbers or names.")
    if len(np.unique(labels)) < 2:
        raise SeintError("A classifier needs samples of at least two classes. Add some of another.")
    return labels
