/** Where a store keeps things. Both stores lay them out alike, so that one can be copied into the other. */
import { createHash } from 'node:crypto';

export const idPath = 'store.id';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Hashing spreads keys over 256 folders, and suits file systems that bound a name or ignore its case. */
export function pathOf(key: string): string {
  const kind = /^([\w-]+)(\/[\w-]+)*$/.exec(key)?.[1];
  if (kind === undefined) throw new Error(`${JSON.stringify(key)} is not a key of the store.`);
  const hash = sha256(key);
  return `${kind}/${hash.slice(0, 2)}/${hash.slice(2)}`;
}
