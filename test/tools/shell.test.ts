import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { failure, workspace } from './workspace.js';

const shell = 'shell.execute_command';
const patiently = { timeout: 20_000 };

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

onLinux('an abort ends the whole tree', async () => {
  const w = await workspace();
  const stop = new AbortController();
  const calling = w.call(shell, { command: `${family}; wait` }, { signal: stop.signal });
  await started(w);
  stop.abort();
  expect(await calling).toMatchObject({ kind: 'cut_off', mayBeAlive: false });
  await ended(w);
});

onLinux('output past the limit ends the whole tree', async () => {
  const w = await workspace();
  expect(await w.error(shell, { command: `${family}; yes` })).toEqual(failure('limit', 'printed more than'));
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
