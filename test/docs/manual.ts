// Reads the manual's pages, and the blocks of code in them.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const root = path.join(import.meta.dirname, '../..');

export const filesUnder = (folder, pattern) =>
  readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => pattern.test(name) && !name.includes('.dplan/'))
    .map((name) => `${folder}/${name}`);

export const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...filesUnder('docs', /\.md$/)];
export const textOf = (page) => readFileSync(path.join(root, page), 'utf8');

/**
 * A block whose first line is a comment with only a file's name is that `file`. `<!-- reader: NAME -->` stands for
 * something that the reader does outside the shell, and comes as a block of the language `reader`.
 */
export function blocksOf(page) {
  const found = textOf(page).matchAll(/^ *```(\w*)\n(.*?)^ *```|^<!-- reader: (.*?) -->/gms);
  return [...found].map(([, language = 'reader', code, deed]) => {
    const text = code ?? deed;
    return { language, text, file: /^(?:#|\/\/) ([\w./-]+\.\w+)\n/.exec(text)?.[1] };
  });
}

/** A `console` block has commands after `$ `, each with lines that it prints. `# exits N` gives its exit code. */
export function commandsIn(text) {
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((entry) => {
      const [command, ...prints] = entry.trimEnd().split(/(?<!\\)\n/);
      return { command, prints, exits: Number(/# exits (\d+)/.exec(command)?.[1] ?? 0) };
    });
}
