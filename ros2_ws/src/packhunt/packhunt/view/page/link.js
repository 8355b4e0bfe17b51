// The way to the run.

const TIMEOUT_MS = 2000;

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function request(name, options) {
  const response = await fetch(name, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// Null where there is no answer.
export const ask = (name) => request(name).then((response) => response.json()).catch(() => null);

// Whether it is known to have arrived.
export const tell = (name, body) =>
  request(name, { method: "POST", body: JSON.stringify(body) }).then(() => true, () => false);
