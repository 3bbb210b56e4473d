"""What a run has to tell its user. The library never prints: fronts listen to a journal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Topic = Literal["covariates", "samples", "model", "validation", "map", "status"]


@dataclass(frozen=True)
class Notice:
    """One line on a choice made for the user or, as a warning, on something they should look into.

    The topic `status` is for the moment only, and is not kept for the report.
    """

    topic: Topic
    text: str
    warning: bool = False


@dataclass
class Journal:
    """Keeps a run's notices for the report, and passes them and its progress on as they come."""

    on_notice: Callable[[Notice], None] = lambda notice: None
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    _heard: dict[Notice, None] = field(default_factory=dict)

    @property
    def notices(self) -> list[Notice]:
        return [notice for notice in self._heard if notice.topic != "status"]

    def note(self, topic: Topic, text: str) -> None:
        self._add(Notice(topic, text))

    def warn(self, topic: Topic, text: str) -> None:
        self._add(Notice(topic, text, warning=True))

    def progress(self, stage: str, done: int, total: int) -> None:
        self.on_progress(stage, done, total)

    def _add(self, notice: Notice) -> None:
        if notice not in self._heard:
            self._heard[notice] = None
            self.on_notice(notice)
