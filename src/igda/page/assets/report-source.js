// Answers the same questions as the server, from the data that a report carries.

import { sameEdge } from "store.js";

const CALLS_A_PAGE = 100;

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function passes(call, { search, ...fields }) {
  // A prompt that lists causes or effects names only one end.
  const mayLackEnd = fields.source && fields.target && (call.source || call.target);
  const fits = ([name, value]) =>
    String(call[name]) === String(value) || (mayLackEnd && call[name] === null);
  const texts = [call.prompt, call.error, ...call.replies.map((reply) => reply.text)];
  const holds = (text) => text.toLowerCase().includes(search.toLowerCase());
  return Object.entries(fields).every(fits) && (!search || texts.some(holds));
}

function leftOut(what) {
  throw new Error(`This report leaves out ${what}, to stay small. The study file has it.`);
}

function answers(data) {
  return {
    overview: () => ({ ...data.overview, callsKept: data.calls.length }),
    progress: () => data.progress,
    steps: () => data.steps,
    frame: ({ number }) => data.frames.find((frame) => frame.round === number),
    edge: (edge) =>
      data.edges.find((kept) => sameEdge(kept, edge)) ?? leftOut("this edge's history"),
    call: ({ number }) =>
      data.calls.find((call) => call.id === number) ?? leftOut(`call ${number}`),
    calls({ after, ...filter }) {
      const found = data.calls.filter((call) => call.id > after && passes(call, filter));
      return { calls: found.slice(0, CALLS_A_PAGE), more: found.length > CALLS_A_PAGE };
    },
  };
}

export function reportSource(base64) {
  const ready = unpack(base64).then(answers);
  return { live: false, get: async (name, query) => (await ready)[name](query) };
}
