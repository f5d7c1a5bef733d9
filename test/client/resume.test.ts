import { expect, test } from 'vitest';
import { useProject } from '../support/project.js';
import { expr, read, statusesOf, stepOf, write } from '../support/steps.js';

const project = useProject();
const once = { fail: { times: 1 } };
const refusal = (code) => ({ name: 'PlanError', diagnostics: [{ code }] });
const counts = (...names) => names.map((name) => project.callsOf(name).length);

async function ended(steps, fields = {}) {
  const run = await project.client.start({ steps, ...fields });
  await run.result();
  return run;
}

async function eventsOf(run) {
  const events = [];
  for await (const event of run.events({ follow: false })) events.push(event);
  return events;
}

test('a resume calls only what did not complete, under the same id, key and log', async () => {
  const plan = { steps: [write('a1'), write('a2', once), write('a3')] };
  const run = await project.client.start(plan);
  expect((await run.result()).status).toBe('failed');
  const before = await eventsOf(run);
  const resumed = await run.resume({ by: 'ops' });
  expect(await resumed.result()).toMatchObject({ run_id: run.id, status: 'completed', revision: 2 });
  expect(counts('a1', 'a2', 'a3')).toEqual([1, 2, 1]);
  expect(new Set(project.callsOf('a2').map(({ key }) => key)).size).toBe(1);
  const events = await eventsOf(run);
  expect(events.slice(0, resumed.resumedAfter)).toEqual(before);
  expect(events).toContainEqual(expect.objectContaining({ type: 'run_resumed', by: 'ops', from: null }));
  expect((await project.client.start(plan, { id: run.id })).attached).toBe(true);
});

test('a corrected plan may read a completed step that it does not list', async () => {
  const run = await ended([read('b1', { value: 7 }), write('b2', { fail: {} })]);
  const plan = { steps: [write('b3', { value: expr('steps.b1.output') })], output: expr('steps.b3.output') };
  const report = await (await run.resume({ plan })).result();
  expect(report).toMatchObject({ status: 'completed', output: 7 });
  expect(stepOf(report, 'b2').superseded).toBe(true);
});

test('`from` redoes a step and what needs it with new keys, each time it is asked', async () => {
  const run = await ended([write('c1'), write('c2'), write('c3', {}, { needs: ['c2'] })]);
  await (await run.resume({ from: 'c2' })).result();
  await (await run.resume({ from: 'c2' })).result();
  expect(counts('c1', 'c2', 'c3')).toEqual([1, 3, 3]);
  expect(new Set(project.callsOf('c2').map(({ key }) => key)).size).toBe(3);
});

test('equal resumes at once start one execution, and all follow it', async () => {
  const run = await ended([write('d1')]);
  const all = await Promise.all([1, 2, 3].map(() => project.client.get(run.id).resume({ from: 'd1' })));
  for (const each of all) expect(await each.result()).toMatchObject({ status: 'completed', revision: 2 });
  expect(all.filter(({ attached }) => !attached)).toHaveLength(1);
  expect(counts('d1')).toEqual([2]);
});

test('an open run is refused, as is the loser of two resumes that differ', async () => {
  const run = await ended([write('e1'), write('e2', { fail: {} })]);
  const plans = ['One?', 'Two?'].map((task) => ({ steps: [{ id: 'ask', task }] }));
  const results = await Promise.allSettled(plans.map((plan) => run.resume({ plan })));
  expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: refusal('resume') }]);
  for (const plan of plans) await expect(run.resume({ plan })).rejects.toThrow('dplan revise');
  await run.abort();
});

test('a refused resume leaves the run as it was, also to those who look meanwhile', async () => {
  const run = await ended([write('f1'), write('f2', once)]);
  const report = await run.status();
  for (const [options, code] of [
    [{ plan: { steps: [write('f1', { value: 2 })] } }, 'changed_step'],
    [{ plan: { steps: [{ id: 'x', tool: 'absent' }] } }, 'unknown_tool'],
    [{ from: 'absent' }, 'resume'],
    [{ from: 'f1', agent: true }, 'resume'],
  ]) {
    let settled = false;
    const refused = run
      .resume(options)
      .catch((error) => error)
      .finally(() => (settled = true));
    while (!settled) expect(await project.client.get(run.id).status()).toEqual(report);
    expect(await refused).toMatchObject(refusal(code));
  }
  expect(await run.status()).toEqual(report);
  expect(await (await run.resume()).result()).toMatchObject({ status: 'completed', revision: 2 });
});

test('a good resume is not lost to a bad one sent at once', async () => {
  const run = await ended([write('g1', once)]);
  const [bad, good] = await Promise.allSettled([run.resume({ from: 'absent' }), run.resume()]);
  expect(bad.reason).toMatchObject(refusal('resume'));
  expect((await good.value.result()).status).toBe('completed');
});

test('a run that was terminated during a write asks about that write', async () => {
  const run = await project.client.start({ steps: [write('h1'), write('h2', { hold: true }), write('h3')] });
  await project.sawCall('h2');
  await project.temporal.workflow.getHandle(run.id).terminate();
  const resumed = await run.resume();
  const { requests } = await resumed.wait();
  expect(requests).toMatchObject([{ kind: 'escalation', reason: 'in_doubt', step_id: 'h2' }]);
  await resumed.resolve(requests[0].id, { accept: true });
  expect(statusesOf(await resumed.result())).toEqual({ h1: 'completed', h2: 'completed', h3: 'completed' });
  expect(counts('h1', 'h2', 'h3')).toEqual([1, 1, 1]);
});
