/** The request that a call's arguments describe, and the one that a redirect makes of it. */
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { fromBase64 } from '../base64.js';
import { ToolError } from '../tool.js';
import { charsetOf, encode, isCharset } from './charset.js';
import { formOf } from './form.js';

export interface HttpArgs {
  /** Only `http.request` has one. */
  method?: string;
  url: string;
  query?: JsonObject;
  headers?: Record<string, string | number | boolean>;
  body?: Json;
  body_encoding?: 'base64';
  encoding?: string;
  ok_status?: number[];
  /** Only `http.get` has one. */
  save_to?: string;
}

export interface HttpRequest {
  method: string;
  url: URL;
  /** By lower-case name. */
  headers: Map<string, string>;
  body?: Buffer;
}

/** These would send the request to a site that was not checked, or change where it ends. */
const reservedHeaders = ['host', 'content-length', 'transfer-encoding', 'keep-alive', 'upgrade', 'expect'];

/** Any header may hold a credential, so only these follow a redirect to another origin. */
const harmlessHeaders = ['accept', 'accept-encoding', 'accept-language', 'content-type', 'range', 'user-agent'];

function invalid(message: string): ToolError {
  return new ToolError(message, { type: 'invalid_args' });
}

export function requestOf(args: HttpArgs): HttpRequest {
  const method = args.method?.toUpperCase() ?? 'GET';
  if (method === 'CONNECT') throw invalid('The method CONNECT opens a tunnel, which this tool does not do.');
  const { body = null, encoding } = args;
  if (encoding !== undefined && encoding !== 'base64' && !isCharset(encoding)) {
    throw invalid(`${JSON.stringify(encoding)} is not an encoding. Give base64, or a charset such as windows-1252.`);
  }
  const headers = new Map([
    ['user-agent', 'durable-plan'],
    ['accept', '*/*'],
    ['accept-encoding', 'gzip, br'],
    ...Object.entries(args.headers ?? {}).map(([name, value]) => headerOf(name, String(value))),
  ]);
  const request = { method, url: urlOf(args), headers };
  if (body === null) return request;
  const isBytes = args.body_encoding === 'base64';
  const usual = typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
  const type = headers.get('content-type') ?? (isBytes ? 'application/octet-stream' : usual);
  headers.set('content-type', type);
  return { ...request, body: isBytes ? decoded(body) : bytesOf(body, type) };
}

/** A path or a query may hold part of a secret, which no mask would find. */
export function subject({ method, url }: HttpRequest): string {
  return `The ${method} request to ${url.origin}`;
}

function urlOf({ url: given, query = {} }: HttpArgs): URL {
  if (!URL.canParse(given)) throw invalid(`${JSON.stringify(given)} is not a URL. Begin it with https:// or http://.`);
  const url = new URL(given);
  if (url.username || url.password) throw invalid('The URL holds credentials. Send them in an Authorization header.');
  url.search = [url.search, formOf(query)].filter(Boolean).join('&');
  return url;
}

function headerOf(name: string, value: string): [string, string] {
  const header = `The header ${JSON.stringify(name)}`;
  if (reservedHeaders.includes(name.toLowerCase())) throw invalid(`${header} is up to the tool. Leave it out.`);
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    throw invalid(`${header} cannot be sent. Its name must be one word, and its value one line of Latin-1 text.`);
  }
  return [name.toLowerCase(), value];
}

function bytesOf(body: Json, type: string): Buffer {
  const charset = charsetOf(type);
  const isForm = /^application\/x-www-form-urlencoded/i.test(type);
  if (isForm && isJsonObject(body)) return Buffer.from(formOf(body, charset));
  return encode(typeof body === 'string' ? body : JSON.stringify(body), charset);
}

function decoded(body: Json): Buffer {
  const bytes = typeof body === 'string' ? fromBase64(body) : null;
  if (bytes) return bytes;
  throw invalid('The body is not base64. For text or JSON, leave out "body_encoding".');
}

export function redirected(request: HttpRequest, status: number, header: string): HttpRequest {
  // A header is read a byte to a character, and the server means those very bytes.
  const location = header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  if (!URL.canParse(location, request.url.href)) {
    throw new ToolError(`${request.url.origin} redirected to ${JSON.stringify(location)}, which is not a URL.`);
  }
  const url = new URL(location, request.url);
  const sameOrigin = url.origin === request.url.origin;
  const headers = new Map([...request.headers].filter(([name]) => sameOrigin || harmlessHeaders.includes(name)));
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
  if (!becomesGet) return { ...request, url, headers };
  headers.delete('content-type');
  return { method: 'GET', url, headers };
}
