// The two kinds of bundle in dist/: the entry points, and the code that Temporal runs as workflows.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

/** What every command may load. They are dev dependencies, unless the package's types refer to them. */
const inlined = /^(zod|yaml|jsonc-parser|ajv|commander|string-width)(\/|$)/;

/** Importing one of these CommonJS packages would have Node search all its files for exports before it loads them. */
const required = /^@temporalio\//;

/** In the sandbox each read of a global is a call out of V8. The SDK replaces none of these, so they can be bound once. */
const boundGlobals = 'Array, JSON, Map, Math, Number, Object, Set, String, Symbol, Uint8Array';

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
      return required.test(name) && kind === 'import-statement'
        ? { path: name, namespace: 'required' }
        : { external: true };
    });
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path: name }) => ({
      contents: `module.exports = require(${JSON.stringify(name)});`,
    }));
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

/** Gathers the licences of the packages that the bundles were made from. */
export function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const licences = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `# ${name}\n\n${file ? readFileSync(path.join(folder, file), 'utf8') : `Licence: ${license}\n`}`;
  });
  writeFileSync('dist/LICENSES.txt', licences.join('\n'));
}

/** Gives the code, and the files that it was made from. */
export async function bundleWorkflows() {
  const inputs = [];
  function relativeName({ absoluteResourcePath }) {
    // Webpack names a module that it left out after the folder that asked for it.
    const name = path.relative('.', absoluteResourcePath.replace(/^ignored\|/, '')).replaceAll(path.sep, '/');
    inputs.push(name);
    return name;
  }
  const { code } = await bundleWorkflowCode({
    workflowsPath: path.resolve('dist/workflows/index.js'),
    payloadConverterPath: path.resolve('dist/workflows/payload-converter.js'),
    // All runs share one engine, which so stays compiled. Its modules must keep nothing that belongs to one run.
    preloadModules: [path.resolve('dist/workflows/short-stacks.js'), path.resolve('dist/engine/index.js')],
    logger: new DefaultLogger('WARN'),
    webpackConfigHook: (config) => ({
      ...config,
      // Every run loads the other modules anew, and one is quicker to load than a hundred.
      optimization: { concatenateModules: true },
      // A worker insists on an inline source map, and parses it as it starts. Lines are enough for a stack trace.
      devtool: 'inline-nosources-cheap-module-source-map',
      output: { ...config.output, pathinfo: false, devtoolModuleFilenameTemplate: relativeName },
    }),
  });
  // The first line is the SDK's own. Adding no line keeps the source map true.
  return { code: code.replace('\n', `\nconst { ${boundGlobals} } = globalThis; `), inputs };
}

/**
 * Replaces the entry points in dist/ with bundles, since a command spends most of its time loading small modules.
 * They share their chunks, so a tool module that imports the package gets the same classes as the command.
 * Gives the files that they were made from.
 */
export async function bundleEntries(entries) {
  const { metafile, outputFiles } = await build({
    entryPoints: entries.map((file) => `./${file}`),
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
  mkdirSync('dist/chunks');
  for (const { path: file, text } of outputFiles) {
    const toDist = path.relative(path.dirname(file), 'dist').replaceAll(path.sep, '/') || '.';
    writeFileSync(file, text.replace(banner, `${banner}\nconst distUrl = new URL('${toDist}/', import.meta.url);`));
  }
  return Object.keys(metafile.inputs);
}
