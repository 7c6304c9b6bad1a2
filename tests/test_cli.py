import json

import numpy as np
import pytest

import seint_core as sc
from seint_core.cli import main


def test_ambiguous_columns_can_be_chosen_for_each_file(tmp_path, monkeypatch, capsys, rng):
    monkeypatch.chdir(tmp_path)
    table = rng.normal(size=(30, 5))
    np.savetxt("a.csv", table, delimiter=",")
    np.savetxt("b.csv", table[:, ::-1], delimiter=",")
    assert main(["compare", "a.csv", "b.csv"]) == 2
    assert "--columns" in capsys.readouterr().err

    assert main(["compare", "a.csv", "b.csv", "--check", "--columns", "0,1,2", "--columns", "4,3,2"]) == 0
    capsys.readouterr()
    main(["compare", "a.csv", "b.csv", "--json", "--columns", "0,1", "--power", "2", "--reduce", "mean"])
    expected = sc.distance(table[:, :2], table[:, [4, 3]], power=2, reduce="mean")
    assert json.loads(capsys.readouterr().out)["distance"] == pytest.approx(expected)


def test_a_port_out_of_range_is_one_message(capsys):
    assert main(["app", "--port", "70000"]) == 2
    assert capsys.readouterr().err == "seint: --port must be from 1 to 65535, not 70000.\n"
