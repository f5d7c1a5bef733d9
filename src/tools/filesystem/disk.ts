/** Reads and writes files whose paths the workspace has allowed. */
import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '../../thrown.js';
import { ToolError } from '../tool.js';

export interface Attributes {
  mode: number;
  uid: number;
  gid: number;
}

const reasons: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EISDIR: 'it is a folder',
  ENOTEMPTY: 'the folder holds files that this step did not make',
  EACCES: "the worker's user lacks permission",
  EPERM: "the worker's user lacks permission",
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'its name is too long',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

export function cannot(verb: string, given: string, reason: string, type?: string): ToolError {
  return new ToolError(`Cannot ${verb} ${JSON.stringify(given)}: ${reason}.`, { type });
}

/** Words the system's errors in terms of the path that the plan gave. */
export async function explaining<T>(verb: string, given: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = reasons[codeOf(error)];
    throw reason === undefined ? error : cannot(verb, given, reason);
  }
}

export async function statOrNull(entry: string): Promise<Stats | null> {
  try {
    return await fs.lstat(entry);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    throw error;
  }
}

/** Opening a pipe would wait for ever, and a device may have no end. */
export function requireFile(stats: Stats, verb: string, given: string): void {
  if (stats.isFile()) return;
  throw cannot(verb, given, stats.isDirectory() ? 'it is a folder' : 'it is a pipe, a socket or a device, not a file');
}

/** The flags hold even if a link or a pipe has taken the file's place since it was checked. */
export function readBytes(file: string): Promise<Buffer> {
  return fs.readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

export async function setAttributes(entry: string, { mode, uid, gid }: Attributes): Promise<void> {
  // Only root may give a file away. The mode comes second, since a change of owner clears some of its bits.
  await fs.chown(entry, uid, gid).catch(() => undefined);
  await fs.chmod(entry, mode & 0o7777);
}

/** Has `make` create a draft beside `entry`, which then takes its place in one move. */
export async function replace(entry: string, make: (draft: string) => Promise<void>): Promise<void> {
  const draft = path.join(path.dirname(entry), `.dplan-${randomUUID()}.tmp`);
  try {
    await make(draft);
    await fs.rename(draft, entry);
  } finally {
    await fs.rm(draft, { force: true });
  }
}

export function writeAtomically(file: string, data: Uint8Array, attributes: Attributes | null): Promise<void> {
  return replace(file, async (draft) => {
    const handle = await fs.open(draft, 'wx', attributes ? 0o600 : 0o666);
    try {
      await handle.writeFile(data);
      if (attributes) await setAttributes(draft, attributes);
      await handle.sync();
    } finally {
      await handle.close();
    }
  });
}
