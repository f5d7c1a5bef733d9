import { statSync } from 'node:fs';
import path from 'node:path';
import { makeDiagnostic } from '../plan/index.js';
import { ConfigError } from './error.js';

export const configNames = ['dplan.config.yaml', 'dplan.config.yml', 'dplan.config.json'];

export function kindOf(target: string): 'file' | 'folder' | undefined {
  try {
    return statSync(target).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

function foldersUpward(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpward(parent)];
}

/** The config that was `named`, else the nearest one from `cwd` upward. */
export function findConfigFile(cwd: string, named: string | undefined): string | undefined {
  if (named !== undefined) {
    const file = path.resolve(cwd, named);
    if (kindOf(file) === 'file') return file;
    const hint = 'Correct the path. Without DPLAN_CONFIG, the nearest dplan.config.yaml is used.';
    throw new ConfigError([{ ...makeDiagnostic('schema', [], 'There is no config file at this path.', hint), file }]);
  }
  for (const folder of foldersUpward(cwd)) {
    const [file, other] = configNames.map((name) => path.join(folder, name)).filter((at) => kindOf(at) === 'file');
    if (file === undefined) continue;
    if (other === undefined) return file;
    const message = `${path.basename(other)} is in the same folder, and only one config can count.`;
    throw new ConfigError([{ ...makeDiagnostic('schema', [], message, 'Merge them into one file.'), file }]);
  }
  return undefined;
}

/** Without a config, commands given in a subfolder must still find the project's runs. */
export function findRootWithoutConfig(cwd: string): string {
  return foldersUpward(cwd).find((folder) => kindOf(path.join(folder, '.dplan')) === 'folder') ?? cwd;
}
