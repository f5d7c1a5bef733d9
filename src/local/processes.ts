import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../limits.js';
import { codeOf } from '../thrown.js';

/** A pid is given out again after its process ends, so a process is known by its start time too. */
export interface ProcessId {
  pid: number;
  started: string;
}

export function identify(pid: number): ProcessId {
  return { pid, started: startTime(pid) ?? 'ended' };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return startTime(pid) === started;
}

export function signal(target: ProcessId, name: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

export async function endsWithin(target: ProcessId, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (isAlive(target)) {
    if (performance.now() > deadline) return false;
    await sleep(limits.stackPollMs);
  }
  return true;
}

/** Waits for a process that was told to end, and kills it if it does not. */
export async function awaitEnd(target: ProcessId): Promise<void> {
  if (await endsWithin(target, limits.stackStopMs)) return;
  await stopProcess(target, 'SIGKILL');
}

export async function stopProcess(target: ProcessId, name: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
  signal(target, name);
  await (name === 'SIGKILL' ? endsWithin(target, limits.stackStopMs) : awaitEnd(target));
}

/** Null for a process that has ended, even if nothing has reaped it, as is usual in a container. */
function startTime(pid: number): string | null {
  return process.platform === 'linux' ? startTimeFromProc(pid) : startTimeFromPs(pid);
}

function startTimeFromProc(pid: number): string | null {
  let stat: string;
  try {
    stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return null;
  }
  // The command's name comes before these fields, and may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, threads, ticksSinceBoot] = [fields[0], fields[17], fields[19]];
  // Until its last thread has gone, a process still holds its ports.
  if (state === 'X' || (state === 'Z' && Number(threads) <= 1)) return null;
  return `${bootId()}.${ticksSinceBoot ?? ''}`;
}

function bootId(): string {
  const file = '/proc/sys/kernel/random/boot_id';
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '';
}

function startTimeFromPs(pid: number): string | null {
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
  });
  if (status !== 0) return null;
  const [state = 'Z', ...time] = stdout.trim().split(/\s+/);
  return state.startsWith('Z') ? null : time.join('-');
}
