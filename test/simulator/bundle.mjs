import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { importBundle } from '../support/bundle.mjs';

/** `fault` is `{file, sound, faulty}`: text of a file in src/engine to replace, in the bundle only. `and` is another. */
export async function loadSimulator(fault) {
  const plugins = await Promise.all([fault, fault?.and].filter(Boolean).map(planting));
  return importBundle({ entryPoints: [join(import.meta.dirname, 'seeds.ts')], plugins });
}

async function planting({ file, sound, faulty }) {
  const target = join(import.meta.dirname, '../../src/engine', file);
  const parts = (await readFile(target, 'utf8')).split(sound);
  if (parts.length !== 2) throw new Error(`${file} must hold this text exactly once: ${sound}`);
  const load = ({ path }) => (path === target ? { contents: parts.join(faulty), loader: 'ts' } : undefined);
  return { name: 'plant a fault', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) };
}
