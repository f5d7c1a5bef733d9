// Replaces the entry points in dist/ with bundles, since a command spends most of its time loading small modules.
// They share their chunks, so a tool module that imports the package gets the same classes as the command.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const entries = ['cli/main.ts', 'index.ts', 'worker.ts', 'local/worker-main.ts'];
/** What checking a plan loads. Other packages stay outside. */
const inlined = /^(zod|yaml|jsonc-parser|ajv|commander)(\/|$)/;
const chunks = 'dist/chunks';

/** Keeps `import.meta` at the place of the module's own file in dist/, whichever chunk it lands in. */
function relocate(source, file) {
  const own = path.relative('src', file).replace(/\.ts$/, '.js').replaceAll(path.sep, '/');
  const url = `new URL('${own}', distUrl)`;
  return source
    .replaceAll('import.meta.url', `${url}.href`)
    .replaceAll('import.meta.dirname', `pathOfUrl(new URL('.', ${url}))`);
}

const sources = {
  name: 'sources',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path: name, importer, kind }) => {
      if (kind === 'entry-point' || importer.includes('node_modules') || inlined.test(name)) return undefined;
      return { external: true };
    });
    bundler.onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      const source = readFileSync(file, 'utf8')
        // The bundler follows only the global `require`, and drops unused parts of zod only from a namespace import.
        .replace('const require = createRequire(import.meta.url);', '')
        .replace("import { z } from 'zod';", "import * as z from 'zod';");
      return { contents: relocate(source, file), loader: 'ts' };
    });
  },
};

const banner = `import { createRequire as makeRequire } from 'node:module';
import { fileURLToPath as pathOfUrl } from 'node:url';
const require = makeRequire(import.meta.url);`;

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `# ${path.basename(folder)}\n\n${readFileSync(path.join(folder, file), 'utf8')}`;
  });
}

export async function bundleEntries() {
  rmSync(chunks, { recursive: true, force: true });
  const { metafile, outputFiles } = await build({
    entryPoints: entries.map((file) => `./src/${file}`),
    outdir: 'dist',
    outbase: 'src',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // The other build of jsonc-parser hides its imports from a bundler.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    banner: { js: banner },
    plugins: [sources],
    metafile: true,
    write: false,
  });
  mkdirSync(chunks);
  for (const { path: file, text } of outputFiles) {
    const toDist = path.relative(path.dirname(file), 'dist').replaceAll(path.sep, '/') || '.';
    writeFileSync(file, text.replace(banner, `${banner}\nconst distUrl = new URL('${toDist}/', import.meta.url);`));
  }
  writeFileSync(`${chunks}/LICENSES.txt`, licencesOf(Object.keys(metafile.inputs)).join('\n'));
}
