"""First guesses. Each is made once, by a `Study`, and handed to the runs as their prior."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from igda import bundled
from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.observer import Estimate, Observer
from igda.agents.settings import Settings
from igda.evals.bench.folder import Folder, start_study
from igda.evals.bench.runs import GOOD_F1, Spent
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.metrics import score_masks, true_mask
from igda.graphs.priors import Prior
from igda.inputs import prior_from
from igda.study import Study

_SHAPE_A_GUESS = {"samples", "temperature", "max_tokens", "context_tokens"}


class JudgeSpec(NamedTuple):
    """Names a chat model, a recording, or else the embedded judge."""

    model: str | None = None
    base_url: str | None = None
    recording: str | None = None

    @classmethod
    def named(cls, text: str, base_url: str | None) -> Self:
        """MODEL, MODEL@URL, embedded, a bundled recording, or a file or folder of priors."""
        if text == EmbeddedJudge.name:
            return cls()
        model, at, rest = text.partition("@http")
        if not at and (text in bundled.RECORDINGS or Path(text).exists()):
            return cls(recording=text)
        checked = Settings().changed(
            {"model": model, "base_url": f"http{rest}" if at else base_url}
        )
        return cls(checked.model, checked.base_url)

    def __str__(self) -> str:
        return self.model or self.recording or EmbeddedJudge.name

    def prior_file(self, graph: str) -> Path | None:
        if self.recording is None:
            return None
        if self.recording not in bundled.RECORDINGS and Path(self.recording).is_dir():
            return Path(self.recording, f"{graph}.json")
        return bundled.prior_file(self.recording, graph)


class FirstGuess(BaseModel):
    graph: str
    by: JudgeSpec
    judge: str
    """As figures and tables name it."""
    form: str
    """How the judge was asked, where that differs from the usual."""
    prior: Prior
    f1: float
    """With the confidences taken at face value."""
    spent: Spent

    @property
    def right_from_the_start(self) -> bool:
        return self.f1 >= GOOD_F1


class Guesses:
    """With no observer it is a dry run: `estimates` says what asking chat models would take."""

    def __init__(self, settings: Settings, folder: Folder, observer: Observer | None) -> None:
        self.made: dict[Path, FirstGuess] = {}
        self.estimates: list[Estimate] = []
        self._settings = settings
        self._folder = folder
        self._observer = _ProgressOnly(observer)
        self._dry_run = observer is None

    def of(
        self, graph: DescribedGraph, judge: JudgeSpec, form: str = "", method: str = "static"
    ) -> FirstGuess:
        """`method` decides how a chat model is asked: by pair, or by list for calibrated."""
        file = judge.prior_file(graph.name)
        inputs: dict[str, Any] = {
            "variables": graph.variables,
            "domain": graph.domain,
            "method": method,
            "model": judge.model,
            "base_url": judge.base_url,
            "prior": prior_from(file),
            **self._settings.model_dump(include=_SHAPE_A_GUESS),
        }
        path = self._folder.study(f"{graph.name} first guess {judge} {form}", inputs)
        if path not in self.made:
            with self._study(path if judge.model else None, inputs) as study:
                self.made[path] = _read(study, graph, judge, form)
                self.estimates += [study.estimate] if study.estimate else []
        return self.made[path]

    def _study(self, path: Path | None, inputs: dict[str, Any]) -> Study:
        dry_run = self._dry_run and path is not None
        try:
            return start_study(
                path, self._settings, dry_run=dry_run, observer=self._observer, **inputs
            )
        except IgdaError as error:
            if inputs["model"] or inputs["prior"]:
                raise
            raise IgdaError(
                f"{error}\nWith no download at all: add --prior simulated --methods static random "
                "calibrated."
            ) from None


def _read(study: Study, graph: DescribedGraph, by: JudgeSpec, form: str) -> FirstGuess:
    evidence, judge = study.state.evidence, study.status().judge
    # Not `confidences()`, which for the calibrated method is already the belief's.
    signed = evidence.guessed
    answered = ~np.isnan(signed)
    pairs = zip(evidence.edges(answered), signed[answered].tolist(), strict=True)
    return FirstGuess(
        graph=graph.name,
        by=by,
        judge=judge,
        form=form,
        prior=Prior(source=judge, confidences=[(*edge, value) for edge, value in pairs]),
        f1=score_masks(signed >= 0, true_mask(graph)).f1,
        spent=Spent().plus(study.trace()),
    )


class _ProgressOnly(Observer):
    """The sweep has asked for approval already, and need not repeat a notice for each graph."""

    def __init__(self, observer: Observer | None) -> None:
        self._observer = observer
        self._said: set[str] = set()

    def notice(self, message: str) -> None:
        if self._observer and message not in self._said:
            self._said.add(message)
            self._observer.notice(message)

    def progress(self, step: str, done: int, total: int | None) -> None:
        if self._observer:
            self._observer.progress(step, done, total)
