import type { Config } from '../../config/index.js';
import { sha256 } from '../../storage/layout.js';
import type { Store } from '../../storage/store.js';
import { fields, flag, list, name, text } from '../schemas.js';
import type { Tool } from '../tool.js';
import { undoToolOf } from '../undo.js';
import { Workspace } from '../workspace.js';
import { type Change, createFile, deleteFile, writeFile } from './change.js';
import { explaining } from './disk.js';
import { type Encoding, listDirectory, readFile } from './read.js';
import { restore } from './snapshot.js';
import { type ReadTableArgs, readTableFields, type WriteTableArgs, writeTableFields } from './tables/arguments.js';

const path = name('A path inside the workspace, relative to it.');
const givenPath = text('The path, as it was given.');
const encoding = {
  ...text('How the content is written: utf8 for text, base64 for any bytes.'),
  enum: ['utf8', 'base64'],
  default: 'utf8',
};
const encodingToRead = {
  ...name('utf8, another encoding of text by its name, such as windows-1252 or utf-16, or base64 for any bytes.'),
  default: 'utf8',
};

interface ChangeArgs extends Partial<WriteTableArgs> {
  path: string;
  content?: string;
  encoding?: Encoding;
  is_dir?: boolean;
}

interface ChangeTool extends Pick<Tool, 'name' | 'description' | 'input'> {
  verb: string;
  make: (change: Change, args: ChangeArgs) => Promise<void>;
}

const changeTools: ChangeTool[] = [
  {
    name: 'filesystem.write_file',
    description:
      "Replace a file's whole content, or create the file and its parent folders. Undo restores what was there.",
    input: fields({ path, content: text('The whole new content.') }, { encoding }),
    verb: 'write',
    make: (change, { content = '', encoding = 'utf8' }) => writeFile(change, content, encoding),
  },
  {
    name: 'filesystem.write_table',
    description:
      "Write rows as a CSV file that Excel opens. Text that would be a formula gets a leading '. Undo restores what was there.",
    input: fields({ path, ...writeTableFields.required }, writeTableFields.optional),
    verb: 'write',
    async make(change, { rows = [], ...args }) {
      const { formatTable } = await import('./tables/write.js');
      await writeFile(change, await formatTable({ ...args, rows }, change.signal), 'utf8');
    },
  },
  {
    name: 'filesystem.create_file',
    description:
      'Create an empty file or a folder, with its parent folders. One that exists is left as it is. Undo removes what was made.',
    input: fields({ path }, { is_dir: { ...flag('True makes a folder.'), default: false } }),
    verb: 'create',
    make: (change, { is_dir = false }) => createFile(change, is_dir),
  },
  {
    name: 'filesystem.delete_file',
    description:
      'Delete a file, a link (not its target), or a folder with all that it holds. Fails if there is none. Undo restores it.',
    input: fields({ path }),
    verb: 'delete',
    make: deleteFile,
  },
];

function withUndo(config: Config, store: Store, { verb, make, ...definition }: ChangeTool): Tool[] {
  const output = fields({ path: givenPath });
  const undo: Tool<{ path: string; saved: string }> = {
    name: undoToolOf(definition.name),
    input: fields({ path, saved: name('The id of the snapshot in the store.') }),
    effect: 'idempotent',
    async run({ path, saved }, { signal }) {
      const workspace = await Workspace.open(config);
      await explaining('restore', path, () => restore({ config, workspace, store, signal }, saved));
      return { path };
    },
  };
  const tool: Tool<ChangeArgs> = {
    ...definition,
    output,
    effect: 'write',
    targets: ['path'],
    async run(args, { signal, idempotencyKey, undoWith }) {
      const { path } = args;
      const id = sha256(JSON.stringify([idempotencyKey, definition.name, path]));
      const registerUndo = (): void => undoWith(undo.name, { path, saved: id });
      const workspace = await Workspace.open(config);
      await explaining(verb, path, () =>
        make({ config, workspace, store, signal, given: path, id, registerUndo }, args),
      );
      return { path };
    },
  };
  return [tool, undo];
}

export function filesystemTools(config: Config, store: Store): Tool[] {
  const read: Tool<{ path: string; encoding?: string }> = {
    name: 'filesystem.read_file',
    description: 'Read a whole file. A file that is not UTF-8 text needs its encoding, or encoding: base64.',
    input: fields({ path }, { encoding: encodingToRead }),
    output: fields({ path: givenPath, content: text("The file's text, or its bytes in base64.") }),
    effect: 'read',
    async run({ path, encoding = 'utf8' }) {
      const workspace = await Workspace.open(config);
      return { path, content: await explaining('read', path, () => readFile(workspace, path, encoding)) };
    },
  };
  const table: Tool<ReadTableArgs> = {
    name: 'filesystem.read_table',
    description:
      'Read a CSV or tab-separated file as rows. What is ambiguous fails, and names the argument that settles it.',
    input: fields({ path }, readTableFields),
    output: fields({
      columns: list({ type: 'string' }, "The columns' names, in the file's order."),
      rows: list({ type: 'object' }, 'Each maps a column to its text, or to a number or null if it is in "numbers".'),
    }),
    effect: 'read',
    async run(args, { signal }) {
      const workspace = await Workspace.open(config);
      const { readTable } = await import('./tables/read.js');
      return explaining('read', args.path, () => readTable(workspace, args, signal));
    },
  };
  const entry = fields({ name: text('Its name in the folder.'), is_directory: flag('Whether it is a folder.') });
  const listing: Tool<{ path?: string }> = {
    name: 'filesystem.list_directory',
    description: 'List what is directly in a folder. Entries that no tool may read, such as .env, are left out.',
    input: fields({}, { path: { ...path, default: '.' } }),
    output: fields({ path: givenPath, entries: list(entry, 'Sorted by name.') }),
    effect: 'read',
    async run({ path = '.' }) {
      const workspace = await Workspace.open(config);
      return { path, entries: await explaining('list', path, () => listDirectory(workspace, path)) };
    },
  };
  return [read, table, listing, ...changeTools.flatMap((tool) => withUndo(config, store, tool))];
}
