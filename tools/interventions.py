"""Answers experiments from a screen: control rows, and rows where a variable was perturbed."""

from collections.abc import Sequence

from igda.graphs.data.cells import TableLike, as_cells
from igda.graphs.data.screen import read_screen
from igda.graphs.errors import IgdaError, some
from igda.graphs.experiments import Experiment, Perturbation
from igda.graphs.outcomes import Outcome
from igda.graphs.variables import Edge, VariablesLike, as_variables, known_edge


class Interventions:
    """Present, absent or inconclusive, with the target's other likely causes held fixed.

    `column` names each row's perturbed variable, and is blank or "control" for a control.
    `false_discovery_rate` bounds the expected share of a batch's "present" answers that are wrong,
    and also the chance that an effect of `relevant_effect` standard deviations is called absent.

    It assumes independent rows, perturbations that act on their variable alone, no feedback, and
    a column for every mediator and for every common cause of a mediator and the target.
    """

    def __init__(
        self,
        table: TableLike,
        variables: VariablesLike,
        *,
        column: str | None = None,
        false_discovery_rate: float = 0.05,
        relevant_effect: float = 0.3,
    ) -> None:
        from igda.graphs.data.effects import Effects  # scipy is slow to load

        if not 0 < false_discovery_rate < 1:
            raise IgdaError(
                f"The false discovery rate must be between 0 and 1, not {false_discovery_rate}."
            )
        if not relevant_effect > 0:
            raise IgdaError(f"The relevant effect must be above 0, not {relevant_effect}.")
        variables = as_variables(variables)
        self._names = {variable.name for variable in variables}
        self._screen = read_screen(as_cells(table), variables, column)
        self._effects = Effects(self._screen)
        self._rate, self._relevant = false_discovery_rate, relevant_effect

    def __call__(self, experiments: Sequence[Experiment]) -> dict[Edge, Outcome]:
        from scipy.stats import false_discovery_control

        edges = [each for each in experiments if not isinstance(each, Perturbation)]
        if len(edges) < len(experiments):
            raise IgdaError("A table of interventions answers edge tests: use --experiments edge.")
        answers: dict[Edge, Outcome] = {known_edge(*edge, self._names): None for edge in edges}
        effects = {e: found for e in answers if (found := self._effects.of(e, self._relevant))}
        adjusted = false_discovery_control([effect.p_none for effect in effects.values()])
        for (edge, effect), q in zip(effects.items(), adjusted, strict=True):
            if q <= self._rate:
                answers[edge] = True
            elif effect.p_relevant <= self._rate < effect.p_none:
                answers[edge] = False
        return answers

    def summary(self) -> str:
        """What was matched and what was left out."""
        screen = self._screen
        lines = [
            f"{screen.controls.sum():,} control rows, and {(~screen.controls).sum():,} rows that "
            f"perturb {len(screen.rows)} of {len(self._names)} variables."
        ]
        if never := sorted(self._names - screen.rows.keys()):
            lines.append(f"Never perturbed, so their effects stay inconclusive: {some(never)}.")
        return "\n".join([*lines, *screen.report.remarks()])
