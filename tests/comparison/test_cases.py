"""One pair of each kind whose right verdict is known. The benchmark counts them over many seeds."""

import pytest

from benchmarks.comparison_cases import KINDS, case, is_right
from tests.comparison.pairs import compare


@pytest.mark.parametrize("kind", KINDS)
def test_the_verdict_is_right(kind):
    pair = case(kind, 1)
    result = compare(pair.a, pair.b)
    assert is_right(pair, result), result.sentence
