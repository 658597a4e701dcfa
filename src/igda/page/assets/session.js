// Keeps the page in step with the study, and sends the user's changes.

import { liveSource, reportSource } from "sources.js";
import { set, state } from "store.js";
import { toastError } from "toast.js";

const POLL_MS = 500;
const embedded = document.getElementById("report").textContent;

export const source = embedded ? reportSource(embedded) : liveSource;
export const canChange = () => Boolean(state.pulse?.writable);

async function catchUp() {
  try {
    const pulse = await source.get("pulse");
    if (state.pulse && pulse.study !== state.pulse.study) return location.reload();
    const paidMore = !pulse.activity.busy && pulse.calls !== state.overview?.callsThen;
    const hasWeighed = !pulse.activity.busy && state.overview?.weighing;
    const isStale = pulse.position !== state.overview?.position || paidMore || hasWeighed;
    const overview = isStale
      ? { ...(await source.get("overview")), callsThen: pulse.calls }
      : state.overview;
    const isSame = JSON.stringify(pulse) === JSON.stringify(state.pulse);
    set({ overview, pulse: isSame ? state.pulse : pulse, offline: null });
  } catch (error) {
    set({ offline: error.message });
  }
}

// One at a time, so that an old answer cannot land on a newer one.
let refreshing = Promise.resolve();
const refresh = () => (refreshing = refreshing.then(catchUp));

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
}

export async function connect() {
  if (!source.live) return set({ overview: await source.get("overview") });
  await refresh();
  if (!state.overview) throw new Error(state.offline);
  poll();
}

/** Gives the server's answer, or nothing if the change was refused. */
export async function change(name, body, query) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const answer = await source.post(name, state.pulse.study, content, query).catch(toastError);
  await refresh();
  return answer;
}
