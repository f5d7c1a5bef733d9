/** The config's `plans` folder. Nothing is kept between reads, so an edit counts from the next check on. */
import fs from 'node:fs';
import path from 'node:path';
import {
  type Document,
  makeDiagnostic,
  type NamedPlans,
  readDocumentFileSync,
  unreadDocument,
  withDefaultId,
} from '../plan/index.js';

const endings = ['.yaml', '.yml', '.json'];

export function planFolder(folder: string | null): NamedPlans {
  if (folder === null) {
    const advice = 'The config names no folder of plans. Add "plans: ./plans" to it, and put NAME.yaml there.';
    return { names: () => [], read: () => undefined, advice };
  }
  return {
    names: () => [...new Set(namesIn(folder))].sort(),
    read: (name) => readNamed(folder, name),
    advice: `The plan NAME is the file NAME.yaml, NAME.yml or NAME.json in ${folder}.`,
  };
}

/** Refusing a leading dot keeps out `..` as well as hidden files. */
function isNamePart(part: string): boolean {
  return /^(?!\.)[^\\\p{Cc}]+$/u.test(part) && part !== 'node_modules';
}

function namesIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (!isNamePart(entry.name)) return [];
    if (entry.isDirectory()) return namesIn(path.join(folder, entry.name)).map((name) => `${entry.name}/${name}`);
    const { name, ext } = path.parse(entry.name);
    // A plan's tests may lie beside it.
    return endings.includes(ext) && !name.endsWith('.test') ? [name] : [];
  });
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isFile(file: string): boolean {
  try {
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function readNamed(folder: string, name: string): Document | undefined {
  if (!name.split('/').every(isNamePart)) return undefined;
  const files = endings.map((ending) => path.join(folder, name + ending)).filter(isFile);
  const [file] = files;
  if (file === undefined) return undefined;
  const refuse = (message: string, hint: string): Document =>
    unreadDocument(file, '', makeDiagnostic('schema', [], message, hint));
  if (files.length > 1) {
    const all = files.map((one) => path.basename(one)).join(', ');
    return refuse(`Several files hold the plan ${JSON.stringify(name)}: ${all}.`, 'Keep one, or rename the others.');
  }
  if (!fs.realpathSync(file).startsWith(path.join(fs.realpathSync(folder), path.sep))) {
    return refuse('A link leads this name out of the folder of plans.', 'Copy the plan into the folder.');
  }
  return withDefaultId(readDocumentFileSync(file), name);
}
