// Reads and changes a study through its server.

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

export function liveSource() {
  return {
    live: true,
    async get(name, query = {}) {
      return (await request(`/api/${name}?${new URLSearchParams(query)}`)).json();
    },
    async post(name, study, body, query = {}) {
      const options = { method: "POST", headers: { "X-Igda-Study": study }, body };
      return (await request(`/api/${name}?${new URLSearchParams(query)}`, options)).json();
    },
    async download(name) {
      return (await request(`/download/${name}`)).blob();
    },
  };
}
