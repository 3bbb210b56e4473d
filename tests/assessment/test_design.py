import numpy as np
import pytest

from soilnet.assessment.design import Design

# The worked example of Olofsson et al. (2014): rows are map classes, which are the strata.
COUNTS = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
CELLS = np.array([200_000, 150_000, 3_200_000, 6_450_000.0])


def pairs(counts):
    return np.divmod(np.arange(counts.size).repeat(counts.ravel()), len(counts))


def test_estimates_match_the_closed_forms_for_strata_that_are_map_classes():
    mapped, observed = pairs(COUNTS)
    design, hits = Design(mapped, CELLS), mapped == observed
    n, shares = COUNTS.sum(axis=1), CELLS / CELLS.sum()
    within = COUNTS / n[:, None]
    variances = shares[:, None] ** 2 * within * (1 - within) / (n[:, None] - 1)
    areas, users = shares @ within, within.diagonal()
    producers, own = shares * users / areas, variances.diagonal()

    def check(estimates, values, errors):
        np.testing.assert_allclose([(e.value, e.standard_error) for e in estimates], np.column_stack([values, errors]))

    check([design.mean(hits)], [shares @ users], [np.sqrt(own.sum())])
    check(design.shares(observed, 4), areas, np.sqrt(variances.sum(axis=0)))
    check(design.means_within(hits, mapped, 4), users, np.sqrt(users * (1 - users) / (n - 1)))
    spread = (1 - producers) ** 2 * own + producers**2 * (variances.sum(axis=0) - own)
    check(design.means_within(hits, observed, 4), producers, np.sqrt(spread) / areas)


@pytest.mark.parametrize("strata_are_classes", [True, False])
def test_intervals_cover_the_truth_in_93_to_97_percent_of_stratified_samples(strata_are_classes):
    random = np.random.default_rng(0)
    mapped = random.choice(4, 50_000, p=[0.5, 0.3, 0.15, 0.05])
    observed = np.where(
        random.random(50_000) < np.array([0.7, 0.6, 0.5, 0.4])[mapped], mapped, random.choice(4, 50_000)
    )
    strata = mapped if strata_are_classes else (mapped + (random.random(50_000) < 0.4)) % 3
    members, hits = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)], mapped == observed
    truth = [hits.mean(), *np.bincount(observed) / 50_000, hits[mapped == 1].mean(), hits[observed == 1].mean()]
    covered = []
    for _ in range(2000):
        drawn = np.concatenate([random.choice(cells, 100) for cells in members])
        design = Design(strata[drawn], np.bincount(strata))
        estimates = [design.mean(hits[drawn]), *design.shares(observed[drawn], 4)]
        estimates += [design.means_within(hits[drawn], types[drawn], 4)[1] for types in (mapped, observed)]
        low, high = np.transpose([estimate.share_interval for estimate in estimates])
        covered.append((low <= truth) & (truth <= high))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.02)


def test_samples_that_all_agree_do_not_claim_certainty():
    low, high = Design(np.zeros(10, int), np.ones(1)).mean(np.ones(10)).share_interval
    assert (low, high) == pytest.approx((0.7225, 1), abs=1e-4)


def test_strata_without_samples_are_left_out_and_a_lone_sample_still_adds_doubt():
    design = Design(np.array([0, 0, 2]), np.array([30.0, 60, 10]))
    estimate = design.mean(np.array([1.0, 1, 0]))
    assert (design.area, estimate.value) == pytest.approx((40, 0.75))
    assert estimate.standard_error == pytest.approx(0.25 * 0.75)
    assert np.isnan(design.means_within(np.ones(3), np.array([0, 0, 2]), 3)[1].share_interval).all()


def test_the_published_areas_and_margins_are_reproduced():
    mapped, observed = pairs(COUNTS)
    areas = Design(mapped, CELLS).shares(observed, 4)[:3]
    hectares = np.array([(area.value, area.margin) for area in areas]) * CELLS.sum() * 0.09
    np.testing.assert_allclose(hectares, [(21_158, 6158), (11_686, 3756), (285_770, 15_510)], atol=0.5)


@pytest.mark.parametrize(("credits", "tau"), [([[1, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1]], 0.70), (np.eye(3), 0.625)])
def test_tau_matches_figures_worked_by_hand(credits, tau):
    mapped, observed = pairs(np.array([[30, 5, 0], [10, 20, 5], [0, 5, 25]]))
    found = Design(np.zeros(100, int), np.ones(1)).tau(np.array(credits), mapped, observed)
    assert found.value == pytest.approx(tau, abs=0.005)
