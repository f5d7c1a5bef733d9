import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { isUncertain } from '../../../src/protocol/retry.js';
import { packaged, serve } from './catalog.js';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** The server has no setting for its host, and would listen on every interface. */
const onLoopback = `data:text/javascript,import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, ready) { return listen.call(this, port, '127.0.0.1', ready); };`;

async function startEverything(port) {
  const child = spawn(process.execPath, ['--import', onLoopback, packaged('everything'), 'streamableHttp'], {
    env: { PORT: port },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await new Promise((resolve) => child.stderr.on('data', (text) => /listening/.test(text) && resolve(null)));
  return () => (child.kill('SIGKILL'), once(child, 'exit'));
}

test('server-everything is called, missed with no doubt while it is down, and found again', async () => {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const stop = await startEverything(port);
  const { call, output } = await serve({ all: { url: `http://127.0.0.1:${port}/mcp`, start_timeout: '1m' } });
  expect(await output('all.echo', { message: 'hi' })).toBe('Echo: hi');
  await stop();
  const { error } = await call('all.echo', { message: 'hi' });
  expect(error).toMatchObject({ type: 'connection_error', retryable: true });
  expect(error.message).toMatch(/"all".*ECONNREFUSED/);
  await startEverything(port);
  expect(await output('all.echo', { message: 'again' })).toBe('Echo: again');
});

/** Has one tool, whose calls `answer` handles. It emits each method that it hears. */
async function standIn(answer, greet?) {
  const heard = new EventEmitter();
  const results = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'act' }] },
  };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    heard.emit(method, { id, params, headers: request.headers, response });
    if (method === 'tools/call') return answer(response, id);
    if (method === 'initialize' && greet?.(response)) return;
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': 'one' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
  });
  const url = `http://127.0.0.1:${await listen(server)}/mcp`;
  onTestFinished(() => server.close().closeAllConnections());
  return { heard, ...(await serve({ web: { url, headers: { 'x-key': 'k' }, start_timeout: '1m' } })) };
}

const lacksScope = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="notes:write"' };
const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

test.each([
  ['a dropped connection', (response) => response.destroy(), 'connection_error', true],
  ['a stream with no answer', (response) => stream(response).end(), 'connection_error', true],
  ['a broken stream', (response) => stream(response).write(':\n', () => response.destroy()), 'connection_error', true],
  ['502', (response) => response.writeHead(502).end(), 'connection_error', true],
  ['408', (response) => response.writeHead(408).end(), 'connection_error', true],
  ['a forgotten session', (response) => response.writeHead(404).end(), 'connection_error', false],
  ['429', (response) => response.writeHead(429).end(), 'rate_limit', false],
  ['403', (response) => response.writeHead(403).end(), 'denied', false],
  ['403 for a scope', (response) => response.writeHead(403, lacksScope).end(), 'denied', false],
  ['401', (response) => response.writeHead(401).end(), 'tool_error', false],
])('%s fails the call', async (_, answer, type, inDoubt) => {
  const { error } = await (await standIn(answer)).call('web.act');
  expect([error.type, isUncertain(error)]).toEqual([type, inDoubt]);
  expect(error.message).toContain('"web"');
});

test('a call carries the headers, and its cancellation is sent and ends its stream', async () => {
  const { heard, call } = await standIn((response) => stream(response).flushHeaders());
  const cancel = new AbortController();
  const calling = call('web.act', {}, cancel.signal);
  const [{ id, headers, response }] = await once(heard, 'tools/call');
  expect(headers['x-key']).toBe('k');
  cancel.abort();
  const [[{ params }]] = await Promise.all([once(heard, 'notifications/cancelled'), once(response, 'close')]);
  expect(params.requestId).toBe(id);
  expect((await calling).error.type).toBe('cancelled');
});

test.each([
  [429, 'rate_limit', false],
  [503, 'connection_error', true],
])('the Retry-After of a %i is passed on', async (status, type, inDoubt) => {
  const { call } = await standIn((response) => response.writeHead(status, { 'retry-after': '7' }).end('Later'));
  const { error } = await call('web.act');
  expect(error).toEqual({ type, retryAfterMs: 7000, message: expect.stringContaining(`HTTP ${status}, Later`) });
  expect(isUncertain(error)).toBe(inDoubt);
});

test.each([
  [403, lacksScope, { type: 'denied', message: expect.stringContaining('notes:write') }],
  [429, { 'retry-after': '7' }, { retryable: true, retryAfterMs: 7000 }],
])('a %i on connecting again counts like one on a call', async (status, headers, error) => {
  let greetings = 0;
  const { call } = await standIn(
    (response) => response.writeHead(404).end(),
    (response) => greetings++ > 0 && response.writeHead(status, headers).end(),
  );
  await call('web.act');
  expect((await call('web.act')).error).toMatchObject(error);
});

const longResult = (id) =>
  `{"jsonrpc":"2.0","id":${id},\n"result":{"structuredContent":{"id":1234567890123456789,"n":12,"é":"9007199254740993"}}}`;

test.each([
  ['a body', 'application/json', longResult],
  ['an event', 'text/event-stream', (id) => `${longResult(id).replace(/^/gm, 'data: ')}\n\n`],
])('a long integer in %s keeps its digits', async (_, type, write) => {
  const { output } = await standIn((response, id) => response.writeHead(200, { 'content-type': type }).end(write(id)));
  expect(await output('web.act')).toEqual({ id: '1234567890123456789', n: 12, é: '9007199254740993' });
});
