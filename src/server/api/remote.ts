/** The other end of the API: has a server perform a command's operation, as the person who owns a token. */
import { z } from 'zod';
import { UnreachableError, UsageError } from '../../client/errors.js';
import { connectionOptions } from '../../config/connection.js';
import type { Config } from '../../config/index.js';
import { isLoopback } from '../../config/server.js';
import { limits, mebibytes } from '../../limits.js';
import { localServerUrl } from '../../local/console.js';
import { ForbiddenError, type Remote } from '../../operations/operation.js';
import { PlanError } from '../../plan/index.js';
import { type Diagnostic, isJsonObject } from '../../protocol.js';
import { messageOf } from '../../thrown.js';
import { proxiedFetch } from '../../tools/http/proxied-fetch.js';
import { parametersOf, type Route } from './route.js';
import { routes } from './routes.js';

const failureSchema = z.looseObject({
  error: z.object({ code: z.string(), message: z.string() }),
  diagnostics: z.array(z.custom<Diagnostic>(isJsonObject)),
});

function unfitUrl(message: string): UsageError {
  return new UsageError('invalid_server', message);
}

function listeningAt(config: Config): string {
  const { host, port } = config.server.listen;
  // Each project's local stack wants the same port, so another's may have it.
  if (connectionOptions(config).address === null)
    throw unfitUrl(
      'DPLAN_TOKEN is set, and the local stack has no server. `dplan up` starts it, or says why it cannot.',
    );
  if (port === 0) throw unfitUrl('DPLAN_TOKEN is set, and server.listen names no fixed port. Set server.url.');
  const reached = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `http://${reached.includes(':') ? `[${reached}]` : reached}:${port}`;
}

function serverUrl(config: Config): string {
  const url = config.server.url ?? localServerUrl(config) ?? listeningAt(config);
  const { protocol, hostname } = new URL(url);
  if (protocol === 'https:' || isLoopback(hostname)) return url;
  throw unfitUrl(`DPLAN_TOKEN was not sent, since ${url} is plain http on a network. Set server.url to an https URL.`);
}

function pathOf({ path }: Route, input: Record<string, unknown>): string {
  return path.replace(/:(\w+)/g, (_, name: string) => {
    const value = String(input[name]);
    // A URL would drop it, and so name another route.
    if (/^\.{0,2}$/.test(value)) throw new UsageError('invalid_id', `${JSON.stringify(value)} cannot stand in a URL.`);
    return encodeURIComponent(value);
  });
}

function bodyOf(row: Route, input: Record<string, unknown>, isAgent: boolean): string {
  const inPath = parametersOf(row.path);
  const held = row.body === undefined ? null : input[row.body];
  const fields = isJsonObject(held) ? Object.entries(held) : Object.entries(input);
  const given = Object.fromEntries(fields.filter(([name]) => !inPath.includes(name)));
  const body = JSON.stringify({ ...given, ...(isAgent && { agent: true }) });
  if (Buffer.byteLength(body) <= limits.api.bodyBytes) return body;
  throw new UsageError('too_large', `The server takes ${mebibytes(limits.api.bodyBytes)} at most. Send less.`);
}

async function exchange(url: string, path: string, init: RequestInit): Promise<{ status: number; reply: unknown }> {
  try {
    const signal = AbortSignal.timeout(limits.api.replyMs);
    const response = await proxiedFetch(url + path, { ...init, redirect: 'manual', signal });
    // A proxy in front may answer with a page.
    return { status: response.status, reply: await response.json().catch(() => undefined) };
  } catch (error) {
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const fix = 'With DPLAN_TOKEN set, changes go through it. Check that `dplan serve` runs, and server.url.';
    throw new UnreachableError('server_unreachable', `The server at ${url} did not answer (${cause}). ${fix}`);
  }
}

/** The error that the operation would have thrown here. The casts hold since the server's codes are those errors' own. */
function errorOf(url: string, status: number, { error, diagnostics }: z.infer<typeof failureSchema>): Error {
  const { code, message } = error;
  if (code === 'invalid_plan' || code === 'refused') return new PlanError(diagnostics);
  if (status === 401) return new UsageError('invalid_token', `The server at ${url} refused DPLAN_TOKEN. ${message}`);
  if (status === 403) return new ForbiddenError(code as ForbiddenError['code'], message);
  if (status === 503) return new UnreachableError(code as UnreachableError['code'], message);
  return status < 500 ? new UsageError(code as UsageError['code'], message) : new Error(message);
}

async function send(config: Config, token: string, row: Route, path: string, body: string): Promise<unknown> {
  // `fetch` would quote such a token in its error.
  if (!/^[ -~]+$/.test(token))
    throw new UsageError('invalid_token', 'DPLAN_TOKEN holds a line break or a character outside ASCII. Set it again.');
  const url = serverUrl(config);
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const { status, reply } = await exchange(url, path, { method: row.method, headers, body });
  if (status >= 300 && status < 400)
    throw unfitUrl(`${url} answers with a redirect, which DPLAN_TOKEN does not follow. Set server.url to its target.`);
  if (status < 300 && reply !== undefined) return row.outputIn ? row.outputIn(reply) : reply;
  const { data } = failureSchema.safeParse(reply);
  if (!data) {
    const message = `${url} answered ${status}, and not as \`dplan serve\` does. Check that it runs, and server.url.`;
    throw new UnreachableError('server_unreachable', message);
  }
  const { error, diagnostics, ...receipt } = data;
  // Where the reply is not the output, as for a resume, a refusal is thrown.
  if (error.code !== 'refused' || row.outputIn) throw errorOf(url, status, data);
  return { ...receipt, ...(diagnostics.length > 0 && { diagnostics }) };
}

/** It takes whatever has a route that is no GET. */
export function remoteFor(config: Config, token: string): Remote {
  return (operation, input, { role }) => {
    const row = routes.find((each) => each.operation === operation && each.method !== 'GET');
    return row && send(config, token, row, pathOf(row, input), bodyOf(row, input, role === 'agent'));
  };
}
