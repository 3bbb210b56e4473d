"""What a user may choose about training. Imports nothing heavy, so that `--help` is quick."""

from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, Literal, get_args

from soilnet.core.errors import UsageError
from soilnet.training.recipe import PROTOCOLS, Recipe, overlay
from soilnet.training.setting_types import Within, annotations_of, checked

Scheme = Literal["knndm", "random", "blocks", "group", "split"]
SCHEMES = get_args(Scheme)


@dataclass(frozen=True, init=False)
class Settings:
    """Takes the keywords in `NAMES`: these fields, and those of a `Recipe`. None stands for a keyword not given.

    Any setting of a recipe asks for a classical network in place of the default committee.

    >>> settings = Settings(trainer="quickprop", seed=3)
    >>> settings.recipe.hidden, settings.spatial
    (12, False)
    """

    seed: Annotated[int, Within(0)] = 0
    spatial: bool = True
    """Whether the model may draw on location and on the samples nearby. A classical one does only if asked."""
    balance: bool = False
    """Treat the soil types as equally common, so that rare ones reach the map."""
    validation: Scheme = "knndm"
    folds: Annotated[int, Within(2, 100)] | None = None
    """By default ten for a small survey and five for a large one."""
    compare_forest: bool = False
    by: str | None = None
    """A categorical layer, each of whose categories gets a model of its own."""
    stability: Annotated[int, Within(0, 100)] = 0
    """How many more times to split and train, to see how far the result moves."""
    recipe: Recipe | None = None

    def __init__(self, **keywords: Any) -> None:
        given = checked({name: v for name, v in keywords.items() if v is not None}, annotations_of(Settings, Recipe))
        if classical := {name: given.pop(name) for name in annotations_of(Recipe) if name in given}:
            preset = PROTOCOLS.get(classical.get("protocol", ""), {})
            given["recipe"] = Recipe(**overlay(_chosen(given.get("recipe")) | preset, classical))
        defaults = {each.name: each.default for each in fields(self)} | {"spatial": "recipe" not in given}
        vars(self).update(defaults | given)
        if self.by is not None and self.balance:
            raise UsageError("--balance would map soil types in domains that have none of them. Leave out it or --by.")

    def flat(self) -> dict[str, Any]:
        """Keywords that give these settings again."""
        return {name: value for name, value in vars(self).items() if name != "recipe"} | _chosen(self.recipe)


def _chosen(recipe: Recipe | None) -> dict[str, Any]:
    return {name: value for name, value in asdict(recipe).items() if value is not None} if recipe else {}


NAMES = frozenset(annotations_of(Settings, Recipe))
