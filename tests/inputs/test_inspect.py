import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from files import noise, pits

from soilnet.cli.main import main


def inspected(*arguments):
    done = CliRunner().invoke(main, ["inspect", *map(str, arguments)])
    assert done.exit_code == 0, done.output
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_layers_alone(covariates):
    lines = inspected(covariates)
    assert "1,950 cells can be mapped: 98% of the grid, 19.5 ha" in lines
    assert f"wetness continuous {noise(2)[:-1].min():.4g} {noise(2)[:-1].max():.4g} – 2% 2% none" in lines
    assert "Checks" not in lines


def test_soil_types_dropped_samples_checks_and_output(covariates, tmp_path):
    samples = pits()
    samples.loc[[0, 3], "geometry"] = shapely.Point(0, 0)
    samples.to_file(tmp_path / "pits.gpkg")
    lines = inspected(covariates, tmp_path / "pits.gpkg")
    assert {"Cambisol 1 8 29%", "Podzol 3 10 36%", "2 off the grid: 1 and 4"} <= set(lines)
    assert any("Number of samples" in line for line in lines)
    assert lines[-1].startswith("11 rasters, about ")
    assert list(tmp_path.iterdir()) == [tmp_path / "pits.gpkg"]


def test_a_property_on_another_grid(covariates, tmp_path):
    pits(ph=np.linspace(4, 8, 30)).to_file(tmp_path / "pits.gpkg")
    lines = inspected(covariates, tmp_path / "pits.gpkg", "--resolution", 20, "--exclude", "wetness")
    assert "30 4 6 8 6" in lines
    assert [line.split()[0] for line in lines if line.endswith(" average")] == ["height"]


@pytest.mark.parametrize(("option", "status"), [("--exclude=rock", 2), ("--resolution=9000", 1)])
def test_a_fault_is_one_message(covariates, option, status):
    done = CliRunner().invoke(main, ["inspect", str(covariates), option])
    assert (done.exit_code, done.stderr.count("Error: ")) == (status, 1)
