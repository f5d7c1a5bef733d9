/** The images and PDFs of a call. A provider gets their bytes, and never an address to fetch. */
import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Config } from '../config/index.js';
import { limits, mebibytes } from '../limits.js';
import { listOf, quote } from '../plan/wording.js';
import { cannot, explaining, readBytes, requireFile } from '../tools/filesystem/disk.js';
import { ToolError } from '../tools/tool.js';
import { Workspace } from '../tools/workspace.js';

export interface Attachment {
  name: string;
  mediaType: string;
  /** In base64. */
  data: string;
}

/** What all three providers take. */
const kinds = [
  { mediaType: 'image/png', start: /^\x89PNG/, endings: ['.png'] },
  { mediaType: 'image/jpeg', start: /^\xff\xd8\xff/, endings: ['.jpg', '.jpeg'] },
  { mediaType: 'image/gif', start: /^GIF8/, endings: ['.gif'] },
  { mediaType: 'image/webp', start: /^RIFF[^]{4}WEBP/, endings: ['.webp'] },
  { mediaType: 'application/pdf', start: /^%PDF-/, endings: ['.pdf'] },
];

const mediaTypes = kinds.map(({ mediaType }) => mediaType);

const inline = z.strictObject({
  data: z
    .string()
    .refine((data) => /^[A-Za-z\d+/\s]+(={1,2}\s*)?$/.test(data), 'it must be base64, with no "data:" before it'),
  media_type: z.string().refine((type) => mediaTypes.includes(type), `it must be ${listOf(mediaTypes, 'or')}`),
});

const workspacePath = z
  .string()
  .refine((given) => !/^(https?|data):/i.test(given), 'it is a URL. Save the file in the workspace, and give its path');

export const fileArgument = z.union([workspacePath, inline], 'it must be a workspace path or {data, media_type}');

/** The bytes go before the name, since a provider refuses a file that is not what it is said to be. */
function kindOf(bytes: Buffer, name: string, said?: string): (typeof kinds)[number] | undefined {
  const start = bytes.toString('latin1', 0, 'RIFF....WEBP'.length);
  const ending = path.extname(name).toLowerCase();
  return (
    kinds.find((kind) => kind.start.test(start)) ??
    kinds.find(({ mediaType, endings }) => mediaType === said || endings.includes(ending))
  );
}

function tooLarge(name: string): ToolError {
  return cannot('send', name, `the files of one call may hold ${mebibytes(limits.models.fileBytes)} in all`, 'limit');
}

async function readPath(config: Config, given: string, room: number): Promise<Buffer> {
  const file = await (await Workspace.open(config)).target(given, 'read');
  const stats = await fs.lstat(file);
  requireFile(stats, 'read', given);
  if (stats.size > room) throw tooLarge(given);
  return readBytes(file);
}

export async function readFiles(
  given: z.output<typeof fileArgument>[],
  config: Config,
  denies: (tool: string) => boolean,
): Promise<Attachment[]> {
  const files: Attachment[] = [];
  let room: number = limits.models.fileBytes;
  for (const [at, file] of given.entries()) {
    const isPath = typeof file === 'string';
    if (isPath && denies('filesystem.read_file')) {
      const message = `The policy forbids "filesystem.read_file", so ${quote(file)} cannot be sent to a model. See "policy" in the worker's config.`;
      throw new ToolError(message, { type: 'denied' });
    }
    const name = isPath ? file : `files[${at}]`;
    const bytes = isPath
      ? await explaining('read', file, () => readPath(config, file, room))
      : Buffer.from(file.data, 'base64');
    if ((room -= bytes.length) < 0) throw tooLarge(name);
    if (bytes.length === 0) throw cannot('send', name, 'it is empty', 'invalid_args');
    const kind = kindOf(bytes, name, isPath ? undefined : file.media_type);
    if (!kind)
      throw cannot('send', name, 'it is no PNG, JPEG, GIF, WebP or PDF. Put text in the prompt', 'invalid_args');
    files.push({ name, mediaType: kind.mediaType, data: bytes.toString('base64') });
  }
  return files;
}
