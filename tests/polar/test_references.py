from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import seint_core as sc
from pages.widgets.recipe import Recipe
from seint_core.polar import Options, reference_files
from seint_core.polar.metric import measures, reference_distances
from seint_core.polar.telling import most_telling

CAT, FISH = sc.gallery.get("cat"), sc.gallery.get("fish")
ROWS = [(0.25,), (1.5, 0.5), (0.1, 0.7, 1.2)]


def test_references_of_different_lengths_act_as_each_does_alone(backend):
    together = sc.features(CAT, references=sc.References.of_rows(ROWS), backend=backend)
    for index, row in enumerate(ROWS):
        alone = sc.features(CAT, references=sc.References([row]), backend=backend)
        assert float(abs(together.ptd[index] - alone.ptd[0]).max()) < 1e-6


def test_a_version_1_file_opens_and_a_saved_one_comes_back_exactly():
    assert (
        reference_files.loads((Path(__file__).parents[1] / "fixtures/references-v1.json").read_bytes())
        == ROWS
    )
    references = sc.References.random()
    assert (
        sc.References.of_rows(reference_files.loads(reference_files.dumps(references.support))) == references
    )


def test_a_version_2_file_opens_with_its_options():
    saved = (Path(__file__).parents[1] / "fixtures/references-v2.json").read_text()
    options = {"power": 2.0, "size": "ignore", "reduce": "mean", "samples": 1024}
    assert reference_files.loads_with_options(saved) == (ROWS, options)
    assert reference_files.dumps(ROWS, options) == saved.strip()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\xff\xfe\xfd", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not a references file"),
        ('{"format": "seint-references", "version": 3}', "version"),
        *[
            (
                f'{{"format": "seint-references", "version": 2, "references": [[1]], "options": {options}}}',
                cause,
            )
            for options, cause in (("[]", "names"), ('{"power": -1}', "power"), ('{"seed": 1}', "seed"))
        ],
        *[
            (f'{{"format": "seint-references", "version": 1, "references": {rows}}}', "references")
            for rows in (
                "[]",
                "[[]]",
                "3",
                "null",
                '"12"',
                '["12"]',
                "[1]",
                "[[NaN]]",
                '[["1"]]',
                "[[[1]]]",
                "[[null]]",
            )
        ],
    ],
    ids=lambda value: repr(value[-14:]),
)
def test_bad_files_are_refused_by_name(text, cause):
    with pytest.raises(sc.OptionError, match=f"mine.json.*{cause}"):
        reference_files.loads(text, "mine.json")


def test_edits_replace_and_add_references():
    recipe = Recipe("spheres", 2, 8, 2.0, 0).with_row(0, (0.9, 0.2)).with_row(2, (1.0,))
    assert recipe.rows == [(0.9, 0.2), (1.5,), (1.0,)]
    with pytest.raises(sc.OptionError, match="from 1 to"):
        recipe.with_row(1, ())


def test_the_search_does_as_well_as_a_fine_grid(backend):
    options = Options(backend=backend)
    a, b = measures([CAT, FISH], options)
    grid = sc.References(np.stack(np.meshgrid(*[np.linspace(0, 1.7, 40)] * 2), axis=-1).reshape(-1, 2))
    atoms, distance = most_telling(a, b, options, [1.0, 1.0])
    assert distance >= 0.999 * reference_distances(a, b, replace(options, references=grid)).max()
    assert distance == pytest.approx(sc.distance(CAT, FISH, references=sc.References([atoms])), rel=1e-5)
