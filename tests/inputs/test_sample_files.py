"""However the samples were saved, training sees the same survey."""

import zipfile

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from files import (
    CELL,
    CRS,
    NORTH,
    SOILS,
    WEST,
    as_table,
    contents,
    dropped,
    noise,
    opened,
    pits,
    surveyed,
    write_raster,
)
from numpy.testing import assert_array_equal
from rasterio.transform import from_origin

from soilnet.core.errors import DataError, UsageError


@pytest.fixture(scope="module")
def clean(stack):
    return contents(surveyed(stack, pits())[0])


@pytest.fixture
def read(stack, tmp_path):
    """The survey of a text table."""

    def read(text, name="pits.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return surveyed(stack, tmp_path / name, **options)

    return read


def as_csv(samples=None, x="x", y="y", **options):
    return as_table(pits() if samples is None else samples, x, y).to_csv(**{"index": False} | options)


def test_a_sample_stands_at_its_cells_centre_with_its_cells_values(stack):
    survey, _ = surveyed(stack, pits())
    rows, columns = np.divmod(np.arange(30) * 61, 50)
    assert_array_equal(survey.samples.patterns, np.stack([noise(1), noise(2)], -1)[rows, columns])
    assert_array_equal(survey.samples.positions.T, [WEST + (columns + 0.5) * CELL, NORTH - (rows + 0.5) * CELL])
    assert [survey.target.labels[index] for index in survey.samples.observed] == list(SOILS) * 10


def test_the_order_of_the_rows_does_not_matter(stack, clean):
    assert contents(surveyed(stack, pits().sample(frac=1, random_state=0))[0]) == clean


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.shp.zip", "a.geojson", "a.fgb", "a.gdb"])
@pytest.mark.parametrize("crs", [CRS, 4326, 3035])
def test_vector_formats_in_any_crs(stack, clean, tmp_path, name, crs):
    path = tmp_path / "próby 土" / name
    path.parent.mkdir()
    pits().to_crs(crs).to_file(path, driver={"a.gdb": "OpenFileGDB", "a.shp.zip": "ESRI Shapefile"}.get(name))
    assert contents(surveyed(stack, path)[0]) == clean


@pytest.mark.parametrize("change", [lambda point: shapely.force_3d(point, 120), lambda p: shapely.MultiPoint([p])])
def test_heights_and_multipoints(stack, clean, tmp_path, change):
    pits().set_geometry(pits().geometry.map(change)).to_file(tmp_path / "a.shp")
    assert contents(surveyed(stack, tmp_path / "a.shp")[0]) == clean


def test_the_layer_of_points_is_found_or_asked_for(stack, clean, tmp_path):
    path = tmp_path / "a.gpkg"
    pits().set_geometry(pits().buffer(20)).to_file(path, layer="fields")
    pyogrio.write_dataframe(pd.DataFrame({"styleQML": ["<qgis/>"]}), path, layer="layer_styles")
    pyogrio.write_dataframe(pits().iloc[:0], path, layer="planned", geometry_type="Point")
    pits().to_file(path, layer="pits")
    survey, notices = surveyed(stack, path)
    assert contents(survey) == clean
    assert "the layer pits" in notices
    pits(20).to_file(path, layer="augers")
    with pytest.raises(DataError, match=r"several layers: pits and augers\. Choose one with --layer"):
        surveyed(stack, path)
    assert len(surveyed(stack, path, layer="augers")[0].samples) == 20
    with pytest.raises(UsageError, match="no such layer"):
        surveyed(stack, path, layer="cores")


TABLES = {
    "semicolons and decimal commas": lambda: as_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda: as_csv(decimal=","),
    "tabs": lambda: as_csv(sep="\t"),
    "spaces": lambda: as_csv(sep=" "),
    "byte-order mark": lambda: "\ufeff" + as_csv(lineterminator="\r\n"),
    "old Mac lines": lambda: as_csv(lineterminator="\r"),
    "title": lambda: "Survey of 2019, north field,\n\nby the county\n" + as_csv(),
    "block of facts": lambda: "Project,North,2019\nDate,4,May\n\n" + as_csv(),
    "two rows of names": lambda: "Field,Position,Position\n" + as_csv(),
    "units and a footer": lambda: as_csv().replace("\n", "\n-,m,m\n", 1) + "End of table\n",
    "separator line": lambda: "sep=;\n" + as_csv(sep=";"),
    "empty rows": lambda: as_csv().replace("\n", "\n,,\n\n"),
    "two files joined": lambda: as_csv(pits()[:12]) + as_csv(pits()[12:]),
    "row numbers": lambda: as_csv(index=True),
    "row names as R writes them": lambda: as_csv(index=True, sep="\t", index_label=False),
    "easting": lambda: as_csv(x="EASTING (m)", y="Northing (m)"),
    "ArcGIS": lambda: as_csv(x="POINT_X", y="POINT_Y"),
    "degrees": lambda: as_csv(pits().to_crs(4326), "Long", "LAT"),
    "degrees as x and y": lambda: as_csv(pits().to_crs(4326)),
    "Darwin Core": lambda: as_csv(pits().to_crs(4326), "decimalLongitude", "decimalLatitude"),
    "Spanish": lambda: as_csv(pits().to_crs(4326), "Longitud", "Latitud"),
    "well-known text": lambda: pits().to_csv(index=False),
    "thousands": lambda: as_csv(float_format="{:,.2f}".format),
}


@pytest.mark.parametrize("form", TABLES)
def test_text_tables(read, clean, form):
    assert contents(read(TABLES[form]())[0]) == clean


@pytest.mark.parametrize("form", ["{d}°{m}'{s:.2f}\"{h}", "{h} {d} {m} {s:.2f}", "{d}:{m}:{s:.2f}", "{all:.6f}° {h}"])
def test_degrees_minutes_and_seconds(read, clean, form):
    table = as_table(pits().to_crs(4326), "lon", "lat")
    for column, side in (("lon", "E"), ("lat", "N")):
        table[column] = [
            form.format(d=int(v), m=int(v * 60 % 60), s=v * 3600 % 60, h=side, all=v) for v in table[column]
        ]
    assert contents(read(table.to_csv(index=False))[0]) == clean


def test_south_and_west_are_negative(tmp_path):
    write_raster(tmp_path / "a.tif", noise(), from_origin(-1, 0, 0.02, 0.025), 4326)
    rows = [f"0°{minute}'10\"W,-0 {minute} 10,{SOILS[minute % 3]}" for minute in range(0, 60, 2)]
    (tmp_path / "a.csv").write_text("\n".join(["lon,lat,soil", *rows]), encoding="utf-8")
    points = surveyed(opened(tmp_path)[0], tmp_path / "a.csv")[0].table.geometry
    assert list(points.x) == list(points.y) == pytest.approx(-np.arange(0, 60, 2) / 60 - 10 / 3600)


def test_named_coordinates_in_another_crs(read, clean):
    text = as_csv(pits().to_crs(3035), "a", "b")
    with pytest.raises(DataError, match="Name them with --x and --y"):
        read(text)
    with pytest.raises(DataError, match="another CRS, which --crs names"):
        read(text, x="a", y="b")
    assert contents(read(text, x="A", y="B", crs="3035")[0]) == clean


def test_swapped_coordinates_are_named_with_both_extents(read, stack):
    with pytest.raises(DataError, match=r"look swapped.*\n  samples: x 50\.5.*\n  map: x 500000 to 500500"):
        read(as_csv(pits().to_crs(4326), "lat", "lon"))
    with pytest.raises(DataError, match=r"All of the samples .* give --crs EPSG:32632"):
        surveyed(stack, pits().set_crs(32633, allow_override=True))


def test_a_workbook_with_a_title_notes_and_a_second_sheet(stack, clean, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    book.active.append(["Units", "metres"])
    sheet, table = book.create_sheet("Pits"), as_table(pits())
    for row in [["Pits of 2019"], [], list(table), *table.to_numpy().tolist()]:
        sheet.append([None, *row])
    sheet["G9"] = "check this one"
    book.save(tmp_path / "a.xlsx")
    survey, notices = surveyed(stack, tmp_path / "a.xlsx")
    assert contents(survey) == clean
    assert "the sheet Pits" in notices
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match="several sheets: Pits and Pits Copy"):
        surveyed(stack, tmp_path / "a.xlsx")
    assert contents(surveyed(stack, tmp_path / "a.xlsx", layer="Pits")[0]) == clean


def test_an_open_document_spreadsheet(stack, clean, tmp_path):
    pyogrio.write_dataframe(as_table(pits()), tmp_path / "a.ods")
    assert zipfile.is_zipfile(tmp_path / "a.ods")
    assert contents(surveyed(stack, tmp_path / "a.ods")[0]) == clean


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16", "utf-16-le"])
def test_text_that_is_not_utf_8_needs_its_encoding(read, encoding):
    text = as_csv(pits(soil=["Rędzina", "Glej"] * 15)).encode(encoding)
    with pytest.raises(DataError, match="--encoding"):
        read(text)
    assert read(text, encoding=encoding)[0].target.labels == ("Glej", "Rędzina")


def test_a_shapefile_is_never_garbled(stack, tmp_path):
    path = tmp_path / "a.shp"
    pits(soil=["Rędzina", "Glej"] * 15).to_file(path, encoding="cp1250")
    assert surveyed(stack, path)[0].target.labels == ("Glej", "Rędzina")
    path.with_suffix(".cpg").unlink()
    with pytest.raises(DataError, match="--encoding"):
        surveyed(stack, path)
    assert surveyed(stack, path, encoding="cp1250")[0].target.labels == ("Glej", "Rędzina")


def test_rows_that_do_not_fit_the_header(read, clean):
    lines = as_csv(pits().assign(note="dry")).splitlines()
    with pytest.raises(DataError, match=r"row 2 .* has 5 values under 4 column names"):
        read("\n".join([*lines[:2], lines[2].replace("dry", "dry, stony"), *lines[3:]]))
    with pytest.raises(DataError, match="line 3: a quotation mark is not closed"):
        read("\n".join([*lines[:2], '"' + lines[2], *lines[3:]]))
    assert "1 row has fewer values" in read("\n".join([*lines[:2], lines[2].replace("dry,", ""), *lines[3:]]))[1]
    assert contents(read("\n".join(lines).replace("dry", '"dry,\nstony"'))[0]) == clean


def test_every_dropped_sample_has_its_id_and_its_reason(stack):
    samples = pits().assign(pit_id=[f"P{number}" for number in range(30)])
    samples.loc[1, "soil_type"], samples.loc[2, "soil_type"] = None, " "
    places = [None, shapely.Point(), shapely.Point(WEST - 1, NORTH - 1), shapely.Point(WEST + 5, NORTH - 395)]
    samples.loc[3:7, "geometry"] = [*places, shapely.LineString([(WEST, NORTH), (WEST + 9, NORTH - 9)])]
    survey, notices = surveyed(stack, samples)
    assert dropped(survey) == {
        "P1": "no label",
        "P2": "no label",
        "P3": "no geometry",
        "P4": "no geometry",
        "P5": "off the grid",
        "P6": "on nodata in wetness",
        "P7": "neither a point nor a polygon",
    }
    assert "23 of 30 samples are used" in notices


def test_samples_outside_a_mask_say_so(covariates, tmp_path):
    geopandas.GeoSeries([shapely.box(WEST, NORTH - 300, WEST + 500, NORTH)], crs=CRS).to_file(tmp_path / "field.shp")
    survey, _ = surveyed(opened(covariates, mask=tmp_path / "field.shp")[0], pits())
    assert dropped(survey) == dict.fromkeys(range(26, 31), "outside the mask")


def test_rows_at_one_place_stay_together_and_conflicts_are_reported(stack):
    again = pits(2).assign(soil_type=["Cambisol", "Podzol"])
    survey, notices = surveyed(stack, pd.concat([pits(), again.set_geometry(again.translate(1, 1))]))
    assert survey.samples.groups.tolist() == [0, 0, 1, 1, *range(2, 30)]
    assert "Labels conflict in 1 cell, such as at 2 (Gleysol) and 32 (Podzol)" in notices


def test_a_group_column_links_samples(stack):
    survey, _ = surveyed(stack, pits().assign(farm=np.arange(30) // 10), group="farm")
    assert survey.samples.groups.tolist() == (np.arange(30) // 10).tolist()


def test_a_polygon_is_sampled_inside_and_all_its_parts_stay_together(stack):
    def box(left, top, right, bottom):
        return shapely.box(WEST + left * CELL, NORTH - bottom * CELL, WEST + right * CELL, NORTH - top * CELL)

    bow_tie = shapely.Polygon(np.array([(0, 20), (10, 30), (10, 20), (0, 30)]) * [CELL, -CELL] + [WEST, NORTH])
    shapes = [box(0, 0, 9, 9) | box(40, 30, 60, 45), box(15, 5, 35, 25) - box(20, 10, 30, 20), bow_tie]
    shapes += [box(45.1, 2.1, 45.3, 2.3), box(70, 0, 80, 9), box(0, 39, 20, 40)]
    units = geopandas.GeoDataFrame({"soil": list("ABABAB")}, geometry=shapes, crs=CRS)
    survey, _ = surveyed(stack, units.to_crs(4326))
    used = survey.table.iloc[survey.samples.records]
    assert dropped(survey) == {5: "off the grid", 6: "on nodata in wetness"}
    for unit in (1, 2, 3):
        assert shapely.intersects(
            shapes[unit - 1].buffer(0.01) | shapely.make_valid(shapes[unit - 1]), used.geometry[used["id"] == unit]
        ).all()
    assert survey.samples.positions[used["id"] == 4].tolist() == [[WEST + 455, NORTH - 25]]
    assert np.ptp(used.geometry.x[used["id"] == 1]) > 400
    assert survey.samples.groups.tolist() == pd.factorize(used["id"])[0].tolist()
    assert used["observed"].tolist() == ["ABAB"[unit - 1] for unit in used["id"]]


def test_a_polygon_in_a_collection_and_a_crs_that_is_undefined(stack, clean, tmp_path):
    stray = shapely.LineString([(0, 0), (1, 1)])
    shapes = [shapely.GeometryCollection([point.buffer(4), stray]) for point in pits().geometry]
    pits().set_geometry(shapes).set_crs('LOCAL_CS["Undefined"]', allow_override=True).to_file(tmp_path / "a.gpkg")
    assert contents(surveyed(stack, tmp_path / "a.gpkg")[0]) == clean


def test_too_little_to_map_says_how_much_is_needed(stack):
    with pytest.raises(DataError, match="in 14 cells, and at least 15 are needed"):
        surveyed(stack, pits(14))
    with pytest.raises(DataError, match=r"of one class, Podzol\. At least 2"):
        surveyed(stack, pits(soil=["Podzol"] * 30))
