import { beforeAll, expect, test } from 'vitest';
import { limits } from '../../src/limits.js';
import { expr } from '../support/steps.js';
import { broken, echo, useWorker } from './agent.js';

const { project, newAgent } = useWorker();
let agent;
beforeAll(async () => (agent = await newAgent()));

test('an agent starts, revises and completes a run', async () => {
  const blocked = await agent.start({ on_failure: 'replan', steps: [echo('a', { n: 1 }), broken('b')] });
  const { run_id } = blocked;
  expect(blocked.status).toBe('needs_replan');
  expect(blocked.requests[0].context.failed_steps[0].error.message).toBe('b broke');
  expect(await agent.call('revise_plan', { run_id, plan: 'steps:\n- id: c\n  tool: ecko' })).toMatchObject({
    isError: true,
    structuredContent: { diagnostics: [{ code: 'unknown_tool', line: 3 }] },
  });
  const plan = { steps: [{ id: 'ask', task: 'Name it' }], output: expr('steps.ask.output'), on_failure: 'stop' };
  expect((await agent.data('revise_plan', { run_id, plan, wait: true })).status).toBe('awaiting_input');
  expect((await agent.data('get_plan', { run_id })).plan).toMatchObject({ planner: 'external', on_failure: 'replan' });
  expect((await agent.call('complete_task', { run_id, step_id: 'ask' })).isError).toBe(true);
  const ended = await agent.data('complete_task', { run_id, step_id: 'ask', output: { n: 2 }, wait: true });
  expect(ended).toMatchObject({ status: 'completed', output: { n: 2 } });
  expect(ended.decisions.at(-1)).toMatchObject({ request_id: 'ask@1', by: 'agent' });
  await expect.poll(async () => (await agent.data('list_runs')).runs.map((run) => run.run_id)).toContain(run_id);
});

test('a plan in another format is converted, and a failed task can be resumed past', async () => {
  const { run_id, requests } = await agent.start('1. Pick a name\n2. Announce it\n');
  expect((await agent.data('get_plan', { run_id })).plan.planner).toBe('external');
  const failed = await agent.data('complete_task', { run_id, step_id: requests[0].id, fail: 'No idea', wait: true });
  expect([failed.status, failed.error.message]).toEqual(['failed', expect.stringContaining('No idea')]);
  expect((await agent.call('resume_run', { run_id, from: 'a' })).isError).toBe(true);
  const plan = { steps: [echo('other')], planner: 'ignored' };
  expect((await agent.data('resume_run', { run_id, plan, wait: true })).status).toBe('completed');
});

test('a bad plan, a path and an unknown run are refused', async () => {
  expect(await agent.start({ steps: [{ id: 'a', tool: 'ecko' }] })).toMatchObject({
    error: { code: 'invalid_plan' },
    diagnostics: [{ code: 'unknown_tool', path: 'steps[0].tool' }],
  });
  expect((await agent.start(project.plan({ steps: [echo('a')] }))).error.code).toBe('invalid_plan');
  expect((await agent.data('get_run', { run_id: 'nothing' })).error.code).toBe('unknown_run');
});

test.each([
  ['awaiting_approval', { steps: [echo('a', {}, { approval: true })] }, 'dplan approve'],
  ['needs_escalation', { on_failure: 'escalate', steps: [broken('a')] }, 'dplan resolve'],
])('a run that is %s is left to a person', async (status, plan, command) => {
  const { run_id, next } = await agent.start(plan);
  expect(next.join()).toContain(`${command} ${run_id} a@1`);
  expect((await agent.data('complete_task', { run_id, step_id: 'a', output: 1 })).error.code).toBe('needs_person');
  expect(await agent.data('get_run', { run_id })).toMatchObject({ status, decisions: [] });
  expect((await agent.data('abort_run', { run_id, wait: true })).status).toBe('aborted');
});

test('a wait ends with the report so far, and a cancelled one leaves the run alone', async () => {
  const { run_id, status } = await agent.start({ steps: [{ id: 'a', wait: '1h' }] }, { wait_seconds: 0.2 });
  expect(status).toBe('running');
  await expect(agent.call('get_run', { run_id, wait: true }, { signal: AbortSignal.timeout(200) })).rejects.toThrow();
  expect((await agent.data('get_run', { run_id })).status).toBe('running');
});

test('a long output is cut in the report, and comes whole in pages', async () => {
  const args = { text: 'a"😀\n', times: 20_000 };
  const report = await agent.start({ steps: [{ id: 'big', tool: 'repeat', args }] });
  expect(JSON.stringify(report).length).toBeLessThan(limits.agent.replyCharacters);
  expect(JSON.stringify(report.cut)).toContain('steps[big].output');
  const pages = [];
  for (let offset = 0; offset !== null;) {
    const { page } = await agent.data('get_run', { run_id: report.run_id, step_id: 'big', offset });
    pages.push(page.text);
    offset = page.next_offset;
  }
  expect(pages.join('')).toBe(args.text.repeat(args.times));
  expect(pages.some((text) => /\p{Cs}/u.test(text))).toBe(false);
});
