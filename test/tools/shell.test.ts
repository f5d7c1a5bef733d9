import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { caller } from '../support/caller.js';
import { failure, workspace } from './workspace.js';

const shell = 'shell.execute_command';
const patiently = { timeout: 60_000 };

// One child ignores TERM, and one leaves the process group.
const family = `(trap '' TERM; exec sleep 60) & a=$!; setsid sleep 60 & echo $$ $a $! >draft; mv draft pids`;

function survivors(w) {
  const pids = readFileSync(w.at('pids'), 'utf8').trim().split(' ');
  expect(pids).toHaveLength(3);
  return pids.filter((pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
}
const started = (w) => vi.waitFor(() => expect(survivors(w)).toHaveLength(3), patiently);
const ended = (w) => vi.waitFor(() => expect(survivors(w)).toEqual([]), patiently);
const onLinux = test.runIf(process.platform === 'linux');

test("a command gets its folder, variables and input, and not the worker's environment", async () => {
  const w = await workspace({ 'sub/a': '' });
  vi.stubEnv('PRIVATE', 'private');
  const args = { command: 'pwd; echo "$PRIVATE$GIVEN"; cat >&2', cwd: 'sub', env: { GIVEN: '$(x)' }, stdin: 'in' };
  expect(await w.output(shell, args)).toEqual({ stdout: `${w.at('sub')}\n$(x)\n`, stderr: 'in', return_code: 0 });
  expect((await w.output(shell, { argv: ['printf', '%s', '$HOME; *'] })).stdout).toBe('$HOME; *');
  expect((await w.output(shell, { argv: ['cat'] })).stdout).toBe('');
});

test('a failure says why', async () => {
  const w = await workspace();
  const { message } = await w.error(shell, { command: 'seq 100000; echo broke >&2; exit 3' });
  expect(message).toMatch(/exit code 3\.\nstdout: …[\d\n]+100000\nstderr: broke$/);
  expect(await w.error(shell, { argv: ['no-such'] })).toEqual(failure('tool_error', '"no-such": it was not found'));
  expect(await w.error(shell, { argv: ['echo', '\0'] })).toEqual(failure('tool_error', 'NUL'));
  expect(await w.error(shell, { command: 'kill $$' })).toEqual(failure('tool_error', 'SIGTERM'));
  expect(await w.error(shell, { command: 'true', cwd: 'gone' })).toEqual(failure('tool_error', 'no folder "gone"'));
  expect(await w.error(shell, { command: 'true', cwd: '..' })).toEqual(failure('security', '".."'));
});

test('a command ends with its shell, and its child lives on and may go on printing', async () => {
  const w = await workspace();
  const server = '(until [ -e go ]; do sleep 0.05; done; seq 200000 && seq 200000 >&2 && touch served)';
  const { stdout } = await w.output(shell, { command: `${server} & echo $!; seq 30000` });
  const [pid, ...lines] = stdout.trim().split('\n');
  onTestFinished(() => void (existsSync(w.at('served')) || process.kill(Number(pid))));
  expect(lines).toHaveLength(30_000);
  writeFileSync(w.at('go'), '');
  await vi.waitFor(() => expect(existsSync(w.at('served'))).toBe(true), patiently);
});

test('a timeout shows what was printed, without the start of a secret', async () => {
  const w = await workspace();
  vi.stubEnv('GITHUB_TOKEN', 'plain-test-value');
  const call = await caller({ workspace: w.at() });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  // More than a pipe holds follows the words, so they have been read by the time the file is there.
  const flush = "head -c 400000 /dev/zero | tr '\\0' '\\n'";
  const command = `echo stuck >&2; echo building; printf plain-test; ${flush} >&2; touch printed; sleep 60`;
  const calling = call(shell, { command }, { timeoutMs: 3_600_000 });
  await vi.waitFor(() => expect(existsSync(w.at('printed'))).toBe(true), patiently);
  vi.advanceTimersByTime(3_600_000);
  expect((await calling).error).toEqual({
    type: 'timeout',
    message: expect.stringMatching(/within 3600s\.\nstdout: building\n\[secret GITHUB_TOKEN]…\nstderr: stuck$/),
  });
});

test('over the limit the middle is cut between lines, and the command runs to its end', async () => {
  const w = await workspace();
  const output = await w.output(shell, { command: 'echo first; yes café | head -n 7000000; echo last; echo said >&2' });
  const [, start, cut, end] = /^(first\n[^…]*)… (\d+) bytes were cut here …\n([^…]*last\n)$/.exec(output.stdout);
  expect(new Set((start + end).split('\n'))).toEqual(new Set(['first', 'café', 'last', '']));
  expect(Buffer.byteLength(start + end) + Number(cut)).toBe(42_000_011);
  expect({ ...output, stdout: '' }).toEqual({ stdout: '', stderr: 'said\n', return_code: 0, truncated: true });
});

test('the limit counts JSON, what fits is whole, and a cut splits no character', async () => {
  const w = await workspace();
  const escapes = await w.output(shell, { command: 'head -c 3000000 /dev/zero; head -c 3000000 /dev/zero >&2' });
  expect(escapes.truncated).toBe(true);
  expect(JSON.stringify(escapes.stdout).length).toBeLessThan(1.1 * 2 ** 20);
  const fits = await w.output(shell, { command: `head -c ${limits.outputBytes - 100} /dev/zero | tr '\\0' a` });
  expect([fits.stdout.length, fits.truncated]).toEqual([limits.outputBytes - 100, undefined]);
  const line = await w.output(shell, { command: "yes € | head -n 6000000 | tr -d '\\n'" }, { effect: 'read' });
  expect(line.stdout.replaceAll('€', '')).toMatch(/^\n… \d+ bytes were cut here …\n$/);
});

test('bytes that are not text fail a read, mark a write, and are kept in base64', async () => {
  const call = await caller({ workspace: (await workspace()).at() });
  const args = { command: "printf 'caf\\351'" };
  expect((await call(shell, args, { effect: 'read' })).error).toEqual(failure('tool_error', 'encoding: base64'));
  const kept = await call(shell, { ...args, encoding: 'base64' }, { effect: 'read' });
  expect([kept.output, call.logs]).toEqual([{ stdout: 'Y2Fm6Q==', stderr: '', return_code: 0 }, []]);
  for (const effect of ['write', 'idempotent']) {
    expect((await call(shell, args, { effect })).output).toMatchObject({ stdout: 'caf\uFFFD', lossy: true });
    expect(call.logs.pop()[0]).toContain('not UTF-8');
  }
  const noisy = await call(shell, { command: `${args.command} >&2` }, { effect: 'read' });
  expect(noisy.output).toMatchObject({ stderr: 'caf\uFFFD', lossy: true });
  const exact = await call(shell, { command: "printf '\\357\\273\\277a\\0\\357\\277\\275'" }, { effect: 'read' });
  expect(exact.output).toEqual({ stdout: '\uFEFFa\0\uFFFD', stderr: '', return_code: 0 });
});

onLinux('an abort ends the whole tree', async () => {
  const w = await workspace();
  const stop = new AbortController();
  const calling = w.call(shell, { command: `${family}; wait` }, { signal: stop.signal });
  await started(w);
  stop.abort();
  expect(await calling).toMatchObject({ kind: 'cut_off', mayBeAlive: false });
  await ended(w);
});

onLinux('the tree does not outlive a process that is killed', async () => {
  const w = await workspace();
  const command = JSON.stringify({ program: 'sh', args: ['-c', `${family}; wait`], cwd: w.at() });
  const script = `require('jiti').createJiti(process.cwd() + '/').import('./src/tools/shell/process.ts')
    .then(({ runProcess }) => runProcess({ ...${command}, signal: new AbortController().signal }))`;
  const worker = spawn(process.execPath, ['-e', script], { stdio: 'inherit' });
  await started(w).finally(() => worker.kill('SIGKILL'));
  await ended(w);
});
