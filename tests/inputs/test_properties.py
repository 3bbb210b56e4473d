"""Numbers as laboratories write them, and means over a depth interval."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from files import as_table, dropped, pits, surveyed
from hypothesis import given
from hypothesis import strategies as st

from soilnet.core.errors import DataError, UsageError

CLAY = np.arange(30) * 1.5


def column(stack, tmp_path, texts, sep=",", **options):
    table = as_table(pits(clay=texts))
    table.to_csv(tmp_path / "a.csv", index=False, sep=sep, decimal="," if sep == ";" else ".")
    return surveyed(stack, tmp_path / "a.csv", **options)


def test_text_and_fills_among_numbers_are_reported_and_zeros_stay(stack, tmp_path):
    survey, notices = column(stack, tmp_path, [*CLAY[:24], "<0.1", "n.d.", "", "NA", -9999, "inf"])
    assert survey.samples.observed.tolist() == CLAY[:24].tolist()
    assert dropped(survey) == {
        25: "“<0.1” is not a number",
        26: "“n.d.” is not a number",
        27: "no value",
        28: "no value",
        29: "no value (-9999 marks a missing one)",
        30: "“inf” is not a number",
    }
    assert "text in place of a number in 3 rows, left out: <0.1, n.d. and inf" in notices


def test_a_column_that_is_mostly_below_detection_is_still_a_property(stack, tmp_path):
    survey, _ = column(stack, tmp_path, [*CLAY[:16], *["<0.1"] * 14])
    assert survey.samples.observed.tolist() == CLAY[:16].tolist()


@pytest.mark.parametrize(
    ("texts", "sep", "values"),
    [
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1.234,5", "12"], ";", [1234.5, 12]),
        (["1,234", "12"], ",", [1234, 12]),
        (["1.234", "12"], ",", [1.234, 12]),
        (["1 234", "−2.5 %"], ",", [1234, -2.5]),
        (["\uff16.\uff15", "2"], ",", [6.5, 2]),
        (["1,5E-03", "2"], ";", [0.0015, 2]),
    ],
)
def test_spellings_of_numbers(stack, tmp_path, texts, sep, values):
    assert column(stack, tmp_path, texts * 15, sep, task="property")[0].samples.observed.tolist() == values * 15


def test_a_workbook_of_decimal_commas_marks_thousands_with_points(stack, tmp_path):
    as_table(pits(zinc=["2.566", "882"] * 15)).map(lambda cell: str(cell).replace(".25", ",25")).to_excel(
        tmp_path / "a.xlsx"
    )
    survey, notices = surveyed(stack, tmp_path / "a.xlsx", task="property")
    assert survey.samples.observed.tolist() == [2566, 882] * 15
    assert "2.566 is read as 2566" in notices


def test_a_number_that_could_be_read_two_ways_is_refused(stack):
    with pytest.raises(DataError, match="1,234 could have decimals or thousands"):
        surveyed(stack, pits(zinc=["1,234", "12"] * 15), task="property")
    with pytest.raises(DataError, match=r"1\.234 could have decimals or thousands"):
        surveyed(stack, pits(density=["1.234"] * 29 + ["1,5"]), task="property")


def profiles(limits, count=20):
    """Horizons with these limits at each pit. The clay is the pit's number plus ten for each horizon above."""
    layers = [
        pits(count, site=[f"S{n}" for n in range(count)], top=top, bottom=bottom, clay=np.arange(count) + 10.0 * at)
        for at, (top, bottom) in enumerate(limits)
    ]
    return pd.concat(layers, ignore_index=True)


@given(cuts=st.lists(st.integers(1, 99), unique=True, max_size=5), top=st.integers(0, 60), thick=st.integers(3, 40))
def test_a_depth_mean_is_the_mean_of_its_centimetres(stack, cuts, top, thick):
    edges = [0, *sorted(cuts), 100]
    horizons = profiles(pairwise(edges)).sample(frac=1, random_state=0)
    survey, _ = surveyed(stack, horizons, depth=f"{top}-{top + thick}")
    by_centimetre = np.repeat(10 * np.arange(len(edges) - 1), np.diff(edges))
    assert survey.samples.observed == pytest.approx(np.arange(20) + by_centimetre[top : top + thick].mean())
    assert survey.target.depth == (top, top + thick)


THREE = [(0, 10), (10, 25), (25, 80)]
MEANS = np.arange(20) + (15 * 10 + 5 * 20) / 30


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.rename(columns={"top": "Upper depth (cm)", "bottom": "Lower depth (cm)"}),
        lambda rows: rows.rename(columns={"top": "hzdept_r", "bottom": "hzdepb_r"}),
        lambda rows: rows.assign(top=-rows["top"], bottom=-rows["bottom"]),
        lambda rows: rows.assign(
            depth=[f"{a}-{b} cm" for a, b in zip(rows.pop("top"), rows.pop("bottom"), strict=True)]
        ),
        lambda rows: rows.set_geometry(rows.geometry.where(rows["top"] == 0)),
        lambda rows: rows.assign(site=range(60)),
    ],
    ids=["long names", "SSURGO", "negative", "one column", "located once", "an id for each horizon"],
)
def test_ways_to_write_horizons(stack, change):
    horizons = change(profiles(THREE))
    if "depth" in horizons:
        horizons = horizons.drop(columns=["top", "bottom"], errors="ignore")
    survey, _ = surveyed(stack, horizons, depth="0-30")
    assert survey.samples.observed == pytest.approx(MEANS)
    assert dropped(survey) == {}


def test_horizons_in_a_table_of_their_own(stack, tmp_path):
    horizons = profiles(THREE).drop(columns="geometry").astype({"clay": object})
    horizons.loc[20, "clay"] = "n.d."
    horizons[horizons["site"] != "S1"].drop(index=42).to_csv(tmp_path / "horizons.csv", index=False)
    sites = pits(20, site=[f"S{n}" for n in range(20)])
    survey, _ = surveyed(stack, sites, depth="0-30", horizons=tmp_path / "horizons.csv", id="site")
    assert survey.samples.observed == pytest.approx([2 + 15 * 10 / 25, *MEANS[3:]])
    assert dropped(survey) == {
        "S0": "too little of the depth interval covered (15 of 0-30); “n.d.” is not a number",
        "S1": "no horizons",
    }


def test_depths_that_make_no_sense_are_refused_or_questioned(stack):
    with pytest.raises(UsageError, match="not an interval"):
        surveyed(stack, profiles(THREE), depth="30-0")
    with pytest.raises(DataError, match="does not give them"):
        surveyed(stack, pits(clay=CLAY), depth="0-30")
    with pytest.raises(DataError, match="Give --depth in their unit"):
        surveyed(stack, profiles(np.divide(THREE, 100)), depth="0-30")
    with pytest.raises(DataError, match="Give --depth in their unit"):
        surveyed(stack, profiles(THREE), depth="0-0.3")
    assert "Choose a --depth" in surveyed(stack, profiles(THREE), target="clay")[1]
