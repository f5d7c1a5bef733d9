/** The request that a call's arguments describe, and the one that a redirect makes of it. */
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { ToolError } from '../tool.js';

export interface HttpArgs {
  /** Only `http.request` has one. */
  method?: string;
  url: string;
  query?: JsonObject;
  headers?: Record<string, string | number | boolean>;
  body?: Json;
  ok_status?: number[];
}

export interface HttpRequest {
  method: string;
  url: URL;
  /** By lower-case name. */
  headers: Map<string, string>;
  body?: string;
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
  const headers = new Map([
    ['user-agent', 'durable-plan'],
    ['accept', '*/*'],
    ['accept-encoding', 'gzip, br'],
    ...Object.entries(args.headers ?? {}).map(([name, value]) => headerOf(name, String(value))),
  ]);
  const request = { method, url: urlOf(args), headers };
  const { body = null } = args;
  if (body === null) return request;
  const type =
    headers.get('content-type') ?? (typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json');
  headers.set('content-type', type);
  const isForm = /^application\/x-www-form-urlencoded/i.test(type);
  return { ...request, body: isForm && isJsonObject(body) ? formOf(body) : textOf(body) };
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

function textOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function formOf(fields: JsonObject): string {
  const form = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    for (const item of Array.isArray(value) ? value : [value]) if (item !== null) form.append(name, textOf(item));
  }
  return form.toString();
}

export function redirected(request: HttpRequest, status: number, location: string): HttpRequest {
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
