// Whatever the comparison starts or makes is listed here, so that one call takes it all away.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const startMs = 180_000;
const shownCharacters = 4000;
const releases = [];
const interrupt = new AbortController();

/** Rejects at a signal or a stray error. */
const interrupted = new Promise((_, reject) => {
  const stop = (error) => {
    interrupt.abort(error);
    reject(error);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => stop(new Error(`Stopped by ${signal}.`)));
  process.on('uncaughtException', stop);
});
interrupted.catch(() => {});

export const unlessInterrupted = (promise) => Promise.race([interrupted, promise]);

export function lazy(start) {
  let started;
  return () => (started ??= start());
}

export function atEnd(release) {
  releases.push(release);
}

/** Newest first, since a client that outlived its local stack would start it again. */
export async function releaseAll() {
  interrupt.abort();
  while (releases.length > 0) {
    try {
      await releases.pop()();
    } catch (error) {
      console.error(`Could not clean up: ${error.message}`);
      process.exitCode = 1;
    }
  }
}

export function scratchFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'dplan-bench-'));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A process that is stopped at the end. `ended` also waits for those of its children that share its output. */
export function launch(file, args, { stopSignal = 'SIGKILL', ipc = false, ...options }) {
  interrupt.signal.throwIfAborted();
  const child = spawn(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe', ipc ? 'ipc' : 'ignore'] });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.on('error', (error) => (output.stderr += error.message));
  const ended = new Promise((resolve) => child.once('close', resolve));
  atEnd(() => {
    child.kill(stopSignal);
    return ended;
  });
  const failure = (what) =>
    new Error(`${[file, ...args].join(' ')} ${what}:\n${(output.stdout + output.stderr).slice(-shownCharacters)}`);
  return { child, output, ended, failure };
}

/** What a command prints, once it has succeeded. */
export async function runCommand(file, args, options = {}) {
  const { output, ended, failure } = launch(file, args, options);
  if ((await unlessInterrupted(ended)) !== 0) throw failure('failed');
  return output.stdout;
}

/** A process that has printed `ready`. If it ends before its time, other than by its `kill`, so does the comparison. */
export async function startService(file, args, { ready, ...options }) {
  const { child, output, ended, failure } = launch(file, args, options);
  ended.then(() => {
    if (!interrupt.signal.aborted && !child.killed) throw failure('ended');
  });
  const started = new Promise((resolve, reject) => {
    setTimeout(() => reject(failure('did not start')), startMs).unref();
    for (const name of Object.keys(output)) child[name].on('data', () => ready.test(output[name]) && resolve());
  });
  await unlessInterrupted(started);
  return child;
}
