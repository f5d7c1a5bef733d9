// How the terminal shows an agent's steps and the requests of the guard.
import { expect, test } from 'vitest';
import { Board } from '../../src/cli/live/board.js';
import { frameLines } from '../../src/cli/live/frame.js';
import { inboxLines } from '../../src/cli/views/inbox.js';
import { runDiagram } from '../../src/cli/views/mermaid.js';
import { requestDetails, requestLines } from '../../src/cli/views/requests.js';
import { statusLines } from '../../src/cli/views/status.js';
import { overviewOf } from '../../src/protocol/overview.js';
import { guardedRequest, reportOf, stepOf } from '../support/reports.js';

const error = { type: 'tool_error', message: 'Gone' };
const usage = { model: 'default', input_tokens: 100, output_tokens: 20, cost_usd: 0.002 };
const conversation = [
  stepOf('g', { kind: 'agent', status: 'in_progress' }),
  stepOf('g/turn[0]', { kind: 'llm', usage }),
  stepOf('g/call[0]', { tool: 'kb.read', status: 'failed', error }),
  stepOf('g/turn[1]', { kind: 'llm', status: 'in_progress' }),
];

function statusOf(steps) {
  const { summary, page } = overviewOf(reportOf({ steps }), {});
  return statusLines(summary, page.steps, null).join('\n');
}

test('the arguments at issue come first and are marked, and no name or value can forge a mark', () => {
  const context = { sources: ['inputs.mail\u001b[2J', 'g/call[0]'], unvouched: ['to'] };
  const lines = requestDetails(guardedRequest({ args: { body: 'Hi\n! cc: x', '! bcc': 'y', to: 'eve' }, context }));
  expect(lines.filter((line) => line.startsWith('!'))).toEqual(['! to: eve']);
  expect(lines[lines.indexOf('Arguments:') + 1]).toBe('! to: eve');
  expect(lines.join('\n')).toMatch(/^Outside text from: inputs\.mail.*g\/call\[0\]$[^]*--yes does not give it/m);
  expect(lines.join('')).not.toMatch(/\p{Cc}|unvouched/u);
});

test('an argument at issue is shown however many others come before it', () => {
  const others = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`a${at}`, at]));
  expect(requestDetails(guardedRequest({ args: { ...others, to: 'eve' } }), 'dplan status')).toContain('! to: eve');
});

test('the inbox tells a request of the guard from the others', () => {
  const entries = [guardedRequest(), guardedRequest({ id: 'pay@1', reason: 'plan' })];
  const text = inboxLines(entries.map((entry) => ({ ...entry, run_id: 'r' }))).join('\n');
  expect(text.match(/\(guard\)|The outside.*/g)).toEqual([
    '(guard)',
    'The outside text came from inputs.mail, g/call[0]. Check the argument "to".',
  ]);
});

test('nobody is offered to complete a turn by hand', () => {
  const fields = { kind: 'escalation', step_id: 'g/turn[1]', tool: null, action: { model: 'default' } };
  expect(
    requestLines('r', guardedRequest(fields))
      .join('\n')
      .match(/--\w+$/gm),
  ).toEqual(['--retry', '--fail']);
});

test('status names the tool of a failed call, and counts it apart', () => {
  const text = statusOf(conversation);
  expect(text).toContain("2 in_progress, 1 completed; in agents' calls: 1 failed");
  expect(text).toMatch(
    /g\/turn\[0\] +completed +\$0\.002 +llm\ng\/call\[0\] +failed +kb\.read: tool_error: Gone; told/,
  );
});

test.each([
  ['a loop that is named call', [stepOf('g', { kind: 'plan' }), stepOf('g/call'), conversation[2]]],
  [
    'a call that ended its agent',
    [
      stepOf('g', { kind: 'agent', status: 'failed', error: { ...error, message: 'g/call[0]: Gone' } }),
      ...conversation.slice(1, 3),
    ],
  ],
])('the failure of %s counts as any other', (_, steps) => {
  expect(statusOf(steps)).not.toContain("agents' calls");
  expect(new Board(steps).excused().size).toBe(0);
});

test('the live view marks a call that goes back to the model, and learns the tool of a new one', () => {
  const board = new Board(conversation);
  board.apply({ type: 'step_started', step_id: 'g/call[1]', seq: 1, at: new Date(0).toISOString() });
  expect([[...board.undescribed], board.agentsToDescribe(5)]).toEqual([['g/call[1]'], ['g']]);
  board.describe([stepOf('g/call[1]', { tool: 'mail.send' })]);
  const progress = { phase: 'executing', total: 5, done: 2, percent: 40, elapsed_ms: 0, remaining_ms: null };
  const lines = frameLines({ board, watch: { status: 'running', progress }, seenAt: 0 }, { columns: 80, rows: 20 }, 0);
  expect(lines[2]).toMatch(/^↩ g\/call\[0\] +failed +kb\.read: tool_error: Gone$/);
  expect(lines[4]).toMatch(/^▸ g\/call\[1\] .* mail\.send$/);
});

test('a diagram has one node for an agent, with the length of its conversation', () => {
  const lines = runDiagram({ steps: [{ id: 'g', agent: { prompt: 'Look' } }] }, conversation);
  expect(lines.slice(1)).toEqual([
    '  n0["g<br/>agent<br/>2 turns, 1 call<br/>in_progress"]:::in_progress',
    expect.stringContaining('classDef in_progress'),
  ]);
});
