// @ts-check
import { explained } from "./texts/messages.js";

/** A random name. `crypto.randomUUID` is missing on plain HTTP between machines. */
export function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Sent with every call. The server keeps questions for `page`, and refuses calls meant for another `project`. */
export const caller = { page: newToken(), project: "", annotator: localStorage.getItem("relatum annotator") ?? "" };

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if the server did not answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * GET, or POST if there is a body.
 * @param {string} path @param {object} [body] @param {{annotator?: string, keepalive?: boolean, signal?: AbortSignal}} options
 */
export async function request(path, body, { annotator = caller.annotator, ...options } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { ...caller, annotator: encodeURIComponent(annotator) };
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: isJson ? { ...headers, "content-type": "application/json" } : headers,
    body: isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    ...options,
  }).catch(() => {
    throw new Refusal("", 0);
  });
  if (response.ok) return response;
  const reason = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Refusal(explained(String(reason.detail)), response.status);
}

/** @param {Parameters<typeof request>} parameters @returns {Promise<any>} */
export async function call(...parameters) {
  return (await request(...parameters)).json();
}

/** @param {{document: number, sentence: [number, number]}} place */
export const sentenceQuery = ({ document, sentence }) => `document=${document}&start=${sentence[0]}&end=${sentence[1]}`;

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * On a small machine the server's work would delay the next question's paint, so calls wait for it. A hidden tab
 * paints nothing, hence the limit.
 */
export const afterPaint = () => Promise.race([new Promise(requestAnimationFrame).then(() => pause(10)), pause(100)]);
