import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { Board } from '../../src/cli/live/board.js';
import { frameLines } from '../../src/cli/live/frame.js';
import { edited, optionsFor } from '../../src/cli/prompts/choices.js';
import { Questions } from '../../src/cli/prompts/questions.js';
import { resultLines } from '../../src/cli/views/outcome.js';
import { requestLines } from '../../src/cli/views/requests.js';
import { summaryOf } from '../../src/protocol/overview.js';
import type { Report, Request, RunEventBody } from '../../src/protocol.js';

const at = new Date(0).toISOString();
const started = (step_id: string): RunEventBody => ({ type: 'step_started', step_id });

function frame(events: RunEventBody[], total: number, size = { columns: 80, rows: 20 }) {
  const board = new Board();
  events.forEach((event, index) => board.apply({ ...event, seq: index + 1, at }));
  const progress = { phase: 'executing', total, done: 0, percent: 40, elapsed_ms: 0, remaining_ms: 90_000 } as const;
  return frameLines({ board, watch: { status: 'running', progress }, seenAt: 0 }, size, 1000);
}

function request(fields: Partial<Request>): Request {
  const none = { description: null, tool: null, args: null, action: null, context: null, expires_at: null };
  return {
    id: 's@1',
    kind: 'approval',
    step_id: 's',
    reason: 'plan',
    message: 'Go?',
    opened_at: at,
    ...none,
    ...fields,
  };
}

test.each([
  { columns: 80, rows: 20 },
  { columns: 40, rows: 8 },
])('10,000 steps with wide characters fit $columns by $rows, and the one that waits is first', (size) => {
  const error = { type: 'tool_error', message: '失敗🙂\u001b[2J\n'.repeat(50) };
  const failures = Array.from({ length: 9000 }, (_, index): RunEventBody => {
    return { type: 'step_ended', step_id: `${'日本'.repeat(20)}[${index}]`, status: 'failed', error };
  });
  const asked = { request_id: 'g@1', step_id: 'g', kind: 'approval', reason: 'plan', message: 'Go?' } as const;
  const lines = frame([...failures, started('busy'), { type: 'request_opened', ...asked }], 10_000, size);
  expect(lines).toHaveLength(size.rows);
  expect(lines.filter((line) => stringWidth(line) > size.columns || /\p{Cc}/u.test(line))).toEqual([]);
  expect(lines[0]).toMatch(/^\? g +awaiting_approval/);
  expect(lines[1]).toContain('[0]');
  expect(lines.join('')).toMatch(/▸ busy.*9,000 failed, 1 in_progress, 998 pending/);
});

test('instances and sub-steps follow their parent, above the time that is left', () => {
  const lines = frame(['m', 'z', 'm[0]', 'm[1]', 'm[0]/child'].map(started), 5);
  expect(lines.slice(0, 5).map((line) => line.split(' ')[1])).toEqual(['m', 'm[0]', 'm[0]/child', 'm[1]', 'z']);
  expect(lines.at(-1)).toContain('about 1m 29s left');
});

test('a doubt offers no replan, and an edited prompt is sent as `prompt`', async () => {
  const questions = new Questions({ signal: new AbortController().signal, detach: () => undefined });
  const labels = (reason: string) =>
    optionsFor(questions, request({ kind: 'escalation', reason }), {}).map(({ label }) => label);
  expect(labels('failure')).toContain('Replan');
  expect(labels('in_doubt')).not.toContain('Replan');
  const model = request({ action: { prompt: 'old' } });
  expect(edited(model, { prompt: 'new' }).action).toEqual({ prompt: 'new' });
  const [approve] = optionsFor(questions, model, { prompt: 'new' });
  expect(await approve?.value()).toEqual({ decision: { decision: 'modify', prompt: 'new' } });
});

test('a replan request shows the failures and the command, and not the catalog', () => {
  const context = {
    tools: ['catalogued'],
    failed_steps: [{ id: 'a', error: { type: 'tool_error', message: 'boom' } }],
  };
  const text = requestLines('r', request({ kind: 'replan', step_id: null, context })).join('\n');
  expect(text).toMatch(/boom[^]*dplan revise r PLAN/);
  expect(text).not.toContain('catalogued');
});

test("the approval of a planner's new plan shows the change first, however long the plan", () => {
  const kept = Array.from({ length: 100 }, (_, n) => ({ id: `s${n}`, tool: 'echo' }));
  const steps = [...kept, { id: 'wipe', tool: 'shell.run', args: { command: 'make clean' } }];
  const action = { plan: { steps }, added: ['wipe'], changed: ['s7'], dropped: ['old', 'older'] };
  const asking = request({ id: 'replan@2', kind: 'approval', step_id: null, tool: null, args: null, action });
  const text = requestLines('r', asking).join('\n');
  expect(text).toMatch(
    /Adds: wipe\n +Changes: s7\n +Drops: old, older\n +New and changed steps:\n +8\. s7 \(changed\)/,
  );
  expect(text).toMatch(/101\. wipe \(added\)[^]*make clean[^]*Other steps:[^]*dplan status r --json/);
  expect(text).toContain('dplan approve r replan@2');
});

test("a step's long undo does not hide its own call", () => {
  const undo = { tool: 'shell.run', args: { argv: Array.from({ length: 50 }, (_, n) => `--undo-${n}`) } };
  const action = { plan: { steps: [{ id: 'ship', undo, tool: 'shell.run', args: { command: 'make release' } }] } };
  const text = requestLines('r', request({ kind: 'approval', tool: null, args: null, action })).join('\n');
  expect(text).toMatch(/1\. ship:[^]*make release[^]*1\. ship, to undo it:[^]*--undo-0/);
});

test('a result names the criteria, what was not undone and what was spent', () => {
  const steps = [
    { id: 'a', undo: { status: 'completed', error: null } },
    { id: 'b', undo: { status: 'failed', error: { type: 'tool_error', message: 'gone' } } },
  ];
  const criteria = [{ description: 'It ships', met: false }];
  // Only the fields that the view reads.
  const report = {
    run_id: 'r',
    steps,
    criteria,
    requests: [],
    decisions: [],
    revisions: [],
    metrics: { tokens: 1812, cost_usd: 0.004 },
  } as unknown as Report;
  expect(resultLines(summaryOf(report), null)).toEqual([
    'Criteria: not met: It ships',
    'Rollback:',
    '  1 of 2 steps undone',
    '  b: undo failed, tool_error: gone',
    'Spent: 1,812 tokens, $0.004',
  ]);
});
