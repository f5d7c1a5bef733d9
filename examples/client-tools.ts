// The tools of client.ts. The worker loads this module; the client never does.
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { defineTool } from 'durable-plan';
import { z } from 'zod';

export default [
  defineTool({
    name: 'text.count_words',
    input: z.object({ file: z.string() }),
    effect: 'read',
    async run({ file }, { workspace }) {
      const text = await readFile(path.join(workspace, file), 'utf8');
      return { words: text.match(/\S+/g)?.length ?? 0 };
    },
  }),
  defineTool({
    name: 'text.save_note',
    input: z.object({ text: z.string() }),
    effect: 'write',
    async run({ text }) {
      const file = path.join(await mkdtemp(path.join(tmpdir(), 'note-')), 'note.txt');
      await writeFile(file, `${text}\n`);
      return { file };
    },
  }),
];
