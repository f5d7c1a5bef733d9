import { randomBytes } from 'node:crypto';
import { Client } from '@temporalio/client';
import { ExternalStorage } from '@temporalio/common';
import proto from '@temporalio/proto';
import { expect, test } from 'vitest';
import { sweepAnswers } from '../../src/storage/answers.js';
import { openStore } from '../../src/storage/index.js';
import { pathOf } from '../../src/storage/layout.js';
import { namedIn } from '../../src/storage/payloads.js';
import { withSources } from '../../src/storage/value-index.js';
import { useProject } from '../support/project.js';
import { expr, read } from '../support/steps.js';
import { bytesUnder, filesUnder } from './folder.js';

const noise = (length) => randomBytes(length).toString('base64').slice(0, length);
const tools = [{ name: 't.noise', effect: 'write', input: { type: 'object' }, run: ({ length }) => noise(length) }];
const project = useProject({ tools });
const gate = read('gate', {}, { approval: true });

/** What stays for good. Temporal sends a slow query twice, so even a reader that removes its answers can leave one. */
async function stored() {
  const store = openStore(project.config);
  const list = store.list.bind(store);
  store.list = async (kind) => (await list(kind)).map((each) => ({ ...each, ageMs: Infinity }));
  await sweepAnswers(store);
  return filesUnder(project.config.storage.dir);
}

/** Reads as release 0.1.0 does: whole blobs, under one driver. */
function wholeBlobReader() {
  const store = openStore(project.config);
  const load = async ({ claimData }) =>
    proto.temporal.api.common.v1.Payload.decode((await store.get(`blobs/${claimData.sha256}`)).data);
  const retrieve = ({ limiter }, claims) => Promise.all(claims.map((each) => limiter.permit(each, () => load(each))));
  const externalStorage = new ExternalStorage({ drivers: [{ name: 'dplan', type: 'dplan', retrieve }] });
  return new Client({ connection: project.temporal.connection, dataConverter: { externalStorage } });
}

test('a large run is stored once, and is read in every way without storing more', async () => {
  const length = 1_000_000;
  const steps = [
    { id: 'm', tool: 't.noise', for_each: 'range(35)', args: { length } },
    read('pass', { value: expr('steps.m.output[0]') }),
    gate,
  ];
  const inputs = { given: noise(5 * length) };
  const run = await project.client.start({ inputs: { given: '' }, steps, output: expr('inputs.given') }, { inputs });
  for await (const { status } of run.watch({ after: null })) if (status !== 'running') break;

  async function look() {
    const before = await stored();
    const report = await run.status();
    const [loop, ...instances] = report.steps.slice(0, 36);
    expect(instances.map(({ output }) => output.length)).toEqual(Array(35).fill(length));
    expect(JSON.stringify(loop.output) === JSON.stringify(instances.map(({ output }) => output))).toBe(true);
    expect(JSON.stringify(await run.step('m')) === JSON.stringify(loop)).toBe(true);
    expect(await run.step('pass')).toEqual(report.steps[36]);
    expect([await run.field('output'), await run.field('requests')]).toEqual([report.output, report.requests]);

    const { summary, page } = await run.overview({ offset: 36, limit: 1 });
    expect(summary).toMatchObject({ status: report.status, totals: { steps: 38 }, metrics: report.metrics });
    expect(page).toMatchObject({ steps: [{ id: 'pass', cut: ['args', 'output'] }], total: 38, next_offset: 37 });
    expect(page.steps[0].output.slice(0, 50)).toBe(loop.output[0].slice(0, 50));
    expect(JSON.stringify(await run.overview()).length).toBeLessThan(200_000);
    expect(await stored()).toEqual(before);
    return report;
  }
  expect((await look()).requests).toHaveLength(1);
  await expect(project.temporal.workflow.getHandle(run.id).query('status')).rejects.toThrow(/too large.*newer/);
  await run.approve('gate');
  for await (const { status } of run.watch({ after: null })) expect(status).toMatch(/running|completed/);
  expect((await look()).output === inputs.given).toBe(true);
  expect(bytesUnder(project.config.storage.dir)).toBeLessThan(1.05 * 40 * length);

  // A slow machine needs more workflow tasks, and the history then has a second page.
  const request = { namespace: 'default', execution: { workflowId: run.id } };
  const named = [];
  for (let page; !page || page.nextPageToken.length > 0;) {
    const { nextPageToken } = page ?? {};
    page = await project.temporal.workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken });
    named.push(...namedIn(page).map(({ key }) => key));
  }
  const needed = [...(await withSources(openStore(project.config), named))].map(pathOf);
  const held = Object.keys(await stored()).filter((name) => name.startsWith('blobs/'));
  expect(held).toEqual(expect.arrayContaining(needed));
  // No history holds a local activity's arguments, so the index of those of the plan's check may be left over.
  expect(held.length - needed.length).toBeLessThanOrEqual(1);
});

test('a reader of whole blobs gets the plan, requests, state and archive, and its answers are swept', async () => {
  const value = noise(300_000);
  const run = await project.client.start({ steps: [read('gate', { value }, { approval: true })] });
  await run.wait();
  const before = await stored();
  const handle = wholeBlobReader().workflow.getHandle(run.id);
  for (const name of ['status', 'plan', 'requests', 'watch', 'state'])
    expect(JSON.stringify(await handle.query(name)).includes(value)).toBe(true);

  expect(await stored()).toEqual(before);

  await run.abort();
  await run.result();
  const { history } = await project.temporal.workflowService.getWorkflowExecutionHistory({
    namespace: 'default',
    execution: { workflowId: run.id },
  });
  const archive = history.events.findLast((event) => event.markerRecordedEventAttributes?.details.result);
  const reference = JSON.parse(archive.markerRecordedEventAttributes.details.result.payloads[0].data.toString());
  expect(reference).toEqual({ driverName: 'dplan', claimData: { sha256: expect.any(String) } });
});

test('time passes on a blocked run, and stands on one that Temporal cut short', async () => {
  const run = await project.client.start({ steps: [gate] });
  const { elapsed_ms } = (await run.wait()).progress;
  const watched = async () => (await project.temporal.workflow.getHandle(run.id).query('watch')).progress.elapsed_ms;
  await expect.poll(watched).toBeGreaterThan(elapsed_ms + 200);
  expect((await run.status()).progress.elapsed_ms).toBeGreaterThan(elapsed_ms + 200);
  expect((await run.summary()).progress.elapsed_ms).toBeGreaterThan(elapsed_ms + 200);

  await project.temporal.workflow.getHandle(run.id).terminate();
  const { progress, started_at, finished_at } = await run.status();
  expect(progress.elapsed_ms).toBe(Date.parse(finished_at) - Date.parse(started_at));
  expect([(await run.summary()).progress, await run.field('progress')]).toEqual([progress, progress]);
});

test('a superseded step can be read after the run has ended, as before', async () => {
  const run = await project.client.start({ on_failure: 'replan', steps: [read('bad', { fail: {} })] });
  await run.wait();
  await run.revise({ steps: [gate] });
  await run.wait();
  const open = await run.step('bad');
  await run.approve('gate');
  const { steps } = await run.result();

  expect(open.superseded).toBe(true);
  expect([await run.step('bad'), steps.find(({ id }) => id === 'bad')]).toEqual([open, open]);
});
