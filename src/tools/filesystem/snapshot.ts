/** Saves what is at a path in the store, and puts it back. */
import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Config } from '../../config/index.js';
import { limits } from '../../limits.js';
import { sha256 } from '../../storage/layout.js';
import type { Store } from '../../storage/store.js';
import { codeOf } from '../../thrown.js';
import { ToolError } from '../tool.js';
import type { Workspace } from '../workspace.js';
import { cutSchema, Cutter } from './cuts.js';
import { cannot, readBytes, replace, requireFile, setAttributes, statOrNull, writeAtomically } from './disk.js';

const attributes = { mode: z.number(), uid: z.number(), gid: z.number() };

/** Paths are relative to the workspace, and a folder comes before what it holds. */
const snapshotSchema = z.array(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('absent'), path: z.string() }),
    z.object({ kind: z.literal('link'), path: z.string(), to: z.string() }),
    z.object({ kind: z.literal('folder'), path: z.string(), ...attributes }),
    z.object({
      kind: z.literal('file'),
      path: z.string(),
      hash: z.string(),
      cuts: z.array(cutSchema).default([]),
      ...attributes,
    }),
  ]),
);

type Snapshot = z.output<typeof snapshotSchema>;

export interface FileContext {
  config: Config;
  workspace: Workspace;
  store: Store;
  signal: AbortSignal;
}

/** The path, and the folders above it that are missing too. */
async function absences(workspace: Workspace, entry: string): Promise<Snapshot> {
  if (entry === workspace.root || (await statOrNull(entry))) return [];
  return [...(await absences(workspace, path.dirname(entry))), { kind: 'absent', path: workspace.relative(entry) }];
}

/** All that is at or under `top`, once it is known to be unprotected and small enough to save. */
async function survey({ workspace, signal }: FileContext, top: string): Promise<Snapshot> {
  const { undoBytes, undoEntries } = limits.files;
  const found: Snapshot = [];
  const entries = [top];
  let bytes = 0;
  for (const entry of entries) {
    signal.throwIfAborted();
    const at = workspace.relative(workspace.check(entry, 'change'));
    const stats = await fs.lstat(entry);
    const { mode, uid, gid } = stats;
    if (stats.isSymbolicLink()) {
      found.push({ kind: 'link', path: at, to: await fs.readlink(entry) });
    } else if (stats.isDirectory()) {
      found.push({ kind: 'folder', path: at, mode, uid, gid });
      const names = await fs.readdir(entry);
      // A folder that cannot be emptied would stop a deletion half-way.
      if (names.length > 0) await fs.access(entry, fs.constants.W_OK);
      for (const name of names) entries.push(path.join(entry, name));
    } else {
      requireFile(stats, 'change', at);
      found.push({ kind: 'file', path: at, hash: '', cuts: [], mode, uid, gid });
      bytes += stats.size;
    }
    if (bytes > undoBytes || entries.length > undoEntries) {
      const reason = `an undo can keep at most ${undoBytes} bytes in ${undoEntries} files. Use shell.execute_command`;
      throw cannot('change', workspace.relative(top), reason, 'limit');
    }
  }
  return found;
}

/** With `keepEarlier`, what an earlier attempt saved under this id stands, since that attempt may have made the change. */
export async function save(context: FileContext, id: string, entry: string, keepEarlier: boolean): Promise<void> {
  const { config, workspace, store, signal } = context;
  const cutter = new Cutter(config, id);
  const missing = await absences(workspace, entry);
  const snapshot = missing.length > 0 ? missing : await survey(context, entry);
  for (const item of snapshot) {
    if (item.kind !== 'file') continue;
    signal.throwIfAborted();
    const { rest, cuts } = await cutter.cut(await readBytes(path.join(workspace.root, item.path)));
    item.hash = sha256(rest);
    item.cuts = cuts;
    await store.put(`undo/content/${item.hash}`, rest);
  }
  await store[keepEarlier ? 'create' : 'put'](`undo/${id}`, Buffer.from(JSON.stringify(snapshot)));
  signal.throwIfAborted();
}

export async function isSaved(store: Store, id: string): Promise<boolean> {
  return (await store.get(`undo/${id}`)) !== null;
}

async function load(store: Store, key: string, hash?: string): Promise<Uint8Array> {
  const blob = await store.get(key);
  if (blob && (hash === undefined || sha256(blob.data) === hash)) return blob.data;
  const message = `The blob store ${store.name} has lost what was saved for this undo. Restore it from a backup.`;
  throw new ToolError(message);
}

/** A folder that was made on the way stays if something else has been put in it. */
async function remove(entry: string, isParent: boolean): Promise<void> {
  const stats = await statOrNull(entry);
  if (stats === null) return;
  if (!stats.isDirectory()) return isParent ? undefined : fs.unlink(entry);
  await fs.rmdir(entry).catch((error: unknown) => {
    if (!isParent || codeOf(error) !== 'ENOTEMPTY') throw error;
  });
}

/** It may be repeated. Each path is checked again, since links may have changed. */
export async function restore({ config, workspace, store, signal }: FileContext, id: string): Promise<void> {
  const snapshot = snapshotSchema.parse(JSON.parse(new TextDecoder().decode(await load(store, `undo/${id}`))));
  const cutter = new Cutter(config, id);
  // A secret that has changed must stop the undo before it has restored a part.
  for (const item of snapshot) {
    if (item.kind === 'file') for (const cut of item.cuts) await cutter.spellingOf(cut, item.path);
  }
  for (const item of snapshot) {
    if (item.kind === 'absent') continue;
    signal.throwIfAborted();
    const entry = await workspace.entry(item.path, 'change');
    await fs.mkdir(item.kind === 'folder' ? entry : path.dirname(entry), { recursive: true });
    if (item.kind === 'link') await replace(entry, (draft) => fs.symlink(item.to, draft));
    if (item.kind !== 'file') continue;
    const rest = await load(store, `undo/content/${item.hash}`, item.hash);
    await writeAtomically(entry, await cutter.putBack(rest, item.cuts, item.path), item);
  }
  // From the inside out: a folder must be full before it is made read-only, and empty before it is removed.
  for (const [index, item] of snapshot.reverse().entries()) {
    if (item.kind === 'folder') await setAttributes(await workspace.target(item.path, 'change'), item);
    if (item.kind === 'absent') await remove(await workspace.entry(item.path, 'change'), index > 0);
  }
}
