"""Which column is mapped, what its labels are, and what a legend makes of them."""

import unicodedata

import numpy as np
import pytest
from files import SOILS, as_table, dropped, pits, surveyed
from hypothesis import given
from hypothesis import strategies as st

from soilnet.core.errors import DataError, UsageError
from soilnet.core.target import SoilProperty, SoilTypes


def labelled(labels, count=30):
    return pits(count, soil=np.resize(np.array(labels, object), count))


def saved(samples, path):
    if path.suffix == ".csv":
        as_table(samples).to_csv(path, index=False)
    elif path.suffix == ".xlsx":
        as_table(samples).to_excel(path, index=False)
    else:
        samples.to_file(path)
    return path


def labels_of(survey):
    return [survey.target.labels[index] for index in survey.samples.observed]


def test_spellings_of_a_name_are_one_class(stack):
    survey, notices = surveyed(stack, labelled(["Gleysol", "gleysol ", "Gleysol", "Stagnic  Podzol", "GLEYSOL."]))
    assert labels_of(survey) == ["Gleysol", "Gleysol", "Gleysol", "Stagnic Podzol", "Gleysol"] * 6
    assert "Spellings taken for one soil type: Gleysol = GLEYSOL. = gleysol." in notices


def test_short_codes_keep_their_case(stack):
    survey, notices = surveyed(stack, labelled(["CaB", "CAB", "CaB2"]))
    assert labels_of(survey) == ["CaB", "CAB", "CaB2"] * 10
    assert "kept apart: CAB / CaB" in notices


@pytest.mark.parametrize("name", ["a.csv", "a.gpkg", "a.shp", "a.geojson"])
def test_awkward_labels_stay_text(stack, tmp_path, name):
    labels = ["Gleysol/Histosol", "Rędzina", "CON", "<b>", "=1+1", 'a "b", c', "1.10", "1.1", "None", "1E5"]
    labels += ["\u062e\u0627\u06a9\u200c\u0647\u0627", "1-2", "TRUE", "#3", "A;B"]
    assert labels_of(surveyed(stack, saved(labelled(labels), tmp_path / name))[0]) == labels * 2


def test_labels_that_look_like_dates_stay_as_written(stack, tmp_path):
    labels = ["2021-03-04", "2021-03-05"]
    assert labels_of(surveyed(stack, saved(labelled(labels), tmp_path / "a.geojson"))[0]) == labels * 15


LETTERS = st.characters(categories=["Lu", "Ll", "Lo", "Nd", "P", "S"], max_codepoint=0x52F) | st.sampled_from("土;,\"'")


@given(
    labels=st.lists(st.text(LETTERS, max_size=9), min_size=2, max_size=8),
    name=st.sampled_from(["a.csv", "a.xlsx", "a.gpkg"]),
)
def test_any_labels_come_back_as_they_were_written(stack, tmp_path_factory, labels, name):
    labels = [
        unicodedata.normalize("NFC", f"{letter}{label}") for letter, label in zip("ABCDEFGH", labels, strict=False)
    ]
    survey, _ = surveyed(stack, saved(labelled(labels), tmp_path_factory.mktemp("labels") / name))
    assert labels_of(survey) == (labels * 15)[:30]


@pytest.mark.parametrize(
    ("name", "others", "reading"),
    [
        ("a.csv", SOILS[:2], "a missing label"),
        ("a.csv", ("KA", "PB"), "a soil type"),
        ("a.gpkg", SOILS[:2], "a soil type"),
    ],
)
def test_the_reading_of_na_is_stated(stack, tmp_path, name, others, reading):
    survey, notices = surveyed(stack, saved(labelled(["NA", *others]), tmp_path / name))
    assert labels_of(survey).count("NA") == (0 if reading == "a missing label" else 10)
    assert f"“NA” is read as {reading}" in notices


@pytest.mark.parametrize("name", ["a.csv", "a.gpkg"])
def test_words_for_nothing_are_not_soil_types(stack, tmp_path, name):
    survey, notices = surveyed(stack, saved(labelled([*SOILS, "<Null>", "-"]), tmp_path / name))
    assert labels_of(survey) == list(SOILS) * 6
    assert "“<Null>” is read as a missing label" in notices


@pytest.mark.parametrize("name", ["a.csv", "a.gpkg"])
def test_whole_numbers_are_their_own_codes(stack, tmp_path, name):
    survey, _ = surveyed(stack, saved(pits(soil=[0, 255, 1200, 70000, 3.0, -9999] * 5), tmp_path / name))
    assert survey.target.codes == (0, 3, 255, 1200, 70000)
    assert labels_of(survey) == ["0", "255", "1200", "70000", "3"] * 5
    assert set(dropped(survey).values()) == {"no label"}


def test_three_hundred_classes(stack):
    survey, _ = surveyed(stack, pits(900, soil=np.arange(900) // 3))
    assert survey.target.codes == tuple(range(300))
    assert len(set(survey.target.colours)) == 300
    assert (survey.samples.observed == survey.samples.records // 3).all()


NAMES, CODES, NUMBERS = np.resize(SOILS, 30), np.resize([1, 2, 3], 30), np.linspace(4, 8, 30)
SPLIT = np.resize(["train", "test"], 30)


@pytest.mark.parametrize(
    ("columns", "name", "kind"),
    [
        ({"ph": NUMBERS, "SoilType": NAMES, "split": SPLIT}, "SoilType", SoilTypes),
        ({"soil_code": CODES, "soil_name": NAMES}, "soil_name", SoilTypes),
        ({"WRB_2014": NAMES, "class": SPLIT}, "WRB_2014", SoilTypes),
        ({"id": np.arange(30), "terron": CODES}, "terron", SoilTypes),
        ({"id": np.arange(30), "ph": NUMBERS}, "ph", SoilProperty),
        ({"ph": NUMBERS.astype(str)}, "ph", SoilProperty),
        ({"zinc": np.arange(30) * 37}, "zinc", SoilProperty),
    ],
)
def test_the_target_and_its_kind_are_found(stack, columns, name, kind):
    target = surveyed(stack, pits(**columns))[0].target
    assert (target.name, type(target)) == (name, kind)


def test_in_doubt_the_user_is_asked(stack):
    with pytest.raises(DataError, match=r"--target:\n  ph: 4, .*\n  split: train, test"):
        surveyed(stack, pits(ph=NUMBERS, split=SPLIT))
    with pytest.raises(DataError, match="--target"):
        surveyed(stack, pits(soil_type=NAMES, soil_order=SPLIT))
    with pytest.raises(DataError, match="--task classes or --task property"):
        surveyed(stack, pits(stones=CODES))
    assert surveyed(stack, pits(stones=CODES), task="property")[0].samples.observed.tolist() == CODES.tolist()
    with pytest.raises(UsageError, match=r"no such column\. Its columns are soil_type"):
        surveyed(stack, pits(), target="soiltipe")


def test_a_legend_renames_colours_and_merges(stack, tmp_path):
    path = tmp_path / "legend.csv"
    path.write_text(
        "label;name;colour\ncambisol;Brown earth;#AA5500\nGleysol;Wet soil;steel blue\nHistosol;Wet soil;\n"
    )
    survey, notices = surveyed(stack, labelled([*SOILS, "Histosol"], 28), legend=path)
    assert labels_of(survey) == ["Brown earth", "Wet soil", "Podzol", "Wet soil"] * 7
    assert survey.target.colours[:2] == ("#aa5500", "#4682b4")
    assert "Merged by the legend: Wet soil (Gleysol and Histosol)" in notices
    assert "Not in the legend, and kept as they are: Podzol" in notices


def test_a_legend_names_codes_and_they_stay_codes(stack, tmp_path):
    (tmp_path / "legend.csv").write_text("value,name,red,green,blue\n30,Peat,0,0,16\n10,Sand,255,255,0\n")
    target = surveyed(stack, labelled([10, 30]), legend=tmp_path / "legend.csv")[0].target
    assert (target.labels, target.codes, target.colours) == (("Sand", "Peat"), (10, 30), ("#ffff00", "#000010"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [("Luvisol,red", "No column of the legend"), ("Podzol,red\nPodzol,blue", "two different rows for Podzol"),
     ("Podzol,reddish", "“reddish” is not a colour")],
)  # fmt: skip
def test_a_faulty_legend_is_refused(stack, tmp_path, rows, message):
    (tmp_path / "legend.csv").write_text(f"label,colour\n{rows}\n")
    with pytest.raises(DataError, match=message):
        surveyed(stack, pits(), legend=tmp_path / "legend.csv")
