import { expect, test } from 'vitest';
import { limits } from '../../src/limits.js';
import { sizeOf } from '../../src/mcp/abridge.js';
import { questionFor } from '../../src/mcp/question.js';
import { reportView, stepView } from '../../src/mcp/report-view.js';
import { overviewOf } from '../../src/protocol/overview.js';
import { guardedRequest } from '../support/reports.js';

const step = (id, fields = {}) => ({ id, status: 'completed', args: {}, output: null, error: null, ...fields });
function view(fields) {
  const report = { run_id: 'r', status: 'failed', steps: [], requests: [], decisions: [], revisions: [], ...fields };
  const { summary, page } = overviewOf(report, { pick: 'urgent', limit: limits.reading.entries });
  return reportView(summary, page.steps, []);
}

test('of 10,000 steps, the failed one and the last results are shown', () => {
  const steps = Array.from({ length: 10_000 }, (_, index) => step(`s${index}`, { output: 'x'.repeat(2000) }));
  steps[5000] = step('bad', { status: 'failed', error: { type: 'tool_error', message: 'It broke' } });
  const shown = view({ steps });
  expect(sizeOf(shown)).toBeLessThanOrEqual(limits.agent.replyCharacters);
  expect([shown.steps[0], shown.steps.at(-1).id]).toEqual([steps[5000], 's9999']);
  expect(shown.step_counts).toEqual({ completed: 9999, failed: 1 });
  expect(JSON.stringify(shown.cut)).toContain('of 10000 shown');
});

test.each([
  ['text', () => '\u0001'.repeat(limits.outputBytes / 8)],
  ['list', () => Array.from({ length: 1_000_000 }, (_, index) => ({ index }))],
  ['key', () => ({ ['k'.repeat(limits.outputBytes)]: 1 })],
])('a huge %s fits, and hides no other field', (_, make) => {
  const output = { big: make(), ['__proto__']: 'kept' };
  const shown = view({ output, steps: [step('a', { output })] });
  expect(sizeOf(shown)).toBeLessThanOrEqual(limits.agent.replyCharacters);
  expect(Object.entries(shown.steps[0].output)).toContainEqual(['__proto__', 'kept']);
  expect(JSON.stringify(shown.cut)).toMatch(/"output \(more than.*steps\[a\]\.output \(more than/);
  expect(sizeOf(stepView(step('a', { output }), 'output', output, 0))).toBeLessThan(limits.agent.replyCharacters);
});

test('a request of the guard names its sources, in the dialog and for the agent', () => {
  const request = guardedRequest({ context: { sources: ['inputs.mail\u202e'], unvouched: ['to'] } });
  const { message } = questionFor('r', request);
  expect(message.replace(/\s+/g, ' ')).toContain(
    'came from: [ "inputs.mail\\u202e" ] Arguments to check: [ "to" ] Run',
  );
  const shown = view({ status: 'awaiting_approval', requests: [request] });
  expect(String(shown.next)).toContain('`context.sources`');
  expect(shown.requests[0].context).toEqual(request.context);
});

test("a model's files are given by type and size, and a tool's as they are", () => {
  const args = { files: [{ data: 'AAAA', media_type: 'image/png' }] };
  const { steps } = view({ steps: [step('a', { kind: 'agent', args }), step('b', { kind: 'tool', args })] });
  expect(steps.map((each) => each.args)).toEqual([{ files: ['(image/png, 3 bytes)'] }, args]);
});
