// Bundles the simulator with the engine, which needs no build and runs faster than modules loaded one by one.
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** `fault` is `{file, sound, faulty}`: text of a file in src/engine to replace, in the bundle only. */
export async function loadSimulator(fault) {
  // From here the bundle finds the project's packages.
  const cache = pathOf('../../node_modules/.cache');
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, 'simulator-'));
  const outfile = join(folder, 'simulator.mjs');
  try {
    const plugins = fault ? [await planting(fault)] : [];
    await build({
      entryPoints: [pathOf('seeds.ts')],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
      plugins,
    });
    return await import(pathToFileURL(outfile).href);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function planting({ file, sound, faulty }) {
  const target = pathOf(`../../src/engine/${file}`);
  const parts = (await readFile(target, 'utf8')).split(sound);
  if (parts.length !== 2) throw new Error(`${file} must hold this text exactly once: ${sound}`);
  const load = ({ path }) => (path === target ? { contents: parts.join(faulty), loader: 'ts' } : undefined);
  return { name: 'plant a fault', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) };
}
