// Two writes that drop no duplicate and ignore their signal, like a request that is already on its way.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { addNote, fateOf, followRecord } from './record.mjs';

/** The effect comes in the middle, so a kill may leave a write made or not made. */
export const writeMs = 700;

// Once the worker is dead, this process has another parent.
const worker = process.ppid;
let record;

const text = { type: 'string' };

const write = {
  description: 'Notes that it has written',
  effect: 'write',
  input: { type: 'object', properties: { run: text, kind: text, name: text }, required: ['run', 'kind', 'name'] },
  async run(args, { workspace }) {
    const call = randomUUID();
    const note = (what) => addNote(workspace, { what, ...args, call, worker });
    note('begin');
    await sleep(writeMs / 2);
    note('effect');
    await sleep(writeMs / 2);
    note('end');
  },
};

function reconcile(args, { workspace }) {
  record ??= followRecord(workspace);
  const fate = fateOf(args, record());
  if (fate === 'under way') throw new Error('The write may still take effect.');
  addNote(workspace, { what: 'reconciled', ...args, fate });
  return fate === 'made' ? { done: true, output: null } : { done: false };
}

export default [
  { ...write, name: 'soak.reconciled', reconcile },
  { ...write, name: 'soak.blind' },
];
