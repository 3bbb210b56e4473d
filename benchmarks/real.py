"""The real surveys, which are not part of the project: SOILNET_SURVEYS names their folder."""

import json
import os
from pathlib import Path

from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, SampleOptions
from soilnet.inputs.stack import open_stack
from soilnet.inputs.survey import read_survey


def folder_of(name):
    return Path(os.environ["SOILNET_SURVEYS"], name)


def tasks(kind):
    """Each survey's name with each of its columns of this kind: classes or properties."""
    for path in sorted(folder_of(".").glob("*/survey.json")):
        columns = json.loads(path.read_text(encoding="utf-8"))[kind] or []
        yield from ((path.parent.name, column) for column in ([columns] if kind == "classes" and columns else columns))


def read(name, target):
    with open_stack(folder_of(name) / "covariates", CovariateOptions(), Journal()) as stack:
        return read_survey(stack, folder_of(name) / "samples.gpkg", SampleOptions(target), Journal())
