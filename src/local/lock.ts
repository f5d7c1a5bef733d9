import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../limits.js';
import { codeOf } from '../thrown.js';
import { identify, isAlive } from './processes.js';

/**
 * Runs `work` while no other caller holds `lock`, a folder with one file that is named after its holder.
 * A rename replaces a folder only if it is empty, and a dead holder's file is removed by its unique name, so two
 * callers that find the same dead holder cannot both win.
 */
export async function withLock<T>(lock: string, work: () => Promise<T>, onWait?: (pid: number) => void): Promise<T> {
  const { pid, started } = identify(process.pid);
  const ticket = [pid, started, randomUUID()].join('_');
  let announced = false;
  while (!take(lock, ticket)) {
    const holder = liveHolder(lock);
    if (holder === null) continue;
    if (!announced) onWait?.(holder);
    announced = true;
    await sleep(limits.stackPollMs);
  }
  try {
    return await work();
  } finally {
    fs.rmSync(path.join(lock, ticket), { force: true });
  }
}

function take(lock: string, ticket: string): boolean {
  const offer = fs.mkdtempSync(`${lock}-`);
  try {
    fs.writeFileSync(path.join(offer, ticket), '');
    fs.renameSync(offer, lock);
    return true;
  } catch (error) {
    fs.rmSync(offer, { recursive: true, force: true });
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Clears the lock of a holder that has died. */
function liveHolder(lock: string): number | null {
  for (const ticket of fs.readdirSync(lock)) {
    const [pid, started = ''] = ticket.split('_');
    if (isAlive({ pid: Number(pid), started })) return Number(pid);
    fs.rmSync(path.join(lock, ticket), { recursive: true, force: true });
  }
  return null;
}
