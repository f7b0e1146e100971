/** The WebSocket to the daemon. It carries requests and events, and reconnects after a restart. */

import { state, update } from "./state.js";

const PROTOCOL_VERSION = 1;
const RETRY_MILLISECONDS = 500;

/** The error of a request that had no connection, or lost it before the reply. */
export class Disconnected extends Error {
  message = "Elbowroom is not connected, so that may not have happened.";
}

/** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void, progress?: Function}>} */
const pending = new Map();
const events = new EventTarget();
let lastId = 0;
/** @type {WebSocket} */
let socket;
/** @type {string | null} */
let ticket = null;
/** @type {((request: string, values: object) => Promise<any>) | undefined} */
let carrier;

/**
 * Sends a request about the root on screen. A refusal rejects the promise, with a message that is fit to
 * show.
 * @template {keyof View.Requests} Name
 * @param {Name} request
 * @param {View.Requests[Name]["arguments"]} [values]
 * @param {(sentence: string) => void} [progress]
 * @returns {Promise<View.Requests[Name]["reply"]>}
 */
export function ask(request, values = {}, progress = undefined) {
  if (!state.connected) {
    return Promise.reject(new Disconnected());
  }
  if (carrier) {
    return carrier(request, values);
  }
  const id = ++lastId;
  socket.send(JSON.stringify({ id, request, root: state.root, arguments: values }));
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject, progress }));
}

/**
 * Has `ask` use this function rather than the WebSocket. Its owner then calls `announce`, and not `connect`.
 * @param {typeof carrier} carry
 */
export function askThrough(carry) {
  carrier = carry;
}

/**
 * Passes an event to its listeners.
 * @param {{event: string, root?: string}} message
 */
export function announce(message) {
  events.dispatchEvent(new CustomEvent(message.event, { detail: message }));
}

/**
 * Escapes a path from a reply for use as an argument, where the daemon reads backslashes as escapes.
 * @template {string | null} Path
 * @param {Path} path
 */
export function exactly(path) {
  return /** @type {Path} */ (path?.replaceAll("\\", "\\\\") ?? null);
}

/**
 * Listens for an event, ignoring those about a root that is not on screen.
 * @template {keyof View.Events} Name
 * @param {Name} name
 * @param {(event: View.Events[Name]) => void} listener
 */
export function on(name, listener) {
  onAnyRoot(name, (event) => {
    if (!("root" in event) || event.root === state.root) {
      listener(event);
    }
  });
}

/**
 * Listens for an event about any root.
 * @template {keyof View.Events} Name
 * @param {Name} name
 * @param {(event: View.Events[Name]) => void} listener
 */
export function onAnyRoot(name, listener) {
  events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/** Opens the connection, and reopens it whenever it drops, unless the daemon has refused this page. */
export function connect() {
  takeSecretFromAddress();
  // Pasting the full address over a bare one changes only the fragment, which reloads nothing.
  addEventListener("hashchange", () => {
    if (takeSecretFromAddress() && state.refusal) {
      open();
    }
  });
  open();
}

/** Moves the token or ticket out of the address bar, so that it is in no screenshot or bookmark. */
function takeSecretFromAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token");
  ticket = fragment.get("ticket");
  if (token) {
    sessionStorage.setItem("token", token);
  }
  if (token || ticket) {
    history.replaceState(history.state, "", "/");
  }
  return token || ticket;
}

function open() {
  update({ refusal: "" });
  socket = new WebSocket(`ws://${location.host}/view`);
  socket.onmessage = ({ data }) => (state.connected ? receive : handleHandshake)(JSON.parse(data));
  socket.onclose = () => {
    update({ connected: false });
    for (const { reject } of pending.values()) {
      reject(new Disconnected());
    }
    pending.clear();
    if (!state.refusal) {
      setTimeout(open, RETRY_MILLISECONDS);
    }
  };
}

/** @param {{challenge?: string, error?: string, token?: string}} message */
async function handleHandshake({ challenge, error, token }) {
  if (challenge) {
    const credentials = ticket ? { ticket } : {};
    ticket = null;
    socket.send(JSON.stringify({ version: PROTOCOL_VERSION, proof: await prove(challenge), ...credentials }));
    return;
  }
  if (token) {
    sessionStorage.setItem("token", token);
  }
  update({ connected: !error, refusal: error ?? "" });
}

/**
 * Signs the daemon's challenge with the token. Returns null if this page has no token.
 * @param {string} challenge
 */
async function prove(challenge) {
  const token = sessionStorage.getItem("token");
  if (!token) {
    return null;
  }
  const encoder = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(token), algorithm, false, ["sign"]);
  const claim = encoder.encode(`elbowroom view ${location.port} ${challenge}`);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, claim));
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {any} message */
function receive(message) {
  if ("event" in message) {
    announce(message);
    return;
  }
  const request = pending.get(message.id);
  if ("progress" in message) {
    request?.progress?.(message.progress);
    return;
  }
  pending.delete(message.id);
  if ("error" in message) {
    request?.reject(new Error(message.error));
  } else {
    request?.resolve(message.result);
  }
}
