import pytest

import seint_core as sc
from seint_core.collection.reading.labels import folder_labels, labels_of, table_labels

NAMES = ("set/x/Cat 1.obj", "set/x/dog.stl", "set/y/7.ply")


def test_labels_come_from_the_first_folder_that_differs():
    assert folder_labels(["s/cat/train/a.off", "s/dog/b.off", "s/c.off"]) == ("cat", "dog", "")
    assert folder_labels(["s/a.off", "s/b.off"]) == ("", "")


@pytest.mark.parametrize(
    "data",
    [
        b"set/x/Cat 1.obj,chat\nset/x/dog.stl,a\xc3\xb1o\n",
        b"name;label\r\ncat 1;chat\r\n;\r\n\r\nDOG.STL;a\xc3\xb1o\r\ngone.stl;other\r\n",
        "My shapes\n\nLabel\tFile\nchat\tx\\Cat 1.obj\naño\t./set/x/dog.stl\n".encode("utf-16"),
        'id,file,Class,notes\n7,"Cat 1.obj", chat ,"a, b; c"\n8,dog.stl,año\n'.encode("utf-8-sig"),
    ],
)
def test_a_table_as_people_save_it(data):
    assert table_labels(NAMES, data) == ("chat", "año", "")


def test_a_file_labels_all_its_frames():
    names = ["a.xyz #1", "a.xyz #2", "b.xyz #1", "b.xyz #2"]
    assert table_labels(names, b"a.xyz,one\nb.xyz #2,two") == ("one", "one", "", "two")


def test_names_as_other_programs_write_them():
    names = ["cafe\u0301.stl", "001.stl", "a b.stl", "x/c.stl"]
    data = "café,1st\n1,2nd\na\xa0b.stl,3rd\nC:\\work\\x\\c.stl,4th\ny/c.stl,other".encode()
    assert table_labels(names, data) == ("1st", "2nd", "3rd", "4th")


def test_each_folder_can_have_its_own_table():
    tables = {"test/labels.csv": b"a,y", "labels.csv": b"b,z\ntest/a,z", "train/labels.csv": b"a,x"}
    assert labels_of(["train/a.off", "test/a.off", "test/b.off"], tables) == tuple("xyz")


def test_row_numbers_are_not_taken_for_names():
    names = ["0.stl", "1.stl", "2.stl"]
    assert table_labels(names, b",id,label\n0,2,c\n1,0,a\n2,1,b\n") == tuple("abc")
    assert table_labels(names, b"label,part\n1,0\n2,1\n0,2\n") == tuple("120")
    with pytest.raises(sc.ShapeError, match="could be the names"):
        table_labels(names, b"0,2,c\n1,0,a\n2,1,b\n")


def test_numbers_can_be_names_and_labels():
    assert table_labels(["1.off", "2.off", "3.off"], b"1,1\n2,1\n3,2") == ("1", "1", "2")
    assert table_labels(
        ["1.off", "2.off", "3.off"], b"row,file,label\n1,3.off,a\n2,2.off,b\n3,1.off,c"
    ) == tuple("cba")


@pytest.mark.parametrize(
    ("names", "data", "cause"),
    [
        (NAMES, b"horse,big\n", "no row names a shape"),
        (NAMES, b"dog,big,brown\n", "2 columns could be the labels"),
        (NAMES, b"dog,\n", "no labels"),
        (NAMES, b"dog,big\ndog.stl,small\n", "two labels"),
        (NAMES, b"dog,a\xf1o\n", "UTF-8"),
        (NAMES, b"PK\0\0", "binary"),
        (["a/1.off", "b/1.off"], b"1.off,big\n", "could be a/1.off or b/1.off"),
    ],
)
def test_doubt_is_a_message(names, data, cause):
    with pytest.raises(sc.ShapeError, match=cause):
        table_labels(names, data)


def test_a_gzipped_file_may_be_named_with_both_one_or_none_of_its_endings():
    names = ["a.ply.gz", "b.ply.gz", "c.PLY.GZ"]
    assert table_labels(names, b"a.ply.gz,one\nb.ply,two\nc,three") == ("one", "two", "three")
