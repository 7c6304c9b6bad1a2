import pytest

import seint_core as sc
from pages.widgets.typed import typed_numbers


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("0,5", [0.5]),
        ("0, 5", [0, 5]),
        ("0,5; 1,25", [0.5, 1.25]),
        ("0,5, 1,25", [0.5, 1.25]),
        ("0.5,1.25,2", [0.5, 1.25, 2]),
        (" −1e-2 ", [-0.01]),
        ("", []),
    ],
)
def test_commas_are_read_as_meant(typed, numbers):
    assert typed_numbers(typed) == numbers


@pytest.mark.parametrize(
    ("typed", "cause"), [("0,5,1", "Which commas"), ("1 x", "“x”"), ("nan", "not a number")]
)
def test_doubt_gets_a_question(typed, cause):
    with pytest.raises(sc.OptionError, match=cause):
        typed_numbers(typed)
