"""Reports as text for people. Each also has a JSON form, which is the report itself."""

import textwrap
from bisect import bisect
from collections.abc import Mapping, Sequence
from typing import Any

from igda.agents import spending
from igda.agents.record.calls import Call
from igda.agents.record.state import StudyState
from igda.agents.settings import Settings
from igda.cli.terminal import table
from igda.graphs.belief import Interval, Outlook
from igda.graphs.errors import some
from igda.graphs.focus import FocusOutlook
from igda.graphs.scales import WHY_UNDER_HALF, Scale, on_scale, percent
from igda.graphs.variables import Edge, Variable
from igda.reports import exports
from igda.reports.causes import Cause
from igda.reports.status import Status
from igda.reports.surprises import Surprise
from igda.reports.why import EdgeHistory, Moment
from igda.study import Study
from igda.tools import KnownGraph

_LABEL_WIDTH = 17
_NEXT_LINE = "\n" + " " * _LABEL_WIDTH
_MOST_SURPRISES = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def arrow(source: str, target: str, sign: int) -> str:
    return f"{source} {'⊣' if sign < 0 else '→'} {target}"


def kind(settings: Settings) -> str:
    if settings.experiments == "perturbation":
        holding = f"hold up to {settings.hold} fixed" if settings.hold else "hold nothing"
        return f"It proposes perturbations: change one variable, {holding}, and read the rest."
    return (
        "It proposes edge tests: whether one variable affects another directly, with the others "
        "held fixed. If your experiments change one variable and read all that moves, add "
        "--experiments perturbation."
    )


def session(study: Study, known: KnownGraph | None) -> dict[str, Any]:
    perturbed = [result.round for result in study.state.evidence.perturbed]
    rounds = [
        {"round": number}
        | ({"perturbations": bisect(perturbed, number)} if perturbed else {})
        | {"tested": tested, "edges": len(edges)}
        | (known.score(edges)._asdict() if known else {})
        for number, tested, edges, _ in study.history()
    ]
    _, attributes = exports.for_a_file(study.weighed())
    edges = [edge._asdict() | about for edge, about in attributes.items()]
    return {"rounds": rounds, "edges": edges, "status": study.status()}


def session_text(session: Mapping[str, Any]) -> str:
    header = [{"f1": "F1", "shd": "SHD"}.get(name, name) for name in session["rounds"][0]]
    rounds = [
        [f"{value:.2f}" if isinstance(value, float) else value for value in row.values()]
        for row in session["rounds"]
    ]
    scale = session["status"].scale
    edges = [
        (
            arrow(row["source"], row["target"], row["sign"]),
            percent(row[scale]) if scale == "probability" else on_scale(row[scale], scale),
            row["status"],
        )
        for row in session["edges"]
    ]
    found = table(("edge found", scale, "status"), edges)
    return "\n\n".join((table(header, rounds), found, status(session["status"])))


def variables(read: Sequence[Variable]) -> str:
    return f"{count(len(read), 'variable')}: {some([variable.name for variable in read], '; ')}."


def whats_open(round_: int, open_: int, ending: str | None) -> str:
    if not open_:
        return ending or "No experiment is left."
    return f"Round {round_} has {count(open_, 'open experiment')}."


def whats_next(state: StudyState) -> str:
    text = whats_open(state.round, len(state.open_proposals), spending.ending(state))
    return f"{text} {spent}" if state.open_proposals and (spent := spending.of(state)) else text


def experiments(state: StudyState, rows: Sequence[Mapping[str, Any]]) -> str:
    lines = [whats_next(state)]
    for number, row in enumerate(rows, 1):
        cost = f" It costs {spending.amount(price)}." if (price := row.get("planned_cost")) else ""
        lines.append(f"{number:>2}. {row['question']}\n    {row['reason']}{cost}")
    return "\n".join(lines)


def settings(values: Settings) -> str:
    rows = [
        (name.replace("_", "-"), "; ".join(value) if isinstance(value, tuple) else value)
        for name, value in values
        if value not in (None, "")
    ]
    return table(("setting", "value"), rows)


def status(report: Status) -> str:
    lines = {
        "Method": report.method,
        "Judge": report.judge,
        "Data": report.data and report.data.replace("\n", " "),
        "Round": f"{report.rounds_done:,} done. "
        + whats_open(report.round, report.open, report.ending),
        "Spending": report.spending and str(report.spending),
        "Perturbations": report.perturbations
        and f"{report.perturbations:,}, of {report.perturbed:,} of {report.variables:,} variables",
        "Tested": (report.present or report.absent or report.experiments == "edge")
        and _tested(report),
        "Inconclusive": report.inconclusive and count(report.inconclusive, "pair"),
        "Knowledge": report.settled and f"settles {count(report.settled, 'pair')}",
        "Unjudged": report.unjudged
        and f"the judge gave no answer for {count(report.unjudged, 'pair')}",
        "Error rate": _error_rate(report),
        "Graph": _graph(report),
        "Cycles": _cycles(report.cycles),
    }
    if report.due:
        step = report.due.replace("_", " ")
        lines["Round"] = f"{report.rounds_done:,} done. Unfinished: {step}. `igda ask` finishes it."
    record = report.judge_record
    if said := record.said_yes + record.said_no:
        lines["Judge's record"] = (
            f"right on {record.right_yes + record.right_no:,} of {said:,} tested pairs "
            f"({record.right_yes:,} of {record.said_yes:,} yeses, "
            f"{record.right_no:,} of {record.said_no:,} noes)"
        )
    if expected := report.expected:
        lines["Expected F1"] = _interval(expected.f1, 2) + ", with its 90% interval"
        lines["Missed edges"] = _interval(expected.missed, 1)
        lines["False edges"] = _interval(expected.false, 1)
    if otherwise := report.if_fallible:
        lines["False edges"] = f"{lines['False edges']}, taking every edge test as right"
        lines["If tests err"] = (
            f"at a rate of {percent(otherwise.error_rate)}, expect {otherwise.false:.1f} false "
            f"edges, {otherwise.missed:.1f} missed and F1 {otherwise.f1:.2f}. Set your own rate "
            "with `igda set STUDY --error-rate`."
        )
    if report.focus:
        lines |= _focus(report.focus)
    if ahead := report.next_round:
        lines["Next round"] = (
            f"should confirm {ahead.edges_found:.1f} edges, mend {ahead.mistakes_mended:.1f} "
            f"mistakes and add {ahead.f1_gain:.3f} to F1"
        )
    if hidden := report.unresolved:
        lines["Cannot be known"] = _NEXT_LINE.join(
            [f"{count(len(hidden), 'edge')} with the experiments allowed", *map(str, hidden[:3])]
        )
    lines["Worth repeating"] = _surprising(report.surprising)
    lines["Warning"] = report.warning
    usage = report.usage
    if usage.calls or usage.failures:
        lines["Model calls"] = (
            f"{usage.calls:,} answered, {usage.failures:,} failed; {usage.input_tokens:,} tokens "
            f"in, {usage.output_tokens:,} out"
        ) + ("" if report.cost is None else f"; cost {report.cost:,.2f}")
    return "\n".join(
        f"{label + ':':<{_LABEL_WIDTH}}{text}" for label, text in lines.items() if text
    )


def why(report: EdgeHistory) -> str:
    place = "in" if report.predicted else "not in"
    edge = arrow(report.source, report.target, report.sign)
    level = on_scale(report.confidence, report.scale)
    is_a_chance = report.scale == "probability" and report.confidence is not None
    likely = f"{level} likely" if is_a_chance else f"at {report.scale} {level}"
    head = f"{edge} is {report.status} and {place} the graph, {likely}."
    effect = {1: "activates", -1: "inhibits"}.get(report.sign)
    head += f" If it is an edge, it {effect}." if effect else ""
    head += f"\n{WHY_UNDER_HALF}" if report.predicted and (report.confidence or 0) < 0 else ""
    head += f"\n{report.unresolved}" if report.unresolved else ""
    moments = (_moment(moment, report.scale) for moment in report.history)
    return "\n".join([head, "", f"round  {report.scale:>11}  event", *moments])


def call_in_brief(call: Call, *, header: bool) -> str:
    form = "{:>6}  {:>5}  {:<12}  {:<10}  {:>3}  {:>11}  {:>7}  {}"
    values = [reply.value for reply in call.replies]
    outcome = call.error or ", ".join(map(_value, values))
    line = form.format(
        call.id,
        call.round,
        call.node,
        call.status,
        call.attempt,
        f"{call.input_tokens}+{call.output_tokens}",
        f"{call.seconds:.2f}",
        f"{call.subject}: {textwrap.shorten(outcome, 80, placeholder=' …')}",
    )
    names = ("id", "round", "node", "status", "try", "tokens", "seconds", "edge: read as")
    return f"{form.format(*names)}\n{line}" if header else line


def call_in_full(call: Call) -> str:
    parts = [
        f"=== Call {call.id}: {call.subject}, round {call.round}, {call.node}, try {call.attempt}",
        f"{call.at}  {call.model}  {call.status}  {call.seconds:.2f} s  "
        f"{call.input_tokens} tokens in, {call.output_tokens} out  {call.parameters or ''}",
        f"--- Prompt\n{call.prompt}",
        *(
            f"--- Reply {number}, read as {_value(reply.value)}\n{reply.text}"
            for number, reply in enumerate(call.replies, 1)
        ),
        f"--- Error\n{call.error}\n" if call.error else "",
    ]
    return "\n".join(parts)


def export(file: str, removed: Sequence[Edge], cycles: Sequence[Sequence[str]]) -> str:
    lines = [f"Wrote {file}.", *(f"Removed to break a cycle: {edge}" for edge in removed)]
    if cycles:
        lines.append(f"It has cycles {_cycles(cycles)}. --dag removes edges to break them.")
    return "\n".join(lines)


def graphs(rows: Sequence[Mapping[str, Any]]) -> str:
    cells = [{**row, "priors": ", ".join(row["priors"])}.values() for row in rows]
    return table(list(rows[0]), map(list, cells))


def _tested(report: Status) -> str:
    tested = report.present + report.absent
    return (
        f"{tested:,} of {report.pairs:,} pairs ({percent(tested / report.pairs)}): "
        f"{report.present:,} present, {report.absent:,} absent"
    )


def _graph(report: Status) -> str:
    text = f"{count(report.edges, 'edge')} among {report.variables:,} variables"
    if not report.edges_under_half:
        return text
    return f"{text}, with {report.edges_under_half:,} under 50% likely{_NEXT_LINE}{WHY_UNDER_HALF}"


def _error_rate(report: Status) -> str:
    is_raised = report.error_rate > report.stated_error_rate
    reason = ", since repeats disagree" if is_raised else ""
    return f"{percent(report.error_rate)} of edge tests{reason}" if report.error_rate else ""


def _surprising(found: Sequence[Surprise]) -> str:
    shown, rest = found[:_MOST_SURPRISES], found[_MOST_SURPRISES:]
    lines = [line for each in shown for line in (str(each), f"  {each.command}")]
    return _NEXT_LINE.join([*lines, *(["and more, which --json lists"] if rest else [])])


def _focus(part: FocusOutlook) -> dict[str, str]:
    def figures(outlook: Outlook) -> str:
        return (
            f"expected F1 {_interval(outlook.f1, 2)}, missed {_interval(outlook.missed, 1)}, "
            f"false {_interval(outlook.false, 1)}"
        )

    return {
        "Focus": f"{some(part.variables)}; likely causes: {some(part.causes) or 'none'}",
        "  Causes": figures(part.expected_direct),
        "  With theirs": figures(part.expected),
    }


def _moment(moment: Moment, scale: Scale) -> str:
    aside = " (since set aside by a correction)" if moment.set_aside else ""
    event = f"{moment.kind}: {moment.detail}".removesuffix(": ") + aside
    movers = {result for cause in moment.causes for result in cause.results}
    cited = [result for result in moment.results if result not in movers]
    notes = [f"after: {some(cited, '; ')}"] if cited else []
    notes += [_cause(cause, scale) for cause in moment.causes]
    notes += [f"call {said.call}: {said.text.strip()}" for said in moment.reasoning[:3]]
    if more := moment.reasoning[3:]:
        notes.append(f"and {len(more)} more replies, which --json holds")
    confidence = "" if moment.confidence is None else on_scale(moment.confidence, scale)
    line = f"{moment.round:>5}  {confidence:>11}  {event}"
    return "\n".join([line, *(textwrap.indent(note, " " * 22) for note in notes)])


def _cause(cause: Cause, scale: Scale) -> str:
    points = f"{100 * cause.change:+.0f} points"
    change = points if scale == "probability" else f"{200 * cause.change:+.0f}"
    return f"{change} from {cause.text}: {some(cause.results, '; ')}".removesuffix(": ")


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "[" + ", ".join(f"{name} {e['probability']:.0%}" for name, e in value.items()) + "]"
    if isinstance(value, int | float):
        return on_scale(value, "confidence")
    return "unreadable" if value is None else str(value)


def _interval(interval: Interval, digits: int) -> str:
    return f"{interval.mean:.{digits}f} ({interval.low:.{digits}f} to {interval.high:.{digits}f})"


def _cycles(groups: Sequence[Sequence[str]]) -> str:
    return some([f"among {some(group)}" for group in groups], "; ")
