"""What the runs will ask of chat models after the first guess. It depends on replies: a guide."""

from collections.abc import Iterable

from igda.agents import prompts
from igda.agents.calls.models import is_local
from igda.agents.observer import Estimate
from igda.evals.bench.runs import grouped
from igda.evals.bench.trials import StudyTrial, Trial

_QUESTION_TOKENS = 150
_TOKENS_A_LISTED_PAIR = 12
_REPLY_TOKENS = 250
_SUMMED = ("calls", "completions", "input_tokens", "output_tokens")


def of_trials(trials: Iterable[Trial]) -> list[Estimate]:
    return [_of(trial) for trial in trials if isinstance(trial, StudyTrial) and trial.chat_model]


def by_model(estimates: Iterable[Estimate]) -> list[Estimate]:
    return [
        Estimate(
            step="sweep",
            model=model,
            local=local,
            cost=None if parts[0].cost is None else sum(part.cost or 0 for part in parts),
            **{name: sum(getattr(part, name) for part in parts) for name in _SUMMED},
        )
        for (model, local), parts in grouped(estimates, lambda e: (e.model, e.local)).items()
    ]


def _of(trial: StudyTrial) -> Estimate:
    settings, size = trial.settings, len(trial.graph.variables)
    pairs = size * (size - 1)
    each = settings.per_round * (size - 1 if settings.batch == "source" else 1)
    # The rounds that leave something to update, each with the share of pairs that it leaves.
    left = [1 - done * each / pairs for done in range(1, trial.rounds + 1) if done * each < pairs]
    neighbours = 2 * (size - 2) if settings.neighbours == "same" else 4 * (size - 2) + 1
    local = round(each * neighbours * sum(left))
    short, whole_graph = {
        "igda": (local, 0),
        "model-selects": (local, len(left)),
        "global-update": (0, len(left)),
        "calibrated": (min(each, size) * len(left), 0),  # if every result were a surprise
    }[settings.method]
    calls = short + whole_graph
    preamble = prompts.count_tokens(prompts.preamble(settings.domain, trial.graph.variables))
    input_tokens = calls * (preamble + _QUESTION_TOKENS)
    input_tokens += whole_graph * pairs // 2 * _TOKENS_A_LISTED_PAIR
    completions = calls * settings.update_samples
    output_tokens = completions * min(_REPLY_TOKENS, settings.max_tokens or _REPLY_TOKENS)
    return Estimate(
        step=str(trial),
        model=str(trial.chat_model),
        calls=calls,
        completions=completions,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost=settings.price(input_tokens, output_tokens),
        local=is_local(settings.base_url),
    )
