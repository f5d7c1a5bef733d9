import dns from 'node:dns/promises';
import { once } from 'node:events';
import net, { type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import tls from 'node:tls';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { remoteFor } from '../../src/server/api/remote.js';
import { routes } from '../../src/server/api/routes.js';
import { Provider } from '../../src/server/sign-in/provider.js';
import { openStore } from '../../src/storage/index.js';
import * as addresses from '../../src/tools/http/addresses.js';
import { proxiedFetch } from '../../src/tools/http/proxied-fetch.js';
import { proxyFor, proxyVariables } from '../../src/tools/http/proxy-settings.js';
import { caller } from '../support/caller.js';
import { answering, get, serve } from './http-server.js';

beforeEach(() => proxyVariables.forEach((name) => vi.stubEnv(name, undefined)));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** It answers plain requests itself, and leads every tunnel to `port` on loopback, or refuses it. */
async function proxy(port?: number, handle?: Parameters<typeof serve>[0]) {
  const served = await serve(handle);
  const tunnels: (string | undefined)[] = [];
  served.server.on('connect', (request, socket) => {
    tunnels.push(request.url);
    onTestFinished(() => void socket.destroy());
    socket.on('error', () => undefined);
    if (port === undefined) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, `http://me:p%40ss@${served.host}`);
  return { ...served, tunnels };
}

const listed = { http: { allow_hosts: ['*.test', '127.0.0.1'] } };
const resolving = (...found: string[]) =>
  vi.spyOn(dns, 'lookup').mockResolvedValue(found.map((address) => ({ address, family: net.isIP(address) })) as never);

test.each([
  ['', 'https://a.test', true],
  ['', 'http://a.test', false],
  ['', 'https://localhost:1', false],
  ['', 'https://127.8.0.1', false],
  ['', 'https://[::1]', false],
  ['', 'https://[::ffff:127.0.0.1]', false],
  ['*', 'https://a.test', false],
  ['b.test, A.test', 'https://deep.a.test.', false],
  ['.a.test', 'https://a.test', false],
  ['*.a.test', 'https://b.a.test', false],
  ['a.test', 'https://nota.test', true],
  ['a.test:443', 'https://a.test', false],
  ['a.test:8443', 'https://a.test', true],
  ['10.0.0.0/8', 'https://10.1.2.3', false],
  ['10.0.0.0/99,10.0.0.0/x,2.3', 'https://10.1.2.3', true],
  ['fd00::/8', 'https://[fd00::1]', false],
  ['[fd00::1]:443', 'https://[fd00::1]', false],
])('with HTTPS_PROXY and NO_PROXY=%s, %s is proxied: %s', (exempt, url, proxied) => {
  vi.stubEnv('https_proxy', 'proxy.test:3128');
  vi.stubEnv('NO_PROXY', exempt);
  expect(proxyFor(new URL(url))?.href).toBe(proxied ? 'http://proxy.test:3128/' : undefined);
});

test('a proxy that cannot be used is named without its password', async () => {
  vi.stubEnv('HTTPS_PROXY', 'socks5://me:hidden@127.0.0.1');
  const { error } = await get('https://a.test', {}, listed);
  expect(error.message).toContain('HTTPS_PROXY is not');
  expect(error.message).not.toContain('hidden');
});

test("a listed host goes to the proxy by name, and a redirect to loopback goes round it, without the proxy's password", async () => {
  const inner = await answering(200, {}, 'direct');
  const { requests } = await proxy(undefined, (response) => response.writeHead(302, { location: inner.url }).end());
  expect(await get('http://a.test/x?y=1', {}, listed)).toMatchObject({ output: { body: 'direct' } });
  expect(await (await proxiedFetch('http://a.test/x?y=1')).text()).toBe('direct');
  const sent = {
    url: 'http://a.test/x?y=1',
    headers: { host: 'a.test', 'proxy-authorization': `Basic ${btoa('me:p@ss')}` },
  };
  expect(requests).toMatchObject([sent, sent]);
  expect(inner.requests.map(({ headers }) => headers['proxy-authorization'])).toEqual([undefined, undefined]);
});

test('https is tunnelled, and TLS asks for the name of the host', async () => {
  const names: string[] = [];
  const server = tls.createServer({ SNICallback: (name, done) => done(new Error(String(names.push(name)))) });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { tunnels } = await proxy((server.address() as AddressInfo).port);
  expect(await get('https://a.test', {}, listed)).toMatchObject({ error: { retryable: true } });
  expect([tunnels, names]).toEqual([['a.test:443'], ['a.test']]);
});

test('a name that is private, or that the worker cannot find, never reaches the proxy', async () => {
  const { requests, tunnels } = await proxy();
  const lookup = resolving('127.0.0.1');
  const message = expect.stringContaining('http.allow_hosts');
  for (const url of ['http://a.test', 'https://a.test']) {
    expect(await get(url, {}, {})).toMatchObject({ error: { type: 'security', message } });
  }
  lookup.mockRejectedValue(Object.assign(new Error(), { code: 'ENOTFOUND' }));
  expect(await get('https://a.test', {}, {})).toMatchObject({ error: { type: 'connection_error', message } });
  expect([requests, tunnels]).toEqual([[], []]);
});

test('plain http is bound to the address that was checked', async () => {
  const origin = await answering(200, {}, 'pinned');
  const { url, tunnels } = await proxy(Number(new URL(origin.url).port));
  resolving('2606:4700::1', '172.32.0.1');
  const route = (target: string) => addresses.routeTo(new URL(target), { allowHosts: [] });
  expect(await route('http://a.test')).toHaveProperty('tunnelTo', '172.32.0.1:80');
  expect(await route('https://a.test')).not.toHaveProperty('tunnelTo');

  // No server of a test has a public address, so the route that is travelled is given.
  vi.spyOn(addresses, 'routeTo').mockResolvedValue({ proxy: new URL(url), tunnelTo: origin.host });
  expect(await get('http://a.test/x', {}, {})).toMatchObject({ output: { body: 'pinned' } });
  expect([tunnels, origin.requests]).toMatchObject([[origin.host], [{ url: '/x', headers: { host: 'a.test' } }]]);
});

test('a write is vouched for if the proxy refuses it a tunnel, and not if the proxy took it', async () => {
  const { host } = await proxy(undefined, (response) => response.destroy());
  const call = await caller({ ...listed, github: { base_url: 'https://github.test' } });
  const refused = { error: { type: 'connection_error', retryable: true, message: expect.stringContaining(host) } };
  expect(await call('http.request', { method: 'POST', url: 'https://a.test' })).toMatchObject(refused);
  expect(await call('github.comment_pr', { repo: 'a/b', pr_number: 1, body: 'x' })).toMatchObject(refused);
  const lost = await call('http.request', { method: 'POST', url: 'http://a.test' });
  expect(lost.error).toEqual({ type: 'connection_error', message: expect.stringContaining('no whole answer') });
});

test('a timeout closes the connection to a proxy that does not answer', async () => {
  const { server } = await proxy();
  server.removeAllListeners('connect');
  const ended = once(server, 'connect').then(([, socket]) => once(socket.resume(), 'end').then(() => socket.destroy()));
  const call = await caller(listed);
  const outcome = await call('http.get', { url: 'https://a.test' }, { timeoutMs: 2000 });
  expect(outcome).toMatchObject({ error: { type: 'timeout' } });
  await ended;
});

test('models, MCP servers and S3 go through the proxy', async () => {
  const { requests } = await proxy(undefined, (response) => response.writeHead(400).end());
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'id');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'key');
  const call = await caller({
    models: { default: { provider: 'openai-compatible', model: 'm', base_url: 'http://model.test/v1' } },
    mcp: { far: { url: 'http://mcp.test/' } },
    storage: { s3: { bucket: 'blobs', endpoint: 'http://s3.test' } },
  });
  await call('llm', { prompt: 'Hello' });
  await openStore(call.catalog.config)
    .get('key')
    .catch(() => undefined);
  expect(new Set(requests.map(({ headers }) => headers.host))).toEqual(new Set(['model.test', 'mcp.test', 's3.test']));
});

test('sign-in asks for the provider through the proxy, and can read what comes back that way', async () => {
  const signInAt = (issuer: string) =>
    new Provider({ issuer, clientId: 'dplan', clientSecretEnv: null }, { info() {}, warn() {}, error() {} }).begin(
      'http://localhost/back',
    );
  const issuer = 'http://id.test';
  const { tunnels } = await proxy(undefined, (response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ issuer, authorization_endpoint: `${issuer}/authorize` })),
  );
  expect((await signInAt(issuer)).url).toContain(`${issuer}/authorize?`);
  await expect(signInAt('https://id.test')).rejects.toMatchObject({ code: 'provider_failed' });
  expect(tunnels).toEqual(['id.test:443']);
});

test('a command with a token asks the proxy for a tunnel to the server', async () => {
  const { tunnels, requests } = await proxy();
  const remote = remoteFor(resolveConfig({ server: { url: 'https://plans.test' } }, tmpdir()), 'token');
  const { operation } = routes.find(({ method }) => method === 'POST')!;
  await expect(remote(operation, {}, { role: 'operator' })).rejects.toMatchObject({ code: 'server_unreachable' });
  expect([tunnels, requests]).toEqual([['plans.test:443'], []]);
});
