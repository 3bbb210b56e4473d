"""From rasters and field samples to a result folder."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from soilnet.assessment.explanations import explain_map
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.inputs.stack import Stack, open_stack
from soilnet.inputs.survey import read_survey
from soilnet.mapping.products import products_for
from soilnet.model.file import CONFIDENTIAL, MODEL_FILE, save_model
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.folder import fingerprint, result_folder
from soilnet.outputs.report.findings import Findings, Json
from soilnet.outputs.report.write import write_report
from soilnet.outputs.sample_predictions import write_sample_predictions
from soilnet.rasters.run import check_space
from soilnet.training.config import SETTINGS_FILE, write_config
from soilnet.training.settings import Settings
from soilnet.workflows.rasters import write_map
from soilnet.workflows.training import Trained, check_settings, train_model


@dataclass(frozen=True)
class Choices:
    """All that decides what a run's map will be."""

    settings: Settings = field(default_factory=Settings)
    covariates: CovariateOptions = field(default_factory=CovariateOptions)
    samples: SampleOptions = field(default_factory=SampleOptions)

    @property
    def files(self) -> list[Path]:
        named = self.covariates.like, self.covariates.mask, self.samples.legend, self.samples.horizons
        return [Path(path) for path in named if path is not None]

    def flat(self) -> Json:
        return self.settings.flat() | asdict(self.covariates) | asdict(self.samples)


def map_soils(
    covariates: Path,
    samples: Path,
    output: Path,
    choices: Choices | None = None,
    run: RunOptions | None = None,
    journal: Journal | None = None,
    rasters: bool = True,
) -> Json:
    """Train, validate, score every cell and report. Return the contents of `report.json`."""
    covariates, samples = Path(covariates), Path(samples)
    choices, run, journal = choices or Choices(), run or RunOptions(), journal or Journal()
    check_settings(choices.settings, choices.samples)
    with open_stack(covariates, choices.covariates, journal) as stack, announcing_compilation(journal):
        files = [*stack.files, samples, *choices.files]
        with result_folder(Path(output), run, [covariates, *files], fingerprint(files, choices, run.float32)) as folder:
            survey = read_survey(stack, samples, choices.samples, journal)
            if rasters:
                check_space(stack.grid, products_for(survey.target, run.float32), folder, survey.area.cells)
            trained = train_model(survey, choices.settings, run.workers, journal)
            save_model(trained.model, folder / MODEL_FILE)
            write_config(folder / SETTINGS_FILE, choices.flat(), run)
            if trained.model.spatial:
                journal.note("model", CONFIDENTIAL)
            write_sample_predictions(folder, survey, trained.validation)
            findings = _findings(
                trained, stack, choices, {"covariates": covariates.resolve().name, "samples": samples.name}
            )
            if rasters:
                findings = write_map(folder, trained.model, stack, findings, run, journal)
            return write_report(folder, replace(findings, notices=journal.notices))


def _findings(trained: Trained, stack: Stack, choices: Choices, inputs: dict[str, str]) -> Findings:
    survey, model = trained.survey, trained.model
    return Findings(
        stack.grid,
        survey.target,
        stack.describe(),
        settings=choices.flat(),
        inputs=inputs,
        survey=survey,
        validation=trained.validation,
        outside_share=float(1 - model.applicability.inside(survey.area.patterns).mean()),
        model=model.describe(),
        explanations=explain_map(survey, trained.validation, model.predictor, trained.importance),
    )
