// What surrounds every page: signing in and out, the theme, wrong addresses, and the way to the server.
import { once } from 'node:events';
import http from 'node:http';
import { pipeline } from 'node:stream/promises';
import Provider from 'oidc-provider';
import { expect, onTestFinished, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { pagePath } from '../../src/protocol/pages.js';
import { openService, startServer } from '../../src/server/index.js';
import { listen } from '../../src/server/listening.js';
import { signInLink } from '../../src/server/sign-in/link.js';
import { seal } from '../../src/server/sign-in/seal.js';
import { readKey } from '../../src/signing/key.js';
import { servingConfig, tokens } from '../support/serving.js';
import { read, write } from '../support/steps.js';
import { test, useConsole } from './console.js';
import { button, card, field, follow, hasFault, heading, isAccessible, lacks, node, press, sees } from './page.js';

const project = useConsole();
const { open, start, blocked, callsOf } = project;
const gated = (name) => ({ steps: [write(name, {}, { approval: true })] });

/** The config of another server of the project. */
function configOf(given) {
  const temporal = { address: project.config.temporal.address, task_queue: project.taskQueue };
  return resolveConfig(servingConfig({ ...given, temporal, log: { level: 'error' } }), project.root);
}

async function listening(handle) {
  const server = http.createServer(handle).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A server behind a proxy, which drops each connection while the server is down. `strays` missed the prefix. */
async function proxied(prefix) {
  let server;
  const strays = [];
  const origin = await listening((request, response) => {
    const { url, method, headers } = request;
    if (!url.startsWith(`${prefix}/`)) return response.writeHead(404).end(void strays.push(url));
    if (!server) return response.destroy();
    const onward = http.request(server.url + url.slice(prefix.length), { method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      pipeline(reply, response).catch(() => reply.destroy());
    });
    request.pipe(onward.on('error', () => response.destroy()));
  });
  const url = origin + prefix;
  async function up() {
    server = await startServer(configOf({ server: { url } }));
  }
  async function down() {
    const closing = server;
    server = null;
    await closing?.close();
  }
  onTestFinished(down);
  await up();
  return { url, strays, up, down };
}

/** A real provider, whose own page is a link for each account. */
async function withProvider(accounts) {
  const issuer = await listening((request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (!pathname.startsWith('/interaction/')) return provider.callback()(request, response);
    const accountId = searchParams.get('as');
    if (accountId) return provider.interactionFinished(request, response, { login: { accountId } });
    response.setHeader('content-type', 'text/html');
    response.end(accounts.map((name) => `<a href="?as=${name}">${name}</a>`).join(' '));
  });
  vi.stubEnv('OIDC_SECRET', 'secret');
  const oidc = { issuer, client_id: 'dplan', client_secret_env: 'OIDC_SECRET' };
  const server = await startServer(configOf({ server: { oidc }, users: { [accounts[0]]: { role: 'approver' } } }));
  onTestFinished(() => server.close());
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'dplan', client_secret: 'secret', redirect_uris: [`${server.url}/auth/callback`] }],
    claims: { email: ['email', 'email_verified'] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub, email_verified: true }) }),
    async loadExistingGrant({ oidc: { session } }) {
      const grant = new provider.Grant({ clientId: 'dplan', accountId: session.accountId });
      grant.addOIDCScope('openid email');
      await grant.save();
      return grant;
    },
    renderError: (context, out) => void (context.body = out),
  });
  return { url: server.url, trusted: issuer };
}

test('a token signs in at the address that was asked for, the theme is kept, and signing out forgets drafts', async () => {
  const run = await blocked(gated('by-token'));
  const route = `${run.path}?view=requests`;
  const page = await open(null, route);
  async function signIn(token) {
    await field(page, 'Token').fill(token);
    await press(page, 'Sign in');
  }
  await signIn('wrong');
  await hasFault(field(page, 'Token'), 'No user has this token');
  await isAccessible(page);
  await signIn(tokens.approver);
  await press(card(page, run, 'by-token@1'), 'Reject…');
  await field(page, 'Reason').fill('Private');
  expect(page.url()).toBe(project.url + route);

  const background = () => page.locator('body').evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
  const choose = (name) => page.getByRole('menuitemradio', { name }).click();
  const light = await background();
  await press(page, 'approver');
  await sees(page.getByRole('menu'), 'Your role: approver');
  await isAccessible(page);
  await choose('Dark');
  await expect.poll(background).not.toBe(light);
  const dark = await background();
  await page.reload();
  await press(page, 'approver');
  await expect.poll(background).toBe(dark);
  await page.emulateMedia({ colorScheme: 'dark' });
  await choose('Light');
  await expect.poll(background).toBe(light);
  await choose('Match the system');
  await expect.poll(background).toBe(dark);

  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await field(page, 'Token').waitFor();
  expect((await page.request.get(`${project.url}/api/me`)).status()).toBe(401);
  expect(JSON.stringify(await page.context().storageState())).not.toMatch(new RegExp(`Private|${tokens.approver}`));
});

test('a link signs in, and one that has expired says how to get another', async () => {
  const { config } = project;
  const server = await listen('127.0.0.1', 0, (...exchange) => service.handle(...exchange));
  const service = await openService(config, { url: server.url, ofLocalStack: true, closing: server.closing });
  onTestFinished(() => server.close().then(service.close));
  const ticket = await seal(
    { config, key: await readKey(config), ofLocalStack: true },
    'link',
    { name: 'me' },
    -60_000,
  );
  const page = await open(null, `/auth/link?ticket=${ticket}`, { url: server.url });
  await sees(page, 'This link has expired', 'On this machine, run dplan open');
  await isAccessible(page);

  const run = await blocked(gated('by-link'));
  await page.goto(await signInLink(config, server.url));
  await press(card(page, run, 'by-link@1'), 'Approve');
  expect(page.url()).toBe(`${server.url}/`);
  expect(await run.result()).toMatchObject({ status: 'completed', decisions: [{ verified: true }] });
});

test("the company's provider signs in and returns to the request, and a stranger is told why not", async () => {
  const site = await withProvider(['ann@example.com', 'stranger@example.com']);
  const run = await blocked(gated('by-provider'));
  const route = pagePath(run.id, 'by-provider@1');
  const page = await open(null, route, site);
  await follow(page, 'Sign in with your company account');
  await follow(page, 'stranger@example.com');
  await sees(page, 'stranger@example.com has no role here');
  await isAccessible(page);

  await page.context().clearCookies();
  await page.goto(site.url + route);
  await follow(page, 'Sign in with your company account');
  await follow(page, 'ann@example.com');
  await press(page, 'Approve');
  expect(page.url()).toBe(site.url + route);
  expect((await run.result()).decisions).toMatchObject([{ by: 'ann@example.com', verified: true }]);
});

test('a wrong address, and a list with nothing in it, get a sentence and a way on', async () => {
  const page = await open('viewer', '/nowhere');
  await sees(page, 'Nothing is at this address');
  await isAccessible(page);
  await follow(page, 'the inbox');
  await sees(heading(page), 'Inbox');
  const pages = {
    '/runs/%E0%A4': 'Nothing is at this address',
    '/runs/absent/requests/a%401': 'No run has the id absent',
    '/runs/absent': 'No run has the id absent',
    '/draft?run=absent': /no run .*absent/i,
    '/plans/absent': 'No such plan',
  };
  for (const [route, words] of Object.entries(pages)) {
    await page.goto(project.url + route);
    await sees(page, words);
  }
  await isAccessible(page);
  await follow(page, 'those that it has');
  await sees(page, 'No named plans');
  await follow(page, 'Triggers');
  await sees(page, 'No triggers');

  await page.route('**/assets/locks-page*', (route) => route.abort());
  await follow(page, 'Locks');
  await sees(page, 'A part of the console did not load');
  await page.unrouteAll();
  await press(page, 'Reload');
  await sees(page, 'No lock is held');
});

test('a lost server shows, and the page mends itself and is live again', async () => {
  const site = await proxied('');
  const held = ['during', 'after'].map((name) => read(name, { hold: true }));
  const run = await start({ order: 'graph', steps: [...held, ...gated('mended').steps] });
  const page = await open('approver', `${run.path}?step=mended`, { url: site.url });
  await sees(node(page, 'during'), 'Running');
  await button(page, 'Approve').waitFor();
  const banner = page.getByRole('alert').filter({ hasText: 'What you see may be old' });

  await site.down();
  await press(page, 'Approve');
  await sees(page, 'The server cannot be reached. Try again in a moment.');
  await banner.waitFor();
  project.release('during');
  await isAccessible(page);
  await site.up();
  await lacks(banner);
  await sees(node(page, 'during'), 'Completed');
  project.release('after');
  await sees(node(page, 'after'), 'Completed');
  await press(page, 'Approve');
  await sees(heading(page), 'Completed');
  expect(callsOf('mended')).toHaveLength(1);
});

test("everything works under a proxy's path", async () => {
  const { url, strays } = await proxied('/tools/dplan');
  const run = await blocked(gated('proxied'), { id: `a/${project.taskQueue}` });
  const page = await open(null, pagePath(run.id, 'proxied@1'), { url });
  await field(page, 'Token').fill(tokens.operator);
  await press(page, 'Sign in');
  await follow(page, 'Open the run');
  await page.reload();
  expect(page.url()).toBe(url + run.path);
  await node(page, 'proxied').click();
  await press(page, 'Approve');
  await sees(node(page, 'proxied'), 'Completed');
  await follow(page, 'Plans');
  await follow(page, 'Write a draft');
  await sees(page, 'The plan is valid.');
  await press(page, 'operator');
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await field(page, 'Token').waitFor();
  expect([page.url(), strays, callsOf('proxied').length]).toEqual([`${url}/`, [], 1]);
});
