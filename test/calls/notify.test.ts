import { expect, test, vi } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { eventOf } from '../../src/calls/notice-event.js';
import { notify } from '../../src/calls/notify.js';
import { loadConfig, resolveConfig } from '../../src/config/index.js';
import { project } from '../config/project.js';

const request = { id: 'push@1', kind: 'approval', step_id: 'push', tool: 'git.push', message: 'Push\nit?' };
const notice = (fields = {}) => ({ type: 'request', run_id: 'my run', request, error: null, ...fields });
const context = { sources: ['inputs.mail', 'read'], unvouched: ['remote'] };
const guarded = { ...request, reason: 'untrusted', context };
const input = { type: 'object', properties: { text: {} }, additionalProperties: false };

async function send(entries, run, signal = new AbortController().signal) {
  const config = resolveConfig({ notify: entries, policy: { approve: '*' } }, process.cwd());
  const catalog = await buildCatalog(config, [{ name: 'say', input, run }]);
  return { on: catalog.notifyOn, failures: await notify(catalog, notice(), { signal, log() {}, key: 'k' }) };
}

test('matching entries are called ungated, and one that fails does not stop the rest', async () => {
  const run = vi.fn();
  const entries = [
    { on: 'failed', tool: 'say' },
    { on: 'request', tool: 'say', args: { text: '${{ event.gone }}' } },
    { on: 'request', tool: 'say', args: { text: '${{ event.command }}' } },
  ];
  expect(await send(entries, run)).toEqual({
    on: ['failed', 'request'],
    failures: [expect.stringMatching(/^notify\[1\] \(say\) failed with missing_data/)],
  });
  expect(run.mock.calls).toMatchObject([[{ text: "dplan approve 'my run' push@1" }, { idempotencyKey: 'k:2' }]]);
});

test.each([
  ['rate_limit', 3],
  ['connection_error', 1],
])('a write that fails with %s gets %i attempts under one key', async (type, attempts) => {
  const run = vi.fn().mockRejectedValue({ type, message: 'No.', retryAfterMs: 0 });
  expect((await send([{ tool: 'say' }], run)).failures).toEqual([`notify[0] (say) failed with ${type}: No.`]);
  expect(run.mock.calls.map(([, ctx]) => ctx.idempotencyKey)).toEqual(Array(attempts).fill('k:0'));
});

test('once cancelled, nothing is called', async () => {
  const run = vi.fn();
  expect((await send([{ tool: 'say' }], run, AbortSignal.abort())).failures).toHaveLength(1);
  expect(run).not.toHaveBeenCalled();
});

test.each([
  [{}, 'Run my run needs approval for step push (git.push): Push\\nit?', "dplan approve 'my run' push@1"],
  [
    { request: guarded },
    'held by the guard. The outside text came from inputs.mail, read. Check the argument "remote". Push',
    "dplan approve 'my run' push@1",
  ],
  [{ gathered: { ms: 1, requests: [request, guarded] } }, '2 approvals, 1 held by the guard', "dplan status 'my run'"],
  [{ request: { ...request, kind: 'escalation' } }, 'needs a decision', "dplan status 'my run' push"],
  [{ request: { ...request, kind: 'task' } }, 'needs a result', "dplan resolve 'my run' push@1 --output JSON"],
  [{ request: null, status: 'aborted', error: { message: 'Late' } }, 'was aborted: Late', "dplan status 'my run'"],
  [{ request: null, status: 'completed', run_id: 'a\u001b' }, 'Run a\\u001b completed.', "dplan status $'a\\x1b'"],
])('the event for %j has a line and a command', (fields, message, command) => {
  expect(eventOf(notice(fields), null)).toMatchObject({ message: expect.stringContaining(message), command });
});

test.each([
  [{}, '/runs/my%20run/requests/push%401'],
  [{ request: null, run_id: 'a/b?c#d' }, '/runs/a%2Fb%3Fc%23d'],
  [{ gathered: { ms: 1, requests: [request, { ...request, id: 'pull@1' }] } }, '/runs/my%20run'],
])('the event for %j links to its page, if there is a server', (fields, page) => {
  const urls = ['https://plans.example.com', null].map((server) => eventOf(notice(fields), server).url);
  expect(urls).toEqual([`https://plans.example.com${page}`, null]);
});

test('a call that could never be made is refused at its line', async () => {
  const yaml = `policy: { deny: no }
notify:
  - { tool: sya }
  - { tool: no }
  - { tool: say, args: { txt: 1 } }
  - { tool: say, args: { text: "\${{ event.message }}" } }`;
  const config = await loadConfig({ cwd: project({ 'dplan.config.yaml': yaml }) });
  const tools = ['say', 'no'].map((name) => ({ name, input, literal: ['text'], run() {} }));
  const error = await buildCatalog(config, tools).catch((thrown) => thrown);
  expect(error.diagnostics).toMatchObject([
    { code: 'unknown_tool', line: 3 },
    { code: 'denied', line: 4 },
    { code: 'invalid_args', line: 5 },
    { code: 'unsafe_template', line: 6 },
  ]);
});
