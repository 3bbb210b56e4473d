"""Damaged files end in one of soilnet's own errors, or in a survey whose undamaged rows are right."""

import contextlib
import random
from collections import Counter

import numpy as np
import pyogrio
import pytest
from files import as_table, pits, surveyed

from soilnet.core.errors import SoilnetError

SAMPLES = pits().assign(id=[f"P{n}" for n in range(30)], clay=np.arange(30) * 1.25 + 3, note="dry")
SCRAPS = [
    b"", b",", b";", b"\t", b'"', b"'", b"\n", b"\r", b"\0", b"\xff", b"\xc3", b" ", b"-", b".", b"e999", b"NA", b"inf",
    b"1e308", b"-9999", b"9" * 400, b"<0.1", b"=1+1", b"\xef\xbb\xbf", "١٢".encode(), "²".encode(), b"POINT (", b"x",
]  # fmt: skip


def damage(line, separator, rng):
    at, cells = rng.randrange(len(line) + 1), line.split(separator)
    cell = rng.randrange(len(cells))
    return rng.choice(
        [
            line[:at] + rng.choice(SCRAPS) + line[at + rng.randrange(4) :],
            line[:at] + rng.randbytes(1) + line[at + 1 :],
            line[:at],
            separator.join([*cells[:cell], rng.choice(SCRAPS), *cells[cell + 1 :]]),
            separator.join(cells[:cell] + cells[cell + 1 :]),
            separator.join(rng.sample(cells, len(cells))),
            line + b"\n" + line,
        ]
    )


def outcome(stack, path, seed):
    rng = random.Random(seed)
    separator, decimal = rng.choice([",.", ";,", "\t."])
    samples = SAMPLES.to_crs(4326) if rng.random() < 0.2 else SAMPLES
    lines = as_table(samples).to_csv(index=False, sep=separator, decimal=decimal).encode().splitlines()
    damaged = {rng.choice([0, 1, *range(31)]) for _ in range(rng.choice([1, 1, 2, 5]))}
    for at in damaged:
        lines[at] = damage(lines[at], separator.encode(), rng)
    path.write_bytes(b"\n".join(lines))
    column = rng.choice(["soil_type", "clay"])
    try:
        survey, _ = surveyed(stack, path, target=column)
    except SoilnetError as error:
        assert path.name in str(error), seed
        return "refused"
    used = survey.table[survey.table["used"]]
    found = set(zip(used["observed"], used.geometry.x.round(2), used.geometry.y.round(2), strict=True))
    whole = as_table(SAMPLES).drop(index=[at - 1 for at in damaged if at])
    # A header whose names have changed places describes another table.
    if 0 not in damaged:
        assert set(zip(whole[column], whole["x"], whole["y"], strict=True)) <= found, seed
    return "read"


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seeds", [range(100), pytest.param(range(100, 4000), marks=pytest.mark.slow)])
def test_damaged_text_tables(stack, tmp_path, seeds):
    outcomes = Counter(outcome(stack, tmp_path / "pits.csv", seed) for seed in seeds)
    print(outcomes)
    assert outcomes["read"] > len(seeds) / 2
    assert outcomes["refused"] > len(seeds) / 20


@pytest.mark.parametrize("count", [8, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "a.gpkg", "a.geojson", "a.shp", "a.dbf", "a.prj"])
def test_damaged_bytes_of_other_formats_never_give_a_traceback(stack, tmp_path, name, count):
    target = tmp_path / name
    path = target.with_suffix(".shp") if target.suffix in (".dbf", ".prj") else target
    if target.suffix in (".xlsx", ".ods"):
        pyogrio.write_dataframe(as_table(SAMPLES), path)
    else:
        SAMPLES.to_file(path)
    whole, rng = target.read_bytes(), random.Random(0)
    assert len(surveyed(stack, path)[0].samples) == 30
    for _ in range(count):
        at, size = rng.randrange(len(whole)), rng.choice([1, 4, 60])
        target.write_bytes(rng.choice([whole[:at], *[whole[:at] + rng.randbytes(size) + whole[at + size :]] * 3]))
        with contextlib.suppress(SoilnetError):
            assert np.isfinite(surveyed(stack, path)[0].samples.patterns).all()
