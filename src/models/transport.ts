/** Carries a client's request to its provider. */
import { fetch, type RequestInit, Response } from 'undici';
import { quoteLongIntegers } from '../protocol/exact-json.js';
import { proxiedAgent } from '../tools/http/proxied-agent.js';

export type Send = (url: string, init?: RequestInit) => Promise<Response>;

/** The attempt's timeout is the only one. Node's own would end a long reply after five minutes. */
const dispatcher = proxiedAgent({ headersTimeout: 0, bodyTimeout: 0 });

/** A redirect is not followed, since Anthropic's key header would go with it to any host. */
export const send: Send = (url, init) => fetch(url, { ...init, dispatcher, redirect: 'manual' });

/** In one body, Anthropic gives a call's arguments as JSON and not as text, so the SDK would round a long integer. */
export function keepingDigits(by: Send): Send {
  return async (url, init) => {
    const response = await by(url, init);
    if (response.status !== 200) return response;
    return new Response(quoteLongIntegers(await response.text()), { headers: response.headers });
  };
}

/** A server was asked for a stream, and has answered with one body, which is still unread. */
export class NotStreamed extends Error {
  constructor(readonly response: Response) {
    super('The reply is not a stream.');
  }
}

/** Throws `NotStreamed`, since the SDK would read a plain body as a stream that holds nothing. */
export const sendForStream: Send = async (url, init) => {
  const response = await send(url, init);
  if (!response.ok || !response.body) return response;
  const [start, body] = response.body.tee();
  const unread = new Response(body, { status: response.status, headers: response.headers });
  if (await holdsEvents(start)) return unread;
  throw new NotStreamed(unread);
};

/** By the first letter of `data`, `event`, `id` or `retry`, or a comment's colon. Small servers get `Content-Type` wrong. */
async function holdsEvents(body: ReadableStream<Uint8Array>): Promise<boolean> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const text = decoder.decode(chunk.value, { stream: true }).trimStart();
    if (text === '') continue;
    // It settles only once the other half of the body has ended.
    reader.cancel().catch(() => undefined);
    return /^[deir:]/.test(text);
  }
  return false;
}
