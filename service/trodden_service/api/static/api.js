// Calls to the server, and the pace at which they are repeated.

import { byId } from "./dom.js";
import { decode } from "./msgpack.js";

const TOKEN = "trodden-token";

/** Resolves to the reply and its size. A `body` makes it a POST. */
export async function call(path, body) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(`v1/maps${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: {
      Accept: "application/msgpack",
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(() => Promise.reject(new Error("The server does not answer. Trying again…")));
  if (response.status === 401) {
    await askForToken(token);
    return call(path, body);
  }
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
  }
  const buffer = await response.arrayBuffer();
  return { reply: decode(buffer), bytes: buffer.byteLength };
}

/** Calls that are refused together wait on the same dialog. */
function askForToken(refused) {
  const dialog = byId("login");
  if (!dialog.open) {
    byId("refusal").textContent = refused ? "That token was refused." : "It is kept until this tab closes.";
    byId("token").value = "";
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

byId("login").addEventListener("submit", () => sessionStorage.setItem(TOKEN, byId("token").value.trim()));

/**
 * One reply, kept fresh. It is asked for again only after the map has changed, and after a rest
 * that holds it to a `share` of the server's time and to `bytesPerSecond`.
 */
export class Feed {
  #version = null;
  #request = null;
  #restUntil = 0;
  #question = 0;
  #took = 0;

  constructor({ share, restSeconds, bytesPerSecond = 4e6 }, onReply) {
    Object.assign(this, { share, restSeconds, bytesPerSecond, onReply, problem: "" });
  }

  /** Ask something else, or with no path nothing. A user is waiting, so there is no rest. */
  ask(path, body) {
    this.#request = path && [path, body];
    this.#version = null;
    this.#restUntil = 0;
    this.#question++;
    this.problem = "";
  }

  async refresh(version) {
    const started = performance.now();
    if (!this.#request || version === this.#version || started < this.#restUntil) return;
    const question = this.#question;
    this.#restUntil = Infinity;
    const { reply, bytes = 0, error } = await call(...this.#request).catch((error) => ({ error }));
    if (question !== this.#question) return;
    const took = (performance.now() - started) / 1000;
    // One slow reply may be a map loading or a user typing a token. Only two in a row are a cost.
    const cost = Math.min(took, this.#took);
    this.#took = took;
    const rest = error ? 2 : Math.max(this.restSeconds, cost / this.share, bytes / this.bytesPerSecond);
    this.#restUntil = started + 1000 * rest;
    this.problem = error?.message ?? "";
    if (error) return;
    this.#version = version;
    this.onReply(reply);
  }
}
