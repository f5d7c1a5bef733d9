import { EventEmitter, once } from 'node:events';
import { beforeAll, describe, expect, test } from 'vitest';
import { broken, echo, useWorker } from './agent.js';

const { project, newAgent } = useWorker();
const gated = (args = {}) => ({ steps: [echo('pay', args, { approval: true })] });
const choose = (decision) => ({ action: 'accept', content: { decision } });

describe.each([
  ['2025', false],
  ['2026', true],
])('a client of %s', (_, modern) => {
  let agent, answer;
  beforeAll(async () => (agent = await newAgent({ modern, answer: () => answer })));
  const start = (plan, given) => {
    answer = given;
    agent.questions.length = 0;
    return agent.start(plan);
  };

  test('shows the call with its control characters escaped, and an approval runs it', async () => {
    const report = await start(gated({ to: 'a\u001b[2J\u202eb\nTool: other' }), choose('approve'));
    expect(agent.questions).toHaveLength(1);
    expect(agent.questions[0].message).toContain('"to": "a\\u001b[2J\\u202eb\\nTool: other"');
    expect(agent.questions[0].message).toContain(report.run_id);
    expect(report).toMatchObject({ status: 'completed', decisions: [{ request_id: 'pay@1', decision: 'approve' }] });
  });

  test.each([choose('reject'), { action: 'decline' }])('%j rejects', async (given) => {
    expect((await start(gated(), given)).status).toBe('rejected');
  });

  test.each([{ action: 'cancel' }, { action: 'accept', content: {} }])('%j leaves it open', async (given) => {
    const { run_id } = await start(gated(), given);
    const report = await agent.data('get_run', { run_id, wait: true });
    expect(report).toMatchObject({ status: 'awaiting_approval', decisions: [] });
    expect(agent.questions).toHaveLength(1);
  });

  test('a call that is too long to show is not asked about', async () => {
    const { status, next } = await start(gated({ text: 'x'.repeat(5000) }), choose('approve'));
    expect([status, agent.questions]).toEqual(['awaiting_approval', []]);
    expect(next.join()).toMatch(/too long.*dplan approve/);
  });

  test('an escalation is put to the person too', async () => {
    expect((await start({ on_failure: 'escalate', steps: [broken('a')] }, choose('fail'))).status).toBe('failed');
    expect(agent.questions[0].message).toContain('a broke');
  });
});

describe('a dialog that stays open', () => {
  const person = new EventEmitter();
  let agent;
  beforeAll(async () => {
    const answer = async (_, signal) => {
      person.emit('asked', signal);
      return (await once(person, 'answer', { signal }))[0];
    };
    agent = await newAgent({ answer });
  });
  async function ask(options = {}) {
    const { run_id } = await agent.data('start_plan', { plan: gated() });
    const asked = once(person, 'asked');
    const call = agent.call('get_run', { run_id, wait: true }, options);
    return { run_id, call, withdrawn: once((await asked)[0], 'abort') };
  }

  test('outlives a wait, and is not shown twice', async () => {
    const { run_id } = await agent.data('start_plan', { plan: gated() });
    const wait = () => agent.data('get_run', { run_id, wait: true, wait_seconds: 1 });
    for (let told = 0; told < 2;) if ((await wait()).next.join().includes('is being asked')) told++;
    person.emit('answer', choose('approve'));
    expect((await agent.data('get_run', { run_id, wait: true })).status).toBe('completed');
    expect(agent.questions).toHaveLength(1);
  });

  test('is withdrawn when the request is decided elsewhere', async () => {
    const { run_id, call, withdrawn } = await ask();
    await project.cli('reject', run_id, 'pay');
    await withdrawn;
    expect((await call).structuredContent.status).toBe('rejected');
  });

  test('is withdrawn when the call is cancelled', async () => {
    const cancel = new AbortController();
    const { run_id, call, withdrawn } = await ask({ signal: cancel.signal });
    cancel.abort();
    await Promise.all([expect(call).rejects.toThrow(), withdrawn]);
    expect((await agent.data('get_run', { run_id })).status).toBe('awaiting_approval');
  });
});
