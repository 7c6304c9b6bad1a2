import numpy as np
import pytest

from tests.formats.cases import POINTS, read, refusal, saved

laspy = pytest.importorskip("laspy", reason="needs the 'las' extra")
pytest.importorskip("lazrs", reason="needs the 'las' extra")
pytest.importorskip("pyproj", reason="needs the 'las' extra")

UTM = POINTS + (512_000, 5_412_000, 300)
DEGREES = 'GEOGCS["WGS 84",UNIT["degree",0.017]]'


def scan(point_format=3, compress=False, wkt=None, keys=None, withheld=0, extended_wkt=None, doubles=()):
    header = laspy.LasHeader(point_format=point_format)
    header.scales, header.offsets = [1e-4] * 3, UTM[0].round()
    if wkt:
        header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(wkt))
    if keys:
        entries = [(1, 1, 0, len(keys))] + [(key, 0, 1, value) for key, value in keys.items()]
        header.vlrs.append(laspy.VLR("LASF_Projection", 34735, "", np.array(entries, "<u2").tobytes()))
    if doubles:
        header.vlrs.append(laspy.VLR("LASF_Projection", 34736, "", np.array(doubles, "<f8").tobytes()))
    data = laspy.LasData(header)
    data.x, data.y, data.z = UTM.T
    data.withheld = np.arange(len(UTM)) < withheld
    if extended_wkt:
        data.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.vlrs.known.WktCoordinateSystemVlr(extended_wkt)])
    return saved(data.write, do_compress=compress)


@pytest.mark.parametrize(("point_format", "compress"), [(0, False), (7, False), (3, True), (6, True)])
def test_scale_and_offset_are_applied_and_withheld_points_left_out(point_format, compress):
    shape = read(scan(point_format, compress, withheld=2), "scan.las")
    assert shape.vertices == pytest.approx(UTM[2:], abs=1e-6, rel=0)
    assert shape.units is None and "2 points" in shape.notes[0]


@pytest.mark.parametrize(
    "system",
    [
        {"keys": {1024: 1, 3076: 9001, 4099: 9002}},
        {
            "wkt": 'COMPD_CS["",PROJCS["",GEOGCS["",UNIT["degree",0.017]],UNIT["metre",1]],'
            'VERT_CS["",UNIT["foot",0.3048]]]'
        },
    ],
)
def test_heights_in_feet_join_a_plan_in_metres(system):
    shape = read(scan(**system), "scan.las")
    assert shape.units == "meter"
    assert shape.vertices == pytest.approx(UTM * (1, 1, 0.3048), abs=1e-6, rel=0)


US_FOOT = 1200 / 3937


@pytest.mark.parametrize(
    ("system", "across", "up"),
    [
        ({"keys": {1024: 1, 3072: 2263}}, US_FOOT, US_FOOT),
        ({"keys": {3072: 2222}}, 0.3048, 0.3048),
        ({"keys": {1024: 1, 3072: 32632}}, 1, 1),
        ({"keys": {1024: 1, 3072: 2263, 4096: 5703}}, US_FOOT, 1),
        ({"keys": {1024: 1, 3072: 26918, 4096: 6360}}, 1, US_FOOT),
        ({"keys": {1024: 1, 3072: 8767}}, US_FOOT, US_FOOT),  # A compound system.
        ({"keys": {1024: 1, 3072: 2314}}, 0.3047972654, 0.3047972654),  # Clarke's foot.
        ({"keys": {1024: 1, 3076: 9036}}, 1000, 1000),
        ({"keys": {1024: 3, 2048: 4978}}, 1, 1),
        ({"keys": {1024: 1, 3072: 26918, 3076: 9002, 4096: 5703, 4099: 9003}}, 0.3048, US_FOOT),
        ({"keys": {1024: 1, 3072: 2263, 4096: 5105}}, US_FOOT, US_FOOT),  # Once a height, now a projection.
        ({"keys": {1024: 1, 3072: 32767, 3076: 32767, 3077: 1}, "doubles": [9, 0.9144]}, 0.9144, 0.9144),
        ({"wkt": "EPSG:26918+6360"}, 1, US_FOOT),
        ({"wkt": 'COMPD_CS["",PROJCS["",UNIT["m",1]],VERT_CS["",AUTHORITY["EPSG","8228"]]]'}, 1, 0.3048),
    ],
    ids=str,
)
def test_a_unit_follows_from_its_code_unless_it_is_stated(system, across, up):
    shape = read(scan(**system), "scan.las")
    metres = shape.vertices * {"meter": 1, "foot": 0.3048}[shape.units]
    assert metres == pytest.approx(UTM * (across, across, up), rel=1e-9)


@pytest.mark.parametrize("code", [32767, 1, 4326])
def test_a_code_that_is_unknown_or_does_not_fit_gives_no_unit(code):
    assert read(scan(keys={1024: 1, 3072: code}), "scan.las").units is None


def test_a_foot_that_is_given_the_length_1_is_a_foot():
    wkt = 'PROJCS["",UNIT["US survey foot",0.3048006096],VERTCS["",UNIT["US survey foot",1.0]]]'
    assert read(scan(wkt=wkt), "scan.las").vertices == pytest.approx(UTM * 0.3048006096 / 0.3048)


def test_an_extended_record_gives_the_unit():
    data = scan(6, extended_wkt='PROJCRS["",BASEGEOGCRS[""],LENGTHUNIT["foot",3.048E-1]]')
    assert read(data, "scan.las").units == "foot"
    assert "truncated" in refusal(data[:243] + (10**9).to_bytes(4, "little") + data[247:], "scan.las")


@pytest.mark.parametrize(
    "system",
    [
        {"keys": {1024: 2}},
        {"keys": {2048: 4326}},
        {"wkt": DEGREES},
        {"wkt": 'GEODCRS["WGS 84",CS[ellipsoidal,2]]'},
        {"point_format": 6, "extended_wkt": DEGREES},
        {"point_format": 6, "extended_wkt": DEGREES, "compress": True},
    ],
)
def test_degrees_are_refused(system):
    assert "degrees" in refusal(scan(**system), "scan.las")


def test_undeclared_degrees_show_in_their_steps():
    data = laspy.create()
    data.change_scaling(scales=[1e-7, 1e-7, 0.01])
    data.x, data.y, data.z = (POINTS * (1e-4, 1e-4, 1) + (8, 47, 400)).T
    assert "degrees" in refusal(saved(data.write), "scan.las")


@pytest.mark.parametrize("compress", [False, True])
def test_a_cut_scan_is_refused_silently(compress, capfd):
    assert "truncated" in refusal(scan(compress=compress)[:-340], "scan.laz")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("offset", "cause"), [(107, "limit"), (100, "truncated")])
def test_a_billion_points_or_records_are_refused_from_the_header(offset, cause):
    data = scan()
    assert cause in refusal(data[:offset] + (10**9).to_bytes(4, "little") + data[offset + 4 :], "scan.las")
