// Where the study comes from: its server, or the data in a report, which answers the same questions.

import { sameEdge } from "store.js";

const CALLS_A_PAGE = 100;

async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The server does not answer. Is igda serve still running?");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server failed (${response.status}). Its terminal says why.`);
}

async function callApi(name, query, options) {
  return (await request(`/api/${name}?${new URLSearchParams(query)}`, options)).json();
}

export const liveSource = {
  live: true,
  get: callApi,
  post: (name, study, body, query) =>
    callApi(name, query, { method: "POST", headers: { "X-Igda-Study": study }, body }),
  download: async (name) => (await request(`/download/${name}`)).blob(),
};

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
