"""A tile's rasters against the definitions, computed cell by cell without the shortcuts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rasterio.windows import Window
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from surveys import simulated, trained

from soilnet.assessment.conformal import conformal_sets
from soilnet.core.journal import Journal
from soilnet.core.target import SoilTypes
from soilnet.mapping.harden import harden
from soilnet.mapping.products import products_for
from soilnet.mapping.tile import Mapper
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.training.settings import Settings
from soilnet.workflows.training import train_model


def hardened(activations, threshold=0.2):
    return out_of_blocks(harden(into_blocks(np.transpose(activations)), threshold), len(activations))


def mapped(model, simulation, window=None, float32=True, gaps=None):
    window, mapper = window or simulation.grid.window, Mapper(model, simulation.grid, float32)
    tile = simulation.read(window)
    if gaps is not None:
        tile[-1, gaps] = np.nan
    rasters, totals = mapper.map(tile, window)
    names = (product.path.removesuffix(".tif").removeprefix("uncertainty/") for product in mapper.products)
    return dict(zip(names, rasters, strict=True)), mapper.summary(totals)


def activations_of(rasters):
    return np.stack([cells.ravel() for name, cells in rasters.items() if name.startswith("activations/")], axis=1)


def test_uncertainty_of_memberships_worked_by_hand():
    assert hardened([[0.6, 0.3, 0.3]])[0, :6] == pytest.approx([0, 1, 0.946395, 0.4, 0.7, 3], abs=2e-6)


@given(st.integers(2, 60), st.floats(0, 0.5), st.integers(0, 2**32 - 1))
def test_hardening_follows_the_definitions(types, threshold, seed):
    activations = np.random.default_rng(seed).random((100, types), np.float32) ** 4
    order, ranked = np.argsort(-activations, axis=1), -np.sort(-activations, axis=1)
    doubts = entropy(activations, axis=1) / np.log(types), 1 - ranked[:, 0], 1 - ranked[:, 0] + ranked[:, 1]
    expected = np.column_stack([order[:, :2], *doubts, conformal_sets(activations, threshold).sum(axis=1)])
    np.testing.assert_allclose(hardened(activations, threshold)[:, :6], expected, atol=1e-5)


def test_the_lattice_gives_nearly_the_exact_activations():
    simulation, survey = simulated(size=700, samples=60)
    model = train_model(survey, Settings(folds=2), 2, Journal()).model
    window = Window(200, 300, 250, 200)
    rows, columns = np.mgrid[window.toslices()].reshape(2, -1)
    patterns = simulation.read(window).reshape(len(model.layers), -1).T
    exact = model.predictor.predict(patterns, survey.plane.positions(survey.grid, rows, columns))
    errors = np.abs(activations_of(mapped(model, simulation, window)[0]) - exact)
    assert 0 < errors.max() < 0.01
    assert errors.mean() < 2e-4


@given(
    st.integers(0, 149),
    st.integers(0, 149),
    st.integers(1, 150),
    st.integers(1, 150),
    st.sampled_from(["soil_type", "ph"]),
)
def test_a_cell_does_not_depend_on_its_window(row, column, height, width, target):
    simulation, model = simulated(target)[0], trained(target).model
    window = Window(column, row, width, height).intersection(simulation.grid.window)
    whole, part = mapped(model, simulation)[0], mapped(model, simulation, window)[0]
    for name, cells in part.items():
        np.testing.assert_array_equal(cells, whole[name][window.toslices()])


@pytest.mark.parametrize("share", [0.3, 1])
def test_every_raster_is_nodata_exactly_in_the_gaps(share):
    simulation, model = simulated()[0], trained().model
    gaps = np.random.default_rng(0).random(simulation.grid.shape) < share
    whole, (holed, summary) = mapped(model, simulation, float32=False)[0], mapped(model, simulation, None, False, gaps)
    for name, product in zip(holed, products_for(model.target), strict=True):
        assert not (whole[name] == product.nodata).any()
        np.testing.assert_array_equal(holed[name], np.where(gaps, product.nodata, whole[name]))
    assert summary.cells == (~gaps).sum()


def test_bytes_are_the_nearest_percent_and_the_totals_add_up():
    simulation, model = simulated()[0], trained().model
    (exact, summary), stored = mapped(model, simulation), mapped(model, simulation, float32=False)[0]
    activations = activations_of(exact)
    assert np.abs(activations_of(stored) - 100 * activations).max() <= 0.5001
    np.testing.assert_array_equal(exact["soil_map"].ravel(), np.take(model.target.codes, activations.argmax(axis=1)))
    assert summary.mapped_areas == pytest.approx(625 * np.bincount(activations.argmax(axis=1)))
    assert summary.expected_areas == pytest.approx(625 * activations.sum(axis=0, dtype=float), rel=1e-5)
    assert summary.outside_area == 625 * (exact["applicability"] == 0).sum()


def test_dissimilarity_is_the_distance_to_the_nearest_sample_over_the_mean_distance():
    (simulation, survey), applicability = simulated(), trained().model.applicability
    cells = applicability.scaled(simulation.read(simulation.grid.window).reshape(len(survey.layers), -1).T)
    samples = applicability.scaled(survey.samples.patterns)
    between = cdist(samples, samples)
    assert between[np.triu_indices(len(samples), 1)].mean() == pytest.approx(1, abs=1e-4)
    rasters = mapped(trained().model, simulation)[0]
    np.testing.assert_allclose(rasters["dissimilarity"].ravel(), cdist(cells, samples).min(axis=1), atol=2e-3)
    fold = trained().validation.folds.fold
    lower, upper = np.quantile(own := np.where(fold[:, None] == fold, np.inf, between).min(axis=1), [0.25, 0.75])
    assert applicability.threshold == pytest.approx(min(upper + 1.5 * (upper - lower), own.max()), abs=1e-3)
    assert not rasters["applicability"][rasters["dissimilarity"] > applicability.threshold].any()


def test_a_category_that_no_sample_has_is_outside():
    survey, applicability = trained().survey, trained().model.applicability
    patterns = survey.samples.patterns.copy()
    assert applicability.inside(patterns).all()
    patterns[:, [layer.name for layer in survey.layers].index("geology")] = 77
    assert not applicability.inside(patterns).any()


@pytest.mark.parametrize("codes", [(0, 254), (1, 255), (-1, 3), (7, 65535), (1, 2**31)])
def test_whole_number_labels_keep_their_values(codes):
    product = products_for(SoilTypes("soil", ("a", "b"), codes, ("#000000", "#ffffff")))[0]
    assert np.array([*codes, product.nodata]).astype(product.dtype).tolist() == [*codes, product.nodata]
    assert product.nodata not in codes
