"""Decide which bands become layers, and of what kind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from soilnet.core.covariates import Kind, Layer
from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, usable_cores
from soilnet.core.threads import in_parallel
from soilnet.core.wording import listing
from soilnet.inputs import limits
from soilnet.inputs.probing import Probe, probe_bands
from soilnet.rasters.bands import Band
from soilnet.rasters.handles import Handles

BANDS_AT_ONCE = 16


def choose_bands(
    bands: dict[str, Band], source: Path, options: CovariateOptions
) -> tuple[dict[str, Band], dict[str, Kind]]:
    """The bands that are not excluded, and the kinds that the user has set."""
    # A file that will not open has no band, and may be excluded all the same.
    files = {name for path in source.glob("*") for name in (path.name, path.stem)}
    excluded = _named(bands, options.exclude, "--exclude", known=files)
    categorical = _named(bands, options.categorical, "--categorical")
    continuous = _named(bands, options.continuous, "--continuous")
    if both := categorical & continuous:
        raise UsageError(f"{listing(sorted(both))} cannot be both --categorical and --continuous.")
    kept = {name: band for name, band in bands.items() if name not in excluded}
    if not kept:
        raise UsageError(f"--exclude leaves no layer of {source}.")
    limits.refuse_past(limits.LAYERS, len(kept), source, "layers", "Leave some out with --exclude.")
    kinds: dict[str, Kind] = dict.fromkeys(categorical, "categorical")
    return kept, kinds | dict.fromkeys(continuous, "continuous")


def choose_layers(bands: dict[str, Band], kinds: dict[str, Kind], handles: Handles, journal: Journal) -> list[Probe]:
    return usable_layers(_probe(bands, kinds, handles), journal)


def usable_layers(probes: list[Probe], journal: Journal) -> list[Probe]:
    """The layers that can tell soils apart."""
    for probe in probes:
        _check(probe, journal)
    if constant := [probe.layer.name for probe in probes if probe.is_uniform]:
        journal.note("covariates", f"Left out, being constant: {listing(constant)}.")
    probes = [probe for probe in probes if not probe.is_uniform]
    if not probes:
        raise DataError(f"Every layer is constant ({listing(constant)}), so there is nothing to map from.")
    for kind, label in (("categorical", "Categorical layers"), ("circular", "Directions, read as compass degrees")):
        if names := [probe.layer.name for probe in probes if probe.layer.kind == kind]:
            journal.note("covariates", f"{label}: {listing(names, 30)}.")
    for layer in (probe.layer for probe in probes if probe.layer.doubtful):
        other = "continuous" if layer.kind == "categorical" else "categorical"
        journal.warn(
            "covariates",
            f"{layer.name} could be categories or a rounded quantity. It is taken as {layer.kind}, and never "
            f"interpolated; if that is wrong, give --{other} {layer.name}.",
        )
    return probes


def match_layers(
    layers: Sequence[Layer], bands: dict[str, Band], source: Path, handles: Handles, journal: Journal
) -> list[Probe]:
    probes = _probe(namesakes(layers, bands, source, journal), {layer.name: layer.kind for layer in layers}, handles)
    for probe in probes:
        _check(probe, journal)
    return [replace(probe, layer=layer) for probe, layer in zip(probes, layers, strict=True)]


def namesakes(layers: Sequence[Layer], bands: dict[str, Band], source: Path, journal: Journal) -> dict[str, Band]:
    """The bands that a model's layers name, in the model's order."""
    matched = {layer.name: _namesake(layer.name, bands) for layer in layers}
    if lacking := [name for name, band in matched.items() if band is None]:
        raise DataError(
            f"{source} lacks layers that the model needs: {listing(lacking, 50)}. Layers are matched by name.\n"
            f"  the model's: {listing(matched, 50)}\n  found: {listing(bands, 50)}"
        )
    used = {name: band for name, band in matched.items() if band is not None}
    if spare := [name for name, band in bands.items() if band not in used.values()]:
        journal.note("covariates", f"Not used by the model: {listing(spare)}.")
    return used


def _namesake(name: str, bands: dict[str, Band]) -> Band | None:
    """A layer that went by its file's whole name, to avoid a clash, is still that file."""
    alike = [band for other, band in bands.items() if name.casefold() in (other.casefold(), band.path.name.casefold())]
    return bands.get(name, alike[0] if len(alike) == 1 else None)


def _named(bands: dict[str, Band], names: Sequence[str], option: str, known: set[str] | None = None) -> set[str]:
    """The layers that these names mean. A file's name means all its bands."""
    chosen = set()
    for name in names:
        in_file = {layer for layer, band in bands.items() if name in (band.path.name, band.path.stem)}
        found = {name} if name in bands else in_file or {layer for layer in bands if layer.lower() == name.lower()}
        if not found and name not in (known or ()):
            raise UsageError(f"{option} {name}: there is no such layer. The layers are {listing(bands, 50)}.")
        chosen |= found
    return chosen


def _probe(bands: dict[str, Band], kinds: dict[str, Kind], handles: Handles) -> list[Probe]:
    by_file = defaultdict(list)
    for name, band in bands.items():
        by_file[band.address].append(name)
    jobs = [names[at : at + BANDS_AT_ONCE] for names in by_file.values() for at in range(0, len(names), BANDS_AT_ONCE)]

    def look(names: list[str]) -> list[Probe]:
        with handles.borrow(bands[names[0]].address) as dataset:
            return probe_bands(dataset, {name: bands[name] for name in names}, kinds)

    probes = {probe.layer.name: probe for found in in_parallel(look, jobs, min(usable_cores(), 4)) for probe in found}
    return [probes[name] for name in bands]


def _check(probe: Probe, journal: Journal) -> None:
    name = probe.layer.name
    if probe.is_uniform and np.isnan(probe.minimum):
        raise DataError(f"The layer {name} ({probe.band.path}) has no value in any cell. Leave it out with --exclude.")
    if probe.untagged:
        fills = listing(f"{fill:.7g}" for fill in probe.untagged)
        journal.note("covariates", f"In {name}, {fills} is far from all other values and is read as missing.")
    if probe.categories is not None:
        advice = f"Renumber or merge them, or give --continuous {name} or --exclude {name}."
        limits.refuse_past(limits.CATEGORIES, probe.categories, f"The layer {name}", "categories", advice)
        if max(-probe.minimum, probe.maximum) >= limits.LARGEST_CODE:
            raise DataError(f"The layer {name} has category codes past the limit of {limits.LARGEST_CODE:,}. {advice}")
