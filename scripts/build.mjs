// Builds dist/. The package ships only what `files` in package.json lists; the single modules beside it serve the
// workflow bundle, the tests and the benchmarks. `--fast` leaves out the types, and does not bundle the entry points.
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import { buildConsole } from './build-console.mjs';
import { bundleEntries, bundleWorkflows, writeLicences } from './bundle.mjs';

process.chdir(path.join(import.meta.dirname, '..'));
const fast = process.argv.includes('--fast');

// setup.mjs knows a full build by its types, so a fast one is never packed.
rmSync(fast ? 'dist/index.d.ts' : 'dist', { recursive: true, force: true });

// The types take as long as all the rest, and need none of it.
const library = ['src/index.ts', 'src/worker.ts', 'src/testing.ts'];
const declared = fast ? null : once(new Worker('./scripts/declarations.mjs', { workerData: library }), 'exit');

const sources = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts') && !file.startsWith(`console${path.sep}`))
  .map((file) => path.join('src', file));
await build({
  entryPoints: sources,
  outdir: 'dist',
  outbase: 'src',
  format: 'esm',
  target: 'node20',
  sourcemap: true,
  sourcesContent: false,
});
const [workflows, consoleInputs] = await Promise.all([bundleWorkflows(), buildConsole()]);

const { planJsonSchema } = await import(pathToFileURL('dist/plan/editor-schema.js').href);
writeFileSync('dist/plan.schema.json', `${JSON.stringify(planJsonSchema(), null, 2)}\n`);
cpSync('src/models/prompts', 'dist/models/prompts', { recursive: true });

if (!fast) {
  const processes = sources.filter((file) => /\bmain\.ts$/.test(file));
  const inputs = await bundleEntries([...library, ...processes]);
  writeLicences([...inputs, ...workflows.inputs, ...consoleInputs]);
  await declared;
}
chmodSync('dist/cli/main.js', 0o755);

// Written last, since its time stands for the build's. A worker that starts meanwhile must never read half of it.
writeFileSync('dist/workflow-bundle.tmp', workflows.code);
renameSync('dist/workflow-bundle.tmp', 'dist/workflow-bundle.js');
