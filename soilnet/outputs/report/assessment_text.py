"""An assessment in words, for its page and for the terminal, from the contents of `assessment.json`."""

from collections.abc import Sequence

from soilnet.core.wording import counted, in_columns, listing, number, percent
from soilnet.outputs.report.findings import Json
from soilnet.outputs.report.page import area, decimal
from soilnet.outputs.report.summary import Verdict


def summary_lines(assessment: Json) -> list[str]:
    found, rows = verdict(assessment), class_rows(assessment)
    return [found.headline, *found.remarks, *(["", *in_columns(rows)] if rows else [])]


def verdict(assessment: Json) -> Verdict:
    figures, design, samples = assessment["validation"], assessment["design"], assessment["samples"]
    if not figures:
        return Verdict(
            "These samples cannot judge the map: every usable one lies where a sample was used in training.",
            ["Use samples collected apart from those, or see the cross-validation in the map’s own report."],
            warning=True,
        )
    headline, *remarks = _soil_types(assessment) if assessment["classes"] else _property(assessment)
    if design:
        remarks.append(
            f"These are design-based estimates for {area(design['area'])}, on your word that the "
            f"{counted(samples['used'], 'sample')} were a {design['name']} random sample of it."
        )
    else:
        remarks.append(
            "The figures describe these samples, and the whole map only as far as they resemble it. "
            "If they were drawn at random, say how with --design."
        )
    if samples["from_polygons"]:
        remarks.append("The samples are cells of polygons, so this is agreement with their map, not accuracy.")
    return Verdict(headline, remarks, warning=False)


def class_rows(assessment: Json) -> list[list[str]]:
    """The table of soil types as text, its header first; empty for a property."""
    design = assessment["design"]
    header = ["Soil type", "Samples", "User’s accuracy", "Producer’s accuracy"]
    rows = [header + ["Mapped area", "Estimated area"] * bool(design)]
    for each in assessment["classes"]:
        row = [each["label"], f"{each['samples_observed']:,}"]
        row += [
            _share(each[key]["value"], each[key].get("interval")) for key in ("users_accuracy", "producers_accuracy")
        ]
        if design:
            sizes = each["mapped_area"], each["area"]["value"], *each["area"]["interval"]
            mapped, estimated, low, high = (area(size, design["area"]) for size in sizes)
            row += [mapped, f"{estimated} ({low.split()[0]}–{high.split()[0]})"]
        rows.append(row)
    return rows if assessment["classes"] else []


def _share(value: float | None, interval: Sequence[float] | None) -> str:
    if value is None or interval is None:
        return percent(value)
    return f"{percent(value)} ({'–'.join(percent(end).removesuffix('%') for end in interval)})"


def _scope(assessment: Json) -> str:
    if design := assessment["design"]:
        return "its area" if design["map_share"] > 1 - 1e-9 else "the area that was sampled"
    return counted(assessment["samples"]["used"], "independent sample")


def _soil_types(assessment: Json) -> list[str]:
    figures, stated = assessment["validation"], assessment["stated"].get("overall_accuracy")
    low, high = (percent(end, 1) for end in figures["overall_accuracy_interval"])
    where = _scope(assessment)
    lines = [
        f"Overall accuracy: the map shows the right soil type at {percent(figures['overall_accuracy'], 1)} of {where} "
        f"(95% interval {low} to {high}).",
        f"Kappa is {decimal(figures['kappa'])}. Always guessing the commonest type scores "
        f"{percent(figures['commonest_share'])}."
        + (f" Cross-validation had stated {percent(stated)}." if stated else ""),
    ]
    if "tau" in figures:
        weighted = percent(figures["weighted_accuracy"], 1)
        lines.append(f"With partial credit, weighted accuracy is {weighted} and tau is {decimal(figures['tau'], 3)}.")
    if unknown := [each["label"] for each in assessment["classes"] if not each["in_legend"]]:
        lines.append(f"The map’s legend lacks {listing(unknown)}; samples of those count as wrong.")
    return lines


def _property(assessment: Json) -> list[str]:
    figures, stated = assessment["validation"], assessment["stated"].get("rmse")

    def with_interval(name: str) -> str:
        return f"{number(figures[name])} (95% interval {' to '.join(map(number, figures[f'{name}_interval']))})"

    name, design = assessment["target"]["name"], assessment["design"]
    lines = [
        f"The mapped {name} has an RMSE of {with_interval('rmse')} over {_scope(assessment)}.",
        f"Its bias is {with_interval('bias')}, and R² is {decimal(figures['r2'])}."
        + (f" Cross-validation had stated an RMSE of {number(stated)}." if stated else ""),
        f"The map’s 90% intervals hold {percent(figures['coverage'])} of what was observed.",
    ]
    return lines + [f"The true mean of {name} is estimated at {with_interval('observed_mean')}."] * bool(design)
