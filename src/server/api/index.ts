/** Serves the table of routes. All of it stands behind the guard. */
import type { Context, Handler, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag, RETAINED_304_HEADERS } from 'hono/etag';
import { limits, mebibytes } from '../../limits.js';
import { withClaims } from '../../operations/actor.js';
import { demandRole, isReceipt, perform } from '../../operations/operation.js';
import { PlanError } from '../../plan/index.js';
import type { Receipt } from '../../protocol.js';
import { actorOf, type Env, type Site } from '../context.js';
import { HttpError } from '../errors.js';
import { claims, parsed, queryReader, readBody } from './input.js';
import { openApiDocument } from './openapi.js';
import type { ApiCaller, Route } from './route.js';
import { routes } from './routes.js';
import { SharedCatalog } from './shared-catalog.js';
import { addStreams } from './streams.js';

const boundedBody = bodyLimit({
  maxSize: limits.api.bodyBytes,
  onError() {
    throw new HttpError(413, 'too_large', `A body may have ${mebibytes(limits.api.bodyBytes)} at most. Send less.`);
  },
});

/** It is both the receipt and an error. */
function refusal(c: Context<Env>, receipt: Receipt): Response {
  const error = new HttpError(409, 'refused', receipt.reason ?? 'The run refused this.');
  return c.json({ ...error.body, ...receipt }, 409);
}

/** A browser keeps the reply and asks each time whether it still holds. The headers may change while the body does not. */
function revalidated(headers: string[]): Handler<Env, string> {
  const tagged = etag({ retainedHeaders: [...RETAINED_304_HEADERS, ...headers] });
  return async (c, next) => {
    await tagged(c, next);
    if (c.res.headers.has('etag')) c.header('cache-control', 'private, no-cache');
  };
}

function handlerOf(row: Route, { runs, key }: Site, catalog: SharedCatalog): Handler<Env> {
  const { method, operation, takes = operation.input } = row;
  const readQuery = method === 'GET' && queryReader(takes);

  async function read(c: Context<Env>): Promise<{ given: object; agent?: boolean }> {
    if (readQuery) return { given: readQuery(c) };
    const { by, agent, ...rest } = await readBody(c);
    return { given: row.body ? { [row.body]: rest } : rest, agent: parsed(claims, { by, agent }).agent };
  }

  return async (c) => {
    const { visitor } = c.var;
    const parameters: Record<string, string | undefined> = c.req.param();
    const { given, agent } = await read(c);
    const input = parsed(
      operation.input,
      row.takes ? parsed(takes, { ...given, ...parameters }) : { ...given, ...parameters },
    );
    if (parameters.run_id !== undefined) await runs.find(parameters.run_id);
    const caller: ApiCaller = {
      visitor,
      actor: withClaims(actorOf(visitor), { agent }),
      runs: runs.signedBy({ key, person: visitor }),
      signal: c.req.raw.signal,
      withCatalog: (use) => catalog.use(use),
    };
    try {
      const output = await perform(operation, input, caller);
      if (row.missing && output === null) throw new HttpError(404, row.missing.code, row.missing.message);
      if (row.mayRefuse && isReceipt(output) && !output.accepted) return refusal(c, output);
      return c.json(row.reply ? await row.reply(output, caller) : output, row.status ?? 200, row.headers?.(output));
    } catch (error) {
      if (!row.mayRefuse || !(error instanceof PlanError)) throw error;
      return refusal(c, { accepted: false, reason: error.message, diagnostics: error.diagnostics });
    }
  };
}

export function addApi(app: Hono<Env>, site: Site): void {
  const catalog = new SharedCatalog(site);
  for (const row of routes) {
    // Before the body, so that none is read from somebody who may not send it.
    const allowed: Handler<Env> = (c, next) => {
      demandRole(row.operation, actorOf(c.var.visitor));
      return next();
    };
    if (row.polled) app.on(row.method, row.path, revalidated(row.polled.headers));
    app.on(row.method, row.path, allowed, boundedBody, handlerOf(row, site, catalog));
  }
  addStreams(app, site);
  app.get('/api/openapi.json', (c) => c.json(openApiDocument(site.config.server.url ?? '/')));
  app.notFound((c) => {
    throw new HttpError(404, 'no_route', `No route takes this ${c.req.method}. /api/openapi.json lists them all.`);
  });
}
