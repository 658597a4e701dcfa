"""Says which judge is behind a study's confidences."""

from igda.agents.record.state import StudyState
from igda.agents.settings import EMBEDDED, RECORDED


def description(state: StudyState) -> str:
    def named(judge: str) -> str:
        if judge == RECORDED:
            return f"recorded ({state.prior})"
        return "embedded (MiniLM similarity, not a language model)" if judge == EMBEDDED else judge

    first = state.guessed_by or [state.first_judge]
    text = ", then ".join(map(named, first))
    if state.update_judge not in (first[-1], RECORDED):
        text += f"; updates by {named(state.update_judge)}"
    return text


def warning(state: StudyState) -> str | None:
    if state.first_judge != EMBEDDED or state.prior:
        return None
    return (
        "The judge is the embedded one: it compares descriptions by MiniLM similarity. It is not "
        "a language model and knows no direction. For better guesses, name one: --model "
        "gpt-5-mini, or --model NAME --base-url http://localhost:11434/v1 for a local server."
    )
