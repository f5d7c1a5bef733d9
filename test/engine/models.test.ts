import { expect, test } from 'vitest';
import { expr, read } from '../support/steps.js';
import { start } from './scenario.js';

const withJudge = { environment: { judge: { rules: [], model: true } } };
const llm = (id, more) => ({ id, llm: { prompt: `Greet ${expr('run.id')}` }, ...more });
const judges = (run, action, more) => {
  const { job, question } = run.take('judge');
  run.asked = question;
  const judgment = {
    action,
    reasoning: 'because',
    feedback: null,
    rule_matched: null,
    confidence: 0.9,
    llm_used: true,
    ...more,
  };
  return run.send({ type: 'judged', job, reply: { judgment, usage: { tokens: 10, costUsd: 0 } } });
};

test('an approver sees the prompt and can replace it, as data', () => {
  const run = start({ steps: [llm('a', { approval: true })] });
  expect(run.requests[0].action).toMatchObject({ prompt: 'Greet run', model: 'default' });
  expect(run.decide('a', 'modify', { prompt: expr('1') }).commands).toMatchObject([
    { maxAttempts: 1, call: { tool: 'llm', args: { prompt: expr('1') } } },
  ]);
});

test('the source of code is never expanded, and the policy can gate it', () => {
  const tools = { code: { effect: 'read', gate: { approve: ['True'], trust: [], byDefault: false } } };
  const run = start(
    { steps: [{ id: 'a', code: { language: 'python', source: `result = '${expr('1')}'` }, args: { n: expr('1') } }] },
    { environment: { tools } },
  );
  expect(run.decide('a', 'approve').calls).toMatchObject([
    { tool: 'code', timeoutMs: 10_000, args: { source: `result = '${expr('1')}'`, variables: { n: 1 } } },
  ]);
  expect(run.lastDecision.accepted).toBe(true);
});

test("the judge's feedback reaches the next attempt, and its tokens count", () => {
  const run = start({ steps: [llm('a', { judge: { criteria: 'Polite' } })] }, withJudge).returns('a', 'Hi');
  expect(judges(run, 'retry', { feedback: 'Say please' }).pass(1000).calls[1].feedback).toBe('Say please');
  expect(judges(run.returns('a', 'Please'), 'accept').report).toMatchObject({
    status: 'completed',
    metrics: { tokens: 20 },
  });
  expect(run.asked).toMatchObject({ criteria: 'Polite', output: 'Please', error: null });
});

test('a budget that is exactly spent starts no model call', () => {
  const run = start(
    { budget: { tokens: 10 }, steps: [read('a', {}, { judge: { criteria: 'Good' } }), llm('b')] },
    withJudge,
  ).returns('a');
  expect([judges(run, 'accept').report.error.type, run.calls.length]).toEqual(['budget_exceeded', 1]);
});

test.each([
  ['accept', 'completed', true],
  ['fail', 'failed', false],
  ['escalate', 'completed', null],
])('a criterion judged %s leaves the run %s', (action, status, met) => {
  const run = start(
    { goal: { description: 'Write', success_criteria: [{ description: 'Reads well' }] }, steps: [read('a')] },
    withJudge,
  ).returns('a', 'text');
  expect(judges(run, action).report).toMatchObject({ status, criteria: [{ met }] });
  expect(run.asked.output.steps).toEqual({ a: 'text' });
});
