// One Chromium for the tests of a file, before a real server and worker.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, test as anyTest, beforeAll, expect, onTestFinished } from 'vitest';
import { pagePath } from '../../src/protocol/pages.js';
import { startServer } from '../../src/server/index.js';
import { findChromium, launchChromium } from '../support/chromium.mjs';
import { useProject } from '../support/project.js';
import { apiAt, servingConfig, tokens } from '../support/serving.js';
import { patienceMs } from './page.js';

const lacksChromium = !process.env.CI && !findChromium();
if (lacksChromium) console.warn('Chromium was not found, so the console is not tested. Set CHROMIUM to its path.');

export const test = anyTest.skipIf(lacksChromium);
export const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

function reportViolations() {
  globalThis.addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) =>
    reportError(new Error(`The page broke its policy: ${violatedDirective} ${blockedURI}`)),
  );
}

function configWith(config, plans) {
  return (root) => {
    mkdirSync(path.join(root, 'plans'));
    for (const [name, plan] of Object.entries(plans))
      writeFileSync(path.join(root, 'plans', `${name}.json`), JSON.stringify(plan, null, 2));
    const given = typeof config === 'function' ? config() : config;
    return servingConfig({ plans: 'plans', log: { level: 'error' }, ...given });
  };
}

/** A server knows only the tools of modules, so it gets one that declares those in the worker's process. */
function declaring(config, root, tools) {
  const file = path.join(root, 'declared.mjs');
  writeFileSync(file, `export default ${JSON.stringify(tools)}.map((tool) => ({ ...tool, run() {} }));`);
  return { ...config, tools: [file] };
}

/** What `useServing` gives, with `open`, `start` and `blocked`. `plans` are the project's named plans. */
export function useConsole({ config = {}, tools = [], plans = {} } = {}) {
  const project = useProject({ config: configWith(config, plans), tools });
  let browser, server;
  beforeAll(async () => {
    server = await startServer(declaring(project.config, project.root, [...project.tools, ...tools]));
    Object.assign(project, { url: server.url, api: apiAt(server.url) });
    browser = await launchChromium({ args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  /**
   * A page in a new profile, signed in as `user` unless that is null. The test fails if the page throws, breaks its
   * content security policy, or calls any origin but that of `url` and `trusted`. `page.fetched` lists its requests.
   */
  async function open(user, route, { url = project.url, trusted = null, ...options } = {}) {
    const viewport = { width: 1280, height: 900 };
    const context = await browser.newContext({ viewport, locale: 'en-US', reducedMotion: 'reduce', ...options });
    const [errors, fetched] = [[], []];
    context.setDefaultTimeout(patienceMs);
    context.on('weberror', (thrown) => errors.push(thrown.error().stack));
    context.on('request', (request) => fetched.push(request));
    await context.addInitScript(reportViolations);
    const page = Object.assign(await context.newPage(), { fetched });
    onTestFinished(async ({ task }) => {
      if (task.result.state === 'fail' && !page.isClosed())
        console.error(
          page.url(),
          (await page.locator('body').innerText().catch(String)).replace(/\s+/g, ' ').slice(0, 3000),
        );
      await context.close();
      const origins = fetched.map((request) => new URL(request.url()).origin);
      const foreign = origins.filter((origin) => ![new URL(url).origin, trusted].includes(origin));
      expect({ errors, foreign }).toEqual({ errors: [], foreign: [] });
    });
    if (user) {
      const data = { token: process.env[`TEST_TOKEN_${user}`] };
      expect((await context.request.post(`${url}/auth/token`, { data })).status()).toBe(200);
    }
    await page.goto(url + route);
    return page;
  }

  /** A run with the `path` of its page, which is aborted after the test. With `as`, that user starts it. */
  async function start(plan, { as = null, id = `run-${randomUUID().slice(0, 8)}`, ...options } = {}) {
    if (as) {
      const { status, text } = await project.api(tokens[as], 'POST', '/api/runs', { plan, id, ...options });
      expect(status, text).toBeLessThan(300);
    } else await project.client.start(plan, { id, ...options });
    return adopt(id);
  }

  function adopt(id) {
    const run = Object.assign(project.client.get(id), { path: pagePath(id) });
    onTestFinished(async () => void (await run.abort()));
    return run;
  }

  /** A run that has got as far as it can alone. */
  async function blocked(plan, options = {}) {
    const run = await start(plan, options);
    await run.wait();
    return run;
  }

  /** The run whose page the browser goes to, other than `former`. */
  async function arrivedAt(page, former = null) {
    const idIn = ({ pathname }) => decodeURIComponent(/\/runs\/([^/]+)$/.exec(pathname)?.[1] ?? '');
    await page.waitForURL((url) => !['', former?.id].includes(idIn(url)));
    return adopt(idIn(new URL(page.url())));
  }

  return Object.assign(project, { open, start, blocked, arrivedAt });
}
