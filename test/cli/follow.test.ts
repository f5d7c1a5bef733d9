import { afterEach, expect, test, vi } from 'vitest';
import { serveCommand } from '../../src/cli/commands/serve.js';
import { follow } from '../../src/cli/follow.js';
import { requestDetails } from '../../src/cli/views/requests.js';
import { finalWatch } from '../../src/client/watching.js';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['now', []],
  [0, [1, 2]],
])('following an ended run from %s shows the events %j', async (after, seqs) => {
  const summary = { status: 'completed' };
  const ending = {
    overview: () => ({ summary }),
    eventsAfter: (seq) => ({ events: [{ seq: 1 }, { seq: 2 }].slice(seq), lastSeq: 2 }),
  };
  const run = {
    summary: () => summary,
    async *watch(options) {
      yield await finalWatch(ending, options.after, null);
    },
  };
  const shown = [];
  const view = { showsEvents: true, update: ({ events }) => void shown.push(...events.map(({ seq }) => seq)) };
  await follow(run, view, { until: 'blocked', after, signal: new AbortController().signal });
  expect(shown).toEqual(seqs);
});

test.each([
  [undefined, true],
  [' ', true],
  ['mine', false],
])('with DPLAN_TOKEN=%j, a request for verified decisions says to set it: %s', (token, isSaid) => {
  vi.stubEnv('DPLAN_TOKEN', token);
  const text = requestDetails({ id: 'pay', kind: 'approval', message: 'Pay?', count: 1, context: null }).join('\n');
  expect(text).toContain('Only verified decisions count.');
  expect(text.includes('Set DPLAN_TOKEN')).toBe(isSaid);
});

test('the help of serve names the console', () => {
  expect(serveCommand.description()).toContain('console');
});
