import { isUtf8 } from 'node:buffer';
import fs from 'node:fs/promises';
import path from 'node:path';
import { limits } from '../../limits.js';
import type { Workspace } from '../workspace.js';
import { cannot, readBytes, requireFile } from './disk.js';

export type Encoding = 'utf8' | 'base64';

interface Entry {
  name: string;
  is_directory: boolean;
}

export async function readFile(workspace: Workspace, given: string, encoding: Encoding): Promise<string> {
  const file = await workspace.target(given, 'read');
  const stats = await fs.lstat(file);
  requireFile(stats, 'read', given);
  const most = encoding === 'base64' ? (limits.outputBytes / 4) * 3 : limits.outputBytes;
  if (stats.size > most) {
    const reason = `it has ${stats.size} bytes, and an output can hold ${most}. Pass its path to a command instead`;
    throw cannot('read', given, reason, 'limit');
  }
  const bytes = await readBytes(file);
  if (encoding === 'utf8' && (!isUtf8(bytes) || bytes.includes(0))) {
    throw cannot('read', given, 'it is binary, or text that is not UTF-8. Read it with encoding: base64');
  }
  return bytes.toString(encoding);
}

export async function listDirectory(workspace: Workspace, given: string): Promise<Entry[]> {
  const folder = await workspace.folder(given);
  const leadsToFolder = (link: string): Promise<boolean> => workspace.folder(link).then(Boolean, () => false);
  const entries: Entry[] = [];
  for await (const found of await fs.opendir(folder)) {
    const entry = path.join(folder, found.name);
    if (!workspace.canRead(entry)) continue;
    if (entries.length === limits.files.listedEntries) {
      throw cannot('list', given, `it has more than ${entries.length} entries`, 'limit');
    }
    const isFolder = found.isSymbolicLink() ? await leadsToFolder(entry) : found.isDirectory();
    entries.push({ name: found.name, is_directory: isFolder });
  }
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}
