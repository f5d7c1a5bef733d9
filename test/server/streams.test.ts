// Server-sent events, and what the API says while Temporal or the worker is away.
import { once } from 'node:events';
import net from 'node:net';
import { EventSource } from 'eventsource';
import { describe, expect, inject, test, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { limits } from '../../src/limits.js';
import { startServer } from '../../src/server/index.js';
import { apiAt, servingConfig, tokens, useServing } from '../support/serving.js';
import { read } from '../support/steps.js';

const say = {
  name: 'say',
  description: 'Logs',
  effect: 'read',
  input: { type: 'object' },
  run: ({ lines }, ctx) => lines.forEach((line) => ctx.log(line)),
};
const site = useServing({ tools: [say] });
const streaming = { accept: 'text/event-stream' };
const chore = { steps: [{ id: 'a', task: 'Do it' }] };

const open = (url, headers = { authorization: `Bearer ${tokens.viewer}` }) =>
  fetch(url, { headers: { ...streaming, ...headers } });
const stream = (route, lastId?) =>
  site.api(tokens.viewer, 'GET', route, undefined, { ...streaming, ...(lastId && { 'last-event-id': lastId }) });
const itemsIn = (text) =>
  [...text.matchAll(/^data: (.*)\nid: (.*)$/gm)].map(([, data, id]) => ({ id, ...JSON.parse(data) }));

async function serverWith(temporal, onTestFinished) {
  const server = await startServer(resolveConfig(servingConfig({ temporal }), site.root));
  onTestFinished(() => server.close());
  return { ...server, api: apiAt(server.url) };
}

describe.concurrent('a stream', () => {
  test('gives an EventSource every event as it happens, and then has it stop', async ({ expect }) => {
    const run = await site.client.start(chore);
    const source = new EventSource(`${site.url}/api/runs/${run.id}/events`, {
      fetch: (url, init) =>
        fetch(url, { ...init, headers: { ...init.headers, authorization: `Bearer ${tokens.viewer}` } }),
    });
    const seen = [];
    source.onmessage = ({ data, lastEventId }) => {
      const event = JSON.parse(data);
      seen.push([lastEventId, event]);
      if (event.type === 'request_opened') void run.resolve('a', { output: 1 });
    };
    await expect.poll(() => source.readyState).toBe(EventSource.CLOSED);
    const { body } = await site.api(tokens.viewer, 'GET', `/api/runs/${run.id}/events`);
    expect(body.at(-1).type).toBe('run_ended');
    expect(seen).toEqual(body.map((event) => [String(event.seq), event]));
  });

  test('of events goes on from Last-Event-ID, through a resume', async () => {
    const run = await site.client.start({ steps: [read('once', { fail: { times: 1 } }, { retry: { attempts: 1 } })] });
    await run.result();
    const route = `/api/runs/${run.id}/events`;
    const before = itemsIn((await stream(route, '2')).text);
    expect([before[0].seq, before.at(-1).status]).toEqual([3, 'failed']);
    expect([(await stream(route, before.at(-1).id)).status, (await stream(route, 'x')).status]).toEqual([204, 400]);
    await run.resume();
    const after = itemsIn((await stream(route, before.at(-1).id)).text);
    expect([after[0].seq, after.at(-1).status]).toEqual([before.at(-1).seq + 1, 'completed']);
  });

  test('of logs follows the run, and goes on from Last-Event-ID', async () => {
    const saying = (id, lines, needs) => ({ id, tool: 'say', args: { lines }, needs });
    const run = await site.client.start({
      steps: [saying('b', ['one'], []), ...chore.steps, saying('c', ['data: two', 'three'], ['a'])],
    });
    await run.wait();
    const route = `/api/runs/${run.id}/logs`;
    const live = await open(site.url + route);
    await run.resolve('a', { output: 1 });
    const lines = itemsIn(await live.text());
    const texts = (items) => items.map(({ text }) => text);
    expect(texts(lines)).toEqual(['one', 'data: two', 'three']);
    expect(texts(itemsIn((await stream(route, lines[1].id)).text))).toEqual(['three']);
    expect(texts((await site.api(tokens.viewer, 'GET', `${route}?step_id=b`)).body)).toEqual(['one']);
    expect((await stream(`${route}?step_id=none`)).status).toBe(404);
  });

  test('is one of a bounded number, and gives its place back', async ({ expect, onTestFinished }) => {
    const { url } = await serverWith(
      { address: inject('temporalAddress'), task_queue: site.taskQueue },
      onTestFinished,
    );
    const route = `${url}/api/runs/${(await site.client.start(chore)).id}/events`;
    const headers = { ...streaming, authorization: `Bearer ${tokens.viewer}` };
    expect((await fetch(route, { method: 'HEAD', headers })).status).toBe(200);
    const held = await Promise.all(Array.from({ length: limits.api.streamsOfPerson }, () => open(route)));
    expect(new Set(held.map(({ status }) => status))).toEqual(new Set([200]));
    expect((await open(route)).status).toBe(429);
    expect((await open(route, { authorization: `Bearer ${tokens.agent}` })).status).toBe(200);
    await held[0].body.cancel();
    await expect.poll(async () => (await open(route)).status).toBe(200);
  });
});

describe.concurrent('an outage', () => {
  test('of Temporal gives 503, and is over when it is back', async ({ onTestFinished }) => {
    const [host, port] = inject('temporalAddress').split(':');
    const relay = net.createServer((socket) => {
      const onward = net.connect(Number(port), host);
      socket
        .on('error', () => onward.destroy())
        .pipe(onward)
        .on('error', () => socket.destroy())
        .pipe(socket);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    const relayPort = relay.address().port;
    await once(relay.close(), 'close');
    onTestFinished(() => void relay.close());

    const { api } = await serverWith({ address: `127.0.0.1:${relayPort}`, task_queue: site.taskQueue }, onTestFinished);
    const replies = await Promise.all([
      api(tokens.viewer, 'GET', '/api/runs'),
      api(tokens.viewer, 'GET', '/api/runs/any/events', undefined, streaming),
      api(tokens.operator, 'POST', '/api/runs', { plan: chore }),
    ]);
    for (const { status, body } of replies) expect([status, body.error.code]).toEqual([503, 'temporal_unreachable']);
    await once(relay.listen(relayPort, '127.0.0.1'), 'listening');
    expect((await api(tokens.viewer, 'GET', '/api/runs')).status).toBe(200);
  });

  test('of the worker gives 503, and names the run that is kept', async ({ onTestFinished }) => {
    const id = `unworked-${site.taskQueue}`;
    const { api } = await serverWith({ address: inject('temporalAddress'), task_queue: id }, onTestFinished);
    expect(await api(tokens.operator, 'POST', '/api/runs', { plan: chore, id })).toMatchObject({
      status: 503,
      body: { error: { code: 'no_worker', message: expect.stringContaining(`"${id}" is kept`) } },
    });
    await site.temporal.workflow.getHandle(id).terminate();
  });
});

test('a stream ends when its session runs out', async () => {
  const run = await site.client.start(chore);
  await run.wait();
  // A sign-in that lies so far back that its session has moments left.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - limits.signIn.sessionMs + 6000 });
  const signedIn = await site
    .api(null, 'POST', '/auth/token', { token: tokens.viewer }, { origin: site.url })
    .finally(() => vi.useRealTimers());
  const cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
  const events = itemsIn(await (await open(`${site.url}/api/runs/${run.id}/events`, { cookie })).text());
  expect(events.at(-1).type).toBe('request_opened');
  expect((await run.status()).status).toBe('awaiting_input');
});

test('a stream ends when its server stops', async () => {
  const server = await startServer(site.config);
  const live = await open(`${server.url}/api/runs/${(await site.client.start(chore)).id}/events`);
  const ended = live.text().catch(() => 'cut');
  await server.close();
  expect(await ended).not.toContain('run_ended');
});

test('a list that is too long links to its rest', async ({ onTestFinished }) => {
  const { run_id } = await site.client.execute({ steps: [read('a'), read('b')] });
  const url = `${site.url}/api/runs/${run_id}/events`;
  const whole = await (await open(url, { accept: '*/*', authorization: `Bearer ${tokens.viewer}` })).json();
  const { listCharacters } = limits.api;
  onTestFinished(() => void Object.assign(limits.api, { listCharacters }));
  Object.assign(limits.api, { listCharacters: 200 });
  const pages = [];
  for (let next = url; next;) {
    const { body, headers } = await site.api(tokens.viewer, 'GET', next.slice(site.url.length));
    pages.push(body);
    const [, link] = /^<(.*)>; rel="next"$/.exec(headers.get('link')) ?? [];
    next = link && new URL(link, next).href;
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flat()).toEqual(whole);
});
