// The tools' own record: one file that all append to, so its order is the order in which things happened.
import { appendFileSync, openSync, readFileSync } from 'node:fs';
import path from 'node:path';

const fileIn = (workspace) => path.join(workspace, 'writes.jsonl');

export function addNote(workspace, note) {
  appendFileSync(fileIn(workspace), `${JSON.stringify({ ...note, at: Date.now() })}\n`);
}

/** A function that gives all the notes so far, and reads only the new ones. */
export function followRecord(workspace) {
  const file = openSync(fileIn(workspace), 'a+');
  const notes = [];
  let rest = '';
  return () => {
    const lines = (rest + readFileSync(file, 'utf8')).split('\n');
    rest = lines.pop();
    for (const line of lines) notes.push(JSON.parse(line));
    return notes;
  };
}

/** A write is known by its arguments, so a repeat under a new idempotency key is a repeat all the same. */
export const writeOf = ({ run, name }) => `${run} ${name}`;

/** The first note of each call that has not ended. */
export function unendedCalls(notes) {
  const calls = new Map();
  for (const note of notes) {
    if (note.what === 'begin') calls.set(note.call, note);
    if (note.what === 'end') calls.delete(note.call);
  }
  return [...calls.values()];
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** `made`, `not made`, or `under way` if a call may still make it. */
export function fateOf(write, notes) {
  const own = notes.filter((note) => writeOf(note) === writeOf(write));
  if (own.some(({ what }) => what === 'effect')) return 'made';
  return unendedCalls(own).some(({ worker }) => isAlive(worker)) ? 'under way' : 'not made';
}
