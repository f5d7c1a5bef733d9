import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { inBuild } from '../../src/local/build.js';
import { withLock } from '../../src/local/lock.js';
import { endsWithin, identify, isAlive, stopProcess } from '../../src/local/processes.js';

function newLock() {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-lock-'));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true }));
  return path.join(directory, 'lock');
}

test('callers wait for a live holder, and take turns once it is killed', async () => {
  const lock = newLock();
  const script = `const { withLock } = await import(process.argv[1]);
    await withLock(process.argv[2], () => new Promise(() => { console.log('held'); process.stdin.resume(); }));`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', script, inBuild('local/lock.js'), lock]);
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');

  const order: string[] = [];
  const waitedFor: number[] = [];
  const work = async () => {
    order.push('in');
    await turn();
    order.push('out');
  };
  const callers = Array.from({ length: 5 }, () => withLock(lock, work, (pid) => waitedFor.push(pid)));
  expect([order, waitedFor]).toEqual([[], Array(5).fill(holder.pid)]);
  holder.kill('SIGKILL');
  await Promise.all(callers);

  expect(order.join(' ')).toBe(Array(5).fill('in out').join(' '));
});

test('work that throws gives the lock back', async () => {
  const lock = newLock();
  await expect(withLock(lock, () => Promise.reject(new Error('broken')))).rejects.toThrow('broken');
  expect(await withLock(lock, () => Promise.resolve('next'))).toBe('next');
});

test('a process that has come by an old pid is not taken for the old one, and is not signalled', async () => {
  const stranger = spawn('cat');
  onTestFinished(() => void stranger.kill());
  const id = identify(Number(stranger.pid));

  await stopProcess({ ...id, started: 'earlier' });

  expect([isAlive({ ...id, started: 'earlier' }), isAlive(id)]).toEqual([false, true]);
});

test('a process that nothing reaps counts as ended', async () => {
  const parent = spawn('python3', [
    '-uc',
    'import subprocess, sys; child = subprocess.Popen(["sleep", "60"]); print(child.pid); sys.stdin.read()',
  ]);
  onTestFinished(() => void parent.kill());
  const [line] = await once(createInterface(parent.stdout), 'line');
  const id = identify(Number(line));
  expect(isAlive(id)).toBe(true);

  process.kill(id.pid, 'SIGKILL');

  expect(await endsWithin(id, 30_000)).toBe(true);
  expect(process.kill(id.pid, 0)).toBe(true);
});
