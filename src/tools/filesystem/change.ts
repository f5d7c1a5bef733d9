/** The changes that file tools make. Each saves what was there before it touches anything. */
import fs from 'node:fs/promises';
import path from 'node:path';
import { fromBase64 } from '../base64.js';
import { cannot, readBytes, requireFile, statOrNull, writeAtomically } from './disk.js';
import type { Encoding } from './read.js';
import { type FileContext, isSaved, save } from './snapshot.js';

export interface Change extends FileContext {
  given: string;
  /** Names the snapshot. It is the same for every attempt of a step. */
  id: string;
  /** Call it once the snapshot is safe, so that a change that fails part-way has its undo. */
  registerUndo(): void;
}

async function prepare(change: Change, entry: string, looksDone: boolean): Promise<void> {
  await save(change, change.id, entry, looksDone);
  change.registerUndo();
  await fs.mkdir(path.dirname(entry), { recursive: true });
}

function decode(given: string, content: string, encoding: Encoding): Buffer {
  const bytes = encoding === 'utf8' ? Buffer.from(content) : fromBase64(content);
  if (bytes) return bytes;
  throw cannot('write', given, 'the content is not base64. For text, leave out "encoding"', 'invalid_args');
}

export async function writeFile(change: Change, content: string, encoding: Encoding): Promise<void> {
  const { workspace, given } = change;
  const file = await workspace.target(given, 'change');
  if (given.endsWith('/') || file === workspace.root) throw cannot('write', given, 'it names a folder');
  const bytes = decode(given, content, encoding);
  const stats = await statOrNull(file);
  if (stats) requireFile(stats, 'write', given);
  await prepare(change, file, stats?.size === bytes.length && bytes.equals(await readBytes(file)));
  await writeAtomically(file, bytes, stats);
}

export async function createFile(change: Change, isFolder: boolean): Promise<void> {
  const { workspace, store, given, id } = change;
  const entry = await workspace.target(given, 'change');
  if (entry === workspace.root) await fs.mkdir(entry, { recursive: true });
  const stats = await statOrNull(entry);
  if (stats === null) {
    await prepare(change, entry, false);
    await (isFolder ? fs.mkdir(entry, { recursive: true }) : fs.writeFile(entry, '', { flag: 'wx' }));
    return;
  }
  if (!isFolder) requireFile(stats, 'create', given);
  else if (!stats.isDirectory()) throw cannot('create', given, 'a file has that name');
  if (await isSaved(store, id)) change.registerUndo();
}

export async function deleteFile(change: Change): Promise<void> {
  const { workspace, store, given, id } = change;
  const entry = await workspace.entry(given, 'change');
  if (entry === workspace.root) throw cannot('delete', given, 'it is the workspace itself', 'security');
  const stats = await statOrNull(entry);
  if (stats === null && !(await isSaved(store, id))) throw cannot('delete', given, 'it does not exist');
  // An earlier attempt may have deleted all of it, or part of a folder.
  await prepare(change, entry, stats?.isDirectory() ?? true);
  await fs.rm(entry, { recursive: true, force: true });
}
