// This round's open experiments, to answer by mouse or keyboard.

import { answerForm, edgeCard, edgeLink } from "answering.js";
import { fill, h, isTyping, link, reconcile } from "dom.js";
import { canChange, change } from "session.js";
import { state, watch } from "store.js";
import { count, signed } from "words.js";

const KEY_MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const KEY_HELP = { P: "present", A: "absent", I: "inconclusive", N: "note" };

function neighbourCard(card, step) {
  const cards = [...card.parentElement.children].filter(
    (other) => other === card || !other.querySelector(":disabled"),
  );
  return cards[cards.indexOf(card) + step];
}

function experimentCard(experiment) {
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

  const confidence = h(
    "span.confidence",
    { title: "Confidence, from −100 to +100" },
    signed(experiment.confidence),
  );
  const card = edgeCard(
    experiment,
    { class: "experiment card", tabindex: 0, onkeydown },
    h("div.row", edgeLink(experiment), confidence),
    h("p.quiet", experiment.reason),
    answer?.form,
  );
  return card;
}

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
    reconcile(list, open, ({ source, target }) => [status.round, source, target], experimentCard);
    if (document.activeElement === list) list.firstElementChild?.focus();
    const keys = Object.entries(KEY_HELP).map(([name, text]) => h("span", h("kbd", name), text));
    const none = status.due
      ? "The next ones come when the update is finished."
      : "No experiment is left.";
    fill(
      footer,
      open.length
        ? canChange() && [h("p.keys.quiet.wrap", keys), told > 0 && closeEarly(status)]
        : h("p.quiet", none),
    );
  });
  return h("section", heading, list, footer);
}
