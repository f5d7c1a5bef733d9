// Times the console in Chromium: the inbox's first load, a step's end reaching the page, and runs of great size.
// After `npm run build`: node bench/console.mjs [inbox] [live] [steps] [instances] [outputs] [--repeats 5]
//
// Each time is a median, from the address to the drawn graph, in a browser with an empty cache and no GPU. The server
// remembers an ended run, so the first look is given apart.
/* global document, window, MutationObserver */
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { launchChromium } from '../test/support/chromium.mjs';
import { benchmark } from './cluster.mjs';
import { atEnd } from './compare/resources.mjs';
import { largePlans, review, smallPlan, startStack } from './large-runs.mjs';
import { median, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';

async function startSite() {
  const { url, token, client } = await startStack();
  const browser = await launchChromium();
  atEnd(() => browser.close());
  /** Each page has an empty cache. */
  async function onPage(use) {
    const page = await browser.newPage({ baseURL: url, viewport: { width: 1360, height: 820 } });
    page.setDefaultTimeout(120_000);
    await page.request.post('/auth/token', { data: { token } });
    return use(page).finally(() => page.close());
  }
  return { client, onPage };
}

async function inbox({ client, onPage }) {
  await (await client.start({ steps: [{ id: 'a', tool: 'bench.echo', approval: true }] })).wait();
  const sizes = await onPage(async (page) => {
    await page.goto('/');
    await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
    return page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .filter(({ name }) => name.endsWith('.js'))
        .map(({ encodedBodySize }) => encodedBodySize),
    );
  });
  assert(sizes.length > 0 && sizes.every((size) => size > 0), 'No script was measured.');
  console.log(
    `The inbox loads ${Math.round(sizes.reduce((a, b) => a + b) / 1000)} KB of compressed script. Target: under 250.`,
  );
}

/** The steps' lengths differ, so that their ends fall anywhere between two readings. The last follows a long quiet. */
async function live({ client, onPage }) {
  const lengths = [...range(20).map((at) => 1000 + 137 * at), 30_000];
  const sleeps = lengths.map((ms, at) => ({ id: `s${at}`, tool: 'bench.sleep', args: { ms } }));
  const run = await client.start({ order: 'listed', steps: [review([]), ...sleeps] });
  await run.wait();
  const shown = await onPage(async (page) => {
    await page.goto(`/runs/${run.id}`);
    await page.locator('.step-box').first().waitFor();
    await page.evaluate(() => {
      window.shown = {};
      new MutationObserver(() => {
        for (const name of document.querySelectorAll('.step-box.good strong'))
          window.shown[name.textContent] ??= Date.now();
      }).observe(document.body, { subtree: true, attributes: true });
    });
    await run.resolve('review', { output: null });
    await page.waitForFunction((id) => window.shown[id], sleeps.at(-1).id, { polling: 500 });
    return page.evaluate(() => window.shown);
  });
  const delays = (await run.result()).steps.slice(1).map(({ id, finished_at }) => shown[id] - Date.parse(finished_at));
  console.log(
    `A step's end shows after ${median(delays)} ms, and ${Math.max(...delays)} at worst of ${delays.length}. Target: under 1,000.`,
  );
}

/** From the address to a drawn graph, and on to a step's open panel. */
async function look(page, runId) {
  await page.addInitScript(() => {
    window.longest = 0;
    new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) window.longest = Math.max(window.longest, duration);
    }).observe({ type: 'longtask' });
  });
  const start = performance.now();
  await page.goto(`/runs/${runId}`);
  const step = page.locator('.step-box.good .face').first();
  await step.waitFor();
  const graph = performance.now() - start;
  await step.dispatchEvent('click');
  await page.getByRole('complementary').getByText('Output', { exact: true }).waitFor();
  return { graph, panel: performance.now() - start, task: await page.evaluate(() => window.longest) };
}

async function sizes({ client, onPage }, names, repeats) {
  const runs = new Map();
  for (const [name, plan] of [['small', smallPlan], ...names.map((name) => [name, largePlans[name]])]) {
    runs.set(name, await client.start(plan));
    assert.equal((await runs.get(name).wait()).status, 'awaiting_input');
  }
  const rows = {};
  for (const state of ['open', 'ended']) {
    const looks = Object.fromEntries([...runs.keys()].map((name) => [name, []]));
    for (let round = 0; round < repeats; round++)
      for (const [name, run] of runs) looks[name].push(await onPage((page) => look(page, run.id)));
    const middle = (name, key) => Math.round(median(looks[name].map((each) => each[key])));
    const ratio = (ms, key) => Number((ms / middle('small', key)).toFixed(2));
    for (const name of runs.keys()) {
      rows[`${name}, ${state}`] = {
        'graph (ms)': middle(name, 'graph'),
        ratio: ratio(middle(name, 'graph'), 'graph'),
        'first look': ratio(looks[name][0].graph, 'graph'),
        'and a step (ms)': middle(name, 'panel'),
        'its ratio': ratio(middle(name, 'panel'), 'panel'),
        'longest task (ms)': middle(name, 'task'),
      };
    }
    if (state === 'ended') break;
    for (const run of runs.values()) {
      await run.resolve('review', { output: null });
      await run.result();
    }
  }
  console.table(rows);
  console.log('Target: ratios of at most 3.');
}

await benchmark(async () => {
  const { values, positionals } = parseArgs({
    options: { repeats: { type: 'string', default: '5' } },
    allowPositionals: true,
  });
  const known = ['inbox', 'live', ...Object.keys(largePlans)];
  assert(
    positionals.every((name) => known.includes(name)),
    `Name any of: ${known.join(', ')}.`,
  );
  const asked = positionals.length > 0 ? positionals : known;
  const repeats = readRepeats(values.repeats);
  const site = await startSite();
  if (asked.includes('inbox')) await inbox(site);
  if (asked.includes('live')) await live(site);
  const large = asked.filter((name) => name in largePlans);
  if (large.length > 0) await sizes(site, large, repeats);
});
