// The slider that goes back through the rounds. Its last stop is the study as it is now.

import { PRESENT } from "answering.js";
import { button, fill, h } from "dom.js";
import { isInGraph, shownFrame } from "scene.js";
import { source } from "session.js";
import { isPerturbation, set, state, watch } from "store.js";
import { toastError } from "toast.js";
import { count, roundName } from "words.js";

const PLAY_MS = 900;

function caption() {
  const { round, standings, tested } = shownFrame();
  const edges = count(Object.values(standings).filter(isInGraph).length, "edge");
  const tests = tested.filter((row) => !isPerturbation(row));
  const found = tests.filter(({ result }) => PRESENT.includes(result)).length;
  const facts = [
    edges,
    tests.length < tested.length && count(tested.length - tests.length, "perturbation"),
    tests.length > 0 && `${found} of ${tests.length} found present`,
  ];
  const name = h("strong", round === null ? "Now" : roundName(round));
  return [name, ` · ${facts.filter(Boolean).join(", ")}`];
}

export function replay() {
  const slider = h("input", { type: "range", min: 0, "aria-label": "Round", oninput: show });
  const label = h("output");
  const play = button("Replay", () => (playing ? stop() : start()), { class: "play" });
  const frames = new Map();
  let playing = null;
  let isLoading = false;

  const wanted = () => state.overview.rounds[slider.valueAsNumber];

  /** One frame loads at a time, so a drag skips the rounds that it has already passed. */
  async function show() {
    if (isLoading) return;
    isLoading = true;
    try {
      for (let number; (number = wanted()) !== undefined && !frames.has(number);) {
        frames.set(number, await source.get("frame", { number }));
      }
      set({ past: frames.get(wanted()) ?? null });
    } catch (error) {
      stop();
      toastError(error);
    }
    isLoading = false;
  }

  async function start() {
    const run = (playing = {});
    fill(play, "Pause");
    if (!state.past) slider.value = 0;
    await show();
    while (state.past) {
      await new Promise((resume) => setTimeout(resume, PLAY_MS));
      if (playing !== run) return;
      slider.stepUp();
      await show();
    }
    stop();
  }

  function stop() {
    playing = null;
    fill(play, "Replay");
  }

  watch(["overview", "past"], () => {
    slider.max = state.overview.rounds.length;
    if (!state.past && !isLoading) slider.value = slider.max;
    slider.disabled = play.disabled = !state.overview.rounds.length;
    slider.setAttribute("aria-valuetext", fill(label, caption()).textContent);
  });
  watch(["past"], () => state.past || (slider.value = slider.max));
  return h("div.replay.row", play, slider, label);
}
