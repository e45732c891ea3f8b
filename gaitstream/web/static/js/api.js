// Talks to the API. The token travels in a header only, so pictures, downloads and event streams
// all go through fetch: <img>, <a> and EventSource cannot send one.

import { h } from "./dom.js";

const TOKEN_KEY = "gaitstream.token";
const RECONNECT_MS = 1000;
const UNREACHABLE = "Cannot reach gaitstream. Check that it is still running.";
const SILENT = "gaitstream does not answer. Restart it if this goes on.";
/** What a reverse proxy answers when the server behind it is gone. */
const GATEWAY_FAULTS = [502, 504];

export class ApiError extends Error {
  /** `problem` is the answer's whole body. */
  constructor(status, message, problem) {
    super(message);
    this.status = status;
    this.problem = problem ?? {};
  }
}

export const token = () => sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);

export function keepToken(value, remember) {
  dropToken();
  (remember ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
}

export function dropToken() {
  sessionStorage.removeItem(TOKEN_KEY);
  localStorage.removeItem(TOKEN_KEY);
}

/** A path with its values escaped: path`people/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** A query string that leaves out empty values. */
export function query(values) {
  return `?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;
}

function refusal(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  if (GATEWAY_FAULTS.includes(status)) return new ApiError(0, UNREACHABLE);
  return new ApiError(status, body?.detail ?? `The server answered with error ${status}.`, body);
}

export async function request(route, { headers, ...options } = {}) {
  const response = await fetch(`api/${route}`, {
    ...options,
    headers: { ...headers, Authorization: `Bearer ${token()}` },
  }).catch(({ name }) => {
    throw new ApiError(0, name === "TimeoutError" ? SILENT : UNREACHABLE);
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const get = async (route, options) => (await request(route, options)).json();

export async function send(method, route, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(route, { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

/**
 * Post a form. This is XMLHttpRequest because fetch does not tell how far an upload has got.
 * Once it is all sent, `signal` asks the server to stop, and the answer says whether it did.
 */
export function upload(route, form, signal, onProgress) {
  const ticket = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
  form.set("ticket", ticket);
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", `api/${route}`);
    xhr.setRequestHeader("Authorization", `Bearer ${token()}`);
    xhr.responseType = "json";
    xhr.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    let cancel = () => xhr.abort();
    signal.addEventListener("abort", () => cancel());
    xhr.upload.onload = () => (cancel = () => send("DELETE", `uploads/${ticket}`).catch(reject));
    xhr.onloadend = () => (cancel = () => {});
    xhr.onabort = () =>
      reject(new ApiError(0, "The upload was cancelled, and nothing was enrolled."));
    xhr.onerror = () => reject(new ApiError(0, UNREACHABLE));
    xhr.onload = () =>
      xhr.status < 300 ? resolve(xhr.response) : reject(refusal(xhr.status, xhr.response));
    xhr.send(form);
  });
}

export async function download(route, fileName) {
  const href = URL.createObjectURL(await (await request(route)).blob());
  h("a", { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/**
 * Hand each server-sent event's data to `onData` until `signal` aborts, and resume after a break.
 * A hidden tab lets go: cameras then stop making pictures, and other tabs get the connections.
 */
export async function follow(route, signal, onData) {
  const headers = {};
  while (!signal.aborted) {
    const turn = new AbortController();
    document.addEventListener("visibilitychange", () => turn.abort(), { signal: turn.signal });
    const either = AbortSignal.any([signal, turn.signal]);
    try {
      if (!document.hidden) {
        for await (const { id, data } of messages(
          await request(route, { signal: either, headers }),
        )) {
          if (id) headers["Last-Event-ID"] = id;
          if (data) await onData(JSON.parse(data));
        }
      }
    } catch (error) {
      // A broken connection is a TypeError. The banner reports it, so here it is enough to wait.
      if (!(error instanceof ApiError || error instanceof TypeError || either.aborted))
        reportError(error);
    }
    turn.abort();
    await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
  }
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries(
        block.split("\n").map((line) => line.match(/^(\w*): ?(.*)$/s).slice(1)),
      );
    }
  }
}
