// This round's open experiments, to answer by mouse or keyboard.

import { answerForm, edgeLink, experimentItem, keyHelp, RESULT_OF_KEY } from "answering.js";
import { fill, h, isTyping, link, reconcile } from "dom.js";
import { proposalEntry } from "perturbations.js";
import { canChange, change } from "session.js";
import { bareExperiment, isPerturbation, state, watch } from "store.js";
import { count, number, onScale, scaleName } from "words.js";

const KEY_MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

const costOf = ({ planned_cost: cost }) => cost > 0 && ` It costs ${number(cost)}.`;

function neighbourCard(card, step) {
  const cards = [...card.parentElement.children].filter(
    (other) => other === card || !other.querySelector("fieldset:disabled"),
  );
  return cards[cards.indexOf(card) + step];
}

/** Only the card itself takes keys, and none of them answers it. */
function perturbationCard(proposal) {
  const entry = canChange() && proposalEntry(proposal);

  function onkeydown(event) {
    if (event.target !== card) return;
    if (event.key in KEY_MOVES) neighbourCard(card, KEY_MOVES[event.key])?.focus();
    else if (event.key === "Enter") (card.querySelector("summary") ?? card).click();
    else return;
    event.preventDefault();
  }

  const card = experimentItem(
    proposal,
    { class: "experiment card", tabindex: 0, onkeydown },
    h("div.row", h("span.perturbation-name", proposal.question)),
    h("p.quiet", proposal.reason, costOf(proposal)),
    entry,
  );
  return card;
}

function edgeCard(experiment) {
  const onanswer = () =>
    (neighbourCard(card, 1) ?? neighbourCard(card, -1) ?? card.parentElement).focus();
  const answer =
    canChange() && answerForm({ ...experiment, round: state.overview.status.round }, { onanswer });

  function onkeydown(event) {
    if (isTyping(event) && ["Enter", "Escape"].includes(event.key)) card.focus();
    else if (!isTyping(event) && event.key in KEY_MOVES)
      neighbourCard(card, KEY_MOVES[event.key])?.focus();
    else return answer && answer.onkeydown(event);
    event.preventDefault();
  }

  const confidence = h("span.confidence", { title: scaleName() }, onScale(experiment.confidence));
  const card = experimentItem(
    experiment,
    { class: "experiment card", tabindex: 0, onkeydown },
    h("div.row", edgeLink(experiment), confidence),
    h("p.question", experiment.question),
    h("p.quiet", experiment.reason, costOf(experiment)),
    answer?.form,
  );
  return card;
}

const experimentCard = (row) => (isPerturbation(row) ? perturbationCard(row) : edgeCard(row));

function closeEarly({ round, open }) {
  const question = `Close round ${round} with ${count(open, "experiment")} unanswered? They may be proposed again.`;
  return link("Close the round early", () => confirm(question) && change("close", { round }));
}

export function experiments() {
  const heading = h("div.row.spread");
  const list = h("ol.experiments", { tabindex: -1 });
  const footer = h("div");
  watch(["overview"], () => {
    const { status, experiments: open, results } = state.overview;
    const told = results.filter(
      (one) => one.round === status.round && one.asked_in === one.round,
    ).length;
    const tally =
      open.length > 0 && `Round ${status.round} · ${told} of ${told + open.length} answered`;
    fill(heading, h("h2", "Next experiments"), h("span.quiet", tally));
    reconcile(list, open, (row) => [status.round, bareExperiment(row)], experimentCard);
    if (document.activeElement === list) list.firstElementChild?.focus();
    const keys = !open.every(isPerturbation) && keyHelp([...RESULT_OF_KEY, ["n", "note"]]);
    const none = status.due
      ? "The next ones come when the update is finished."
      : (status.ending ?? "No experiment is left.");
    fill(
      footer,
      open.length ? canChange() && [keys, told > 0 && closeEarly(status)] : h("p.quiet", none),
    );
  });
  return h("section", heading, list, footer);
}
