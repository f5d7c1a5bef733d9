// Builds dist/: the package, its type declarations and the workflow bundle. `--fast` leaves out the types,
// and does not bundle the entry points.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { bundleEntries } from './bundle.mjs';

process.chdir(path.join(import.meta.dirname, '..'));

if (!process.argv.includes('--fast')) {
  rmSync('dist', { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
}

const sources = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
await build({
  entryPoints: sources.map((file) => path.join('src', file)),
  outdir: 'dist',
  outbase: 'src',
  format: 'esm',
  target: 'node20',
});
if (!process.argv.includes('--fast')) await bundleEntries();
cpSync('src/models/prompts', 'dist/models/prompts', { recursive: true });
chmodSync('dist/cli/main.js', 0o755);

const { planJsonSchema } = await import(pathToFileURL('dist/plan/editor-schema.js').href);
writeFileSync('dist/plan.schema.json', `${JSON.stringify(planJsonSchema(), null, 2)}\n`);

const { code } = await bundleWorkflowCode({
  workflowsPath: path.resolve('dist/workflows/index.js'),
  payloadConverterPath: path.resolve('dist/workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
});
// A worker that starts meanwhile must never read half a bundle.
writeFileSync('dist/workflow-bundle.tmp', code);
renameSync('dist/workflow-bundle.tmp', 'dist/workflow-bundle.js');
