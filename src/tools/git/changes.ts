/** Reads and stages the changes of a working tree, without those of protected paths. */
import path from 'node:path';
import { ToolError } from '../tool.js';
import { isWithin } from '../workspace.js';
import type { Repository } from './repository.js';

interface Change {
  /** An absolute path. */
  file: string;
  staged: boolean;
  unstaged: boolean;
  readable: boolean;
}

export function pathspec(repo: Repository, file: string, magic = 'literal'): string {
  return `:(${magic})${path.relative(repo.top, file) || '.'}`;
}

function records(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

export async function changesIn(repo: Repository, folder: string, untracked: 'all' | 'no'): Promise<Change[]> {
  const options = ['--porcelain', '-z', '--no-renames', `--untracked-files=${untracked}`];
  return records(await repo.git(['status', ...options, '--', pathspec(repo, folder)])).map((record) => {
    const file = path.resolve(repo.top, record.slice(3));
    const staged = !/^[ ?]/.test(record);
    return { file, staged, unstaged: record[1] !== ' ', readable: repo.workspace.canRead(file) };
  });
}

function namesOf(folder: string, changes: Change[]): string[] {
  return [...new Set(changes.map(({ file }) => path.relative(folder, file)))].sort();
}

export async function changedFiles(repo: Repository): Promise<string[]> {
  const changes = await changesIn(repo, repo.folder, 'all');
  return namesOf(
    repo.folder,
    changes.filter(({ readable }) => readable),
  );
}

export async function diff(repo: Repository): Promise<string> {
  const hidden = (await changesIn(repo, repo.folder, 'no')).filter(({ readable }) => !readable);
  const base = (await repo.resolve('HEAD')) ?? (await repo.git(['hash-object', '-t', 'tree', '--stdin'])).trim();
  const options = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-renames', '--submodule=short'];
  const relative = repo.folder === repo.top ? [] : [`--relative=${path.relative(repo.top, repo.folder)}/`];
  const paths = [pathspec(repo, repo.folder), ...hidden.map(({ file }) => pathspec(repo, file, 'exclude,literal'))];
  return repo.git(['diff', ...options, ...relative, base, '--', ...paths]);
}

/** Stages the changes at or under each path, and returns the files among them. */
export async function stage(repo: Repository, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const changes = (await changesIn(repo, repo.top, 'all')).filter(({ readable }) => readable);
  const chosen: Change[] = [];
  for (const given of files) {
    const entry = await repo.workspace.entry(given, 'read', repo.folder);
    const matches = changes.filter(({ file }) => isWithin(entry, file));
    const isKnown =
      isWithin(repo.top, entry) &&
      (matches.length > 0 || entry === repo.top || (await repo.git(['ls-files', '--', pathspec(repo, entry)])) !== '');
    if (!isKnown) {
      const advice = 'Name files or folders; patterns are not expanded.';
      throw new ToolError(
        `Cannot stage ${JSON.stringify(given)}: it is not in the repository, or git ignores it. ${advice}`,
      );
    }
    for (const match of matches) chosen.push(match);
  }
  // Unlike `git add`, this takes exact paths, so a folder cannot bring a protected file along.
  const unstaged = chosen.filter(({ unstaged }) => unstaged);
  const stdin = namesOf(repo.top, unstaged)
    .map((name) => `${name}\0`)
    .join('');
  await repo.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { stdin });
  return namesOf(repo.folder, chosen);
}
