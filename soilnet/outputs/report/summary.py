"""How far to trust a map, in the few sentences that open its report and end its run."""

from dataclasses import dataclass

from soilnet.core.wording import counted, length, listing, number, percent
from soilnet.outputs.report.findings import Json

FOREST = {
    "better": "this map is clearly ahead",
    "level": "the difference is within chance",
    "worse": "the forest is clearly ahead",
}
NOTABLE_SHARE = 0.05
NOTABLY_FARTHER = 1.5


@dataclass(frozen=True)
class Verdict:
    headline: str
    remarks: list[str]
    warning: bool
    """Whether the map has failed to show that it beats guessing."""


def summary_lines(report: Json) -> list[str]:
    """The verdict, and then what qualifies it, from the contents of `report.json`."""
    found = verdict(report)
    return [found.headline, *found.remarks]


def verdict(report: Json) -> Verdict:
    validation = report["validation"]
    if validation["scheme"] is None:
        headline = "This map comes from a saved model, and has not been tested here."
        where = "The model’s own report gives its accuracy where it was trained; soilnet assess tests this map."
        return Verdict(headline, _present(where, _outside(report), _never_mapped(report)), warning=False)
    classes = report["target"]["task"] == "classes"
    estimate, guess = _accuracy(report) if classes else _error(report)
    failure = _failure(validation, classes)
    remarks = _present(
        estimate if failure else None,
        guess,
        _outside(report),
        _flattered(validation) or _beyond(validation),
        _location(report),
        _forest(validation),
        _never_mapped(report),
    )
    return Verdict(failure or estimate, remarks, warning=bool(failure))


def _present(*sentences: str | None) -> list[str]:
    return [sentence for sentence in sentences if sentence]


def _failure(validation: Json, classes: bool) -> str | None:
    guess = validation["guess"]
    if guess["map_is"] == "better":
        return None
    ahead = (
        validation["overall_accuracy"] > guess["overall_accuracy"] if classes else validation["rmse"] < guess["rmse"]
    )
    if ahead:
        return "This map is not clearly better than guessing: its lead could be chance. Treat it with great caution."
    return "This map is no better than guessing. Do not rely on it."


def _accuracy(report: Json) -> tuple[str, str]:
    validation = report["validation"]
    low, high = map(percent, validation["overall_accuracy_interval"])
    figure = f"about {percent(validation['overall_accuracy'])} of places (95% interval {low} to {high})"
    estimate = f"{_expect(report)} the map to show the right soil type at {figure}."
    if report["samples"]["from_polygons"]:
        estimate = f"The map agrees with held-out polygons at {figure}. That is agreement with their map, not accuracy."
    guess = validation["guess"]
    return estimate, f"Always guessing the commonest type, {guess['label']}, scores {_score(guess)}."


def _error(report: Json) -> tuple[str, str]:
    validation = report["validation"]
    low, high = map(number, validation["rmse_interval"])
    figure = f"about {number(validation['rmse'])} (RMSE; 95% interval {low} to {high})"
    estimate = f"{_expect(report)} the mapped {report['target']['name']} to be off by {figure}."
    if report["samples"]["from_polygons"]:
        estimate = (
            f"The map differs from held-out polygons by {figure}. That is agreement with their map, not accuracy."
        )
    guess = (
        f"Always guessing the mean scores {_score(validation['guess'])}. "
        f"The map’s 90% intervals hold {percent(validation['interval']['coverage'])} of held-out samples."
    )
    return estimate, guess


def _expect(report: Json) -> str:
    """The headline is often quoted alone, so it must not claim the part that no fold speaks for."""
    return "On land like that sampled, expect" if report["map"]["outside_share"] >= NOTABLE_SHARE else "Expect"


def _score(figures: Json) -> str:
    return f"an RMSE of {number(figures['rmse'])}" if "rmse" in figures else percent(figures["overall_accuracy"])


def _outside(report: Json) -> str:
    share = report["map"]["outside_share"]
    if not share:
        return "The whole area resembles the training samples: none of it is outside the area of applicability."
    return (
        f"{percent(share)} of the area is unlike any training sample (outside the area of applicability). "
        "No validation speaks for that part."
    )


def _flattered(validation: Json) -> str | None:
    """The default folds are weighted to the map's distances; those that a user asks for are not."""
    tested, mapped = (validation["distances"][key] for key in ("held_out_median", "map_median"))
    if validation["scheme"] == "knndm" or mapped < NOTABLY_FARTHER * tested:
        return None
    return (
        f"These folds may flatter the map: they test it {length(tested)} from a sample, and its typical cell is "
        f"{length(mapped)} from one. The default --validation matches the two."
    )


def _beyond(validation: Json) -> str | None:
    share = validation["distances"]["map_share_beyond"]
    if share < NOTABLE_SHARE:
        return None
    return f"{percent(share)} of the area is farther from a sample than any test was, so the map may be worse there."


def _location(report: Json) -> str | None:
    if not report["model"].get("spatial"):
        return None
    alone = report["validation"].get("covariates_only")
    text = "The map draws on location as well as covariates"
    if not alone:
        return f"{text}."
    advice = " That is clearly better: try --no-spatial." if alone["map_is"] == "worse" else ""
    return f"{text}; the covariates alone score {_score(alone)}.{advice}"


def _forest(validation: Json) -> str | None:
    forest = validation.get("forest")
    return forest and f"A random forest on the same folds scores {_score(forest)}: {FOREST[forest['map_is']]}."


def _never_mapped(report: Json) -> str | None:
    labels = [each["label"] for each in report["classes"] if each["mapped_area"] == 0]
    return f"The map never shows {counted(len(labels), 'soil type')}: {listing(labels, 5)}." if labels else None
