/** The keys of what a run keeps in the store beside its blobs and logs. */
import type { Backend, Readable } from './backend.js';

export function markerKey(name: string): string {
  return `markers/${name}`;
}

/** Holds the id of the execution that resumed this one, or `takenForRemoval`. Whoever creates it wins. */
export function resumeKey(execution: string): string {
  return `resumes/${execution.toLowerCase()}`;
}

/** Holds the id of the one execution that a signed start or resume has opened. */
export function signedStartKey(nonce: string): string {
  return `${signedStarts}${nonce}`;
}

/** Whether the key is this execution's: it creates it now, or did in an earlier attempt. */
export async function claimKey(store: Backend, key: string, execution: string): Promise<boolean> {
  const me = Buffer.from(execution);
  return (await store.create(key, me)) || me.equals((await store.get(key))?.data ?? Buffer.alloc(0));
}

export const signedStarts = 'starts/';

export const takenForRemoval = 'removed';

export async function isTakenForRemoval(store: Readable, execution: string): Promise<boolean> {
  return (await store.get(resumeKey(execution)))?.data.toString() === takenForRemoval;
}
