/** Finds the files of tests that a command names. */
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { loadConfig } from '../../config/index.js';
import { ArgumentError } from '../failure.js';

function testsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isDirectory() ? testsIn(file) : /\.test\.ya?ml$/i.test(entry.name) ? [file] : [];
    });
}

export async function testFiles(given: string[]): Promise<string[]> {
  const places = given.length > 0 ? given : [path.relative('.', (await loadConfig()).root) || '.'];
  const files = places.flatMap((place) => {
    if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return place;
    const found = testsIn(place);
    if (found.length > 0) return found;
    throw new ArgumentError(
      `No file under ${path.resolve(place)} is named *.test.yaml. \`dplan init\` writes an example, and \`dplan test --record RUN\` makes one of a run.`,
    );
  });
  return [...new Set(files)];
}
