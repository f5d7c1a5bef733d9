// `npm run check-package`: packs this checkout, installs the tarball into an empty folder, and uses it there.
// With `--git`, it installs the last commit from this repository's URL instead.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import ts from 'typescript';
import { ownEnvironment } from './setup.mjs';

const root = process.cwd();
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-package-'));
const project = path.join(scratch, 'project');
const installed = path.join(project, 'node_modules/durable-plan');
const commandTimeoutMs = 300_000;
const requireCall = /(?:createRequire\d*\(.*\)|__require)\("([^"]+)"\)/g;

function execute(command, args, cwd = project) {
  console.error(`${path.basename(command)} ${args.join(' ')}`);
  const options = { cwd, env: ownEnvironment, encoding: 'utf8', timeout: commandTimeoutMs };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  assert.ok(status === 0, `${path.basename(command)} failed. ${error?.message ?? ''}\n${stdout}${stderr}`);
  return stdout;
}

const devTool = (name, ...args) => execute(path.join(root, 'node_modules/.bin', name), args, scratch);
const dplan = (...args) => execute(path.join(project, 'node_modules/.bin/dplan'), args);
const read = (file) => fs.readFileSync(path.join(installed, file), 'utf8');
const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];

/** A clone in which an example has run holds that example's runs and its key. */
function packBesideRuns() {
  const runs = path.join(root, 'examples/checkout/.dplan');
  const made = fs.mkdirSync(runs, { recursive: true });
  if (made) fs.writeFileSync(path.join(runs, 'server.key'), '');
  try {
    execute('npm', ['pack', '--pack-destination', scratch], root);
  } finally {
    if (made) fs.rmSync(runs, { recursive: true });
  }
}

function pack() {
  packBesideRuns();
  const tarball = path.join(scratch, fs.readdirSync(scratch)[0]);
  devTool('publint', 'run', tarball, '--strict');
  devTool('attw', tarball, '--profile', 'esm-only');
  return tarball;
}

function install(source) {
  fs.mkdirSync(project);
  fs.writeFileSync(path.join(project, 'package.json'), '{ "type": "module" }\n');
  execute('npm', ['install', source, '--prefer-offline', '--no-audit', '--no-fund']);
  return fs
    .readdirSync(path.join(installed, 'dist'), { recursive: true })
    .map((file) => path.posix.join('dist', file))
    .filter((file) => fs.statSync(path.join(installed, file)).isFile());
}

function checkPaths(files) {
  const sourceMap = Buffer.from(read('dist/workflow-bundle.js').split('base64,').at(-1), 'base64').toString();
  const outside = JSON.parse(sourceMap).sources.filter(
    (source) => /^(\/|\.\.)/.test(source) || source.includes(`${root}/`),
  );
  const naming = files.filter((file) => new RegExp(`[\\s"'(]${root.replace(/\W/g, '\\$&')}/`).test(read(file)));
  assert.deepEqual([...outside, ...naming], [], 'The package holds a path of this machine.');
}

/** Every script is an entry point or is imported by one, and `dependencies` is exactly what the files import. */
async function checkImports(files) {
  const scripts = files.filter(
    (file) => file.endsWith('.js') && file !== 'dist/workflow-bundle.js' && !file.startsWith('dist/console/'),
  );
  const { metafile } = await build({
    absWorkingDir: installed,
    entryPoints: scripts.filter((file) => !file.startsWith('dist/chunks/')),
    outdir: 'unused',
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
    logLevel: 'error',
  });
  const dead = scripts.filter((file) => !(file in metafile.inputs));
  assert.deepEqual(dead, [], 'Nothing imports these files.');

  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports.filter(({ external }) => external));
  const types = files.filter((file) => file.endsWith('.d.ts'));
  const specifiers = [
    ...imports.map((each) => each.path),
    ...scripts.flatMap((file) => [...read(file).matchAll(requireCall)].map(([, name]) => name)),
    ...types.flatMap((file) => ts.preProcessFile(read(file)).importedFiles.map(({ fileName }) => fileName)),
  ];
  const used = new Set(specifiers.filter((name) => /^[@\w]/.test(name) && !isBuiltin(name)).map(packageOf));
  const declared = Object.keys(JSON.parse(read('package.json')).dependencies);
  const missing = [...used].filter((name) => !declared.includes(name));
  const needless = declared.filter((name) => !used.has(name));
  assert.deepEqual({ missing, needless }, { missing: [], needless: [] }, 'Correct `dependencies` in package.json.');
}

function checkStarter() {
  dplan('init');
  dplan('test');
  dplan('run', 'plan.yaml', '--yes');
  assert.match(fs.readFileSync(path.join(project, 'hello.txt'), 'utf8'), /^Hello, world/);
  assert.deepEqual(JSON.parse(read('dist/plan.schema.json')), JSON.parse(dplan('schema')));
}

/** The link signs in, the page's script is served, and the starter's run is listed. */
async function checkConsole() {
  const { url } = JSON.parse(dplan('open', '--json'));
  const [session] = (await fetch(url, { redirect: 'manual' })).headers.getSetCookie();
  const get = (route) => fetch(new URL(route, url), { headers: { cookie: session.split(';')[0] } });
  const [, script] = /<script[^>]* src="\.?([^"]+)"/.exec(await (await get('/')).text());
  assert.match((await get(script)).headers.get('content-type'), /javascript/);
  assert.equal((await (await get('/api/runs')).json()).runs[0].plan_id, 'hello');
}

function checkOwnCode() {
  fs.cpSync(path.join(root, 'test/package/consumer'), project, { recursive: true });
  devTool('tsc', '--project', project);
  const expected = { doubled: 42, python: 43, javascript: 44 };
  assert.deepEqual(JSON.parse(dplan('run', 'own.yaml', '--json')).output, expected);
  assert.deepEqual(JSON.parse(execute(process.execPath, ['out/service.js'])), expected);
  assert.deepEqual(JSON.parse(execute(process.execPath, ['out/tested.js'])), expected);
}

try {
  const files = install(process.argv.includes('--git') ? `git+${pathToFileURL(root)}` : pack());
  checkPaths(files);
  assert.ok(!fs.existsSync(path.join(installed, 'examples/checkout/.dplan')), 'The package holds runs.');
  await checkImports(files);
  const prompts = fs.readdirSync('src/models/prompts').map((name) => `dist/models/prompts/${name}`);
  assert.deepEqual(
    prompts.filter((file) => !files.includes(file)),
    [],
    'The package lacks these prompts.',
  );
  checkStarter();
  await checkConsole();
  checkOwnCode();
  console.error('The package works.');
} catch (error) {
  const log = path.join(project, '.dplan/worker.log');
  if (fs.existsSync(log)) console.error(fs.readFileSync(log, 'utf8'));
  throw error;
} finally {
  if (fs.existsSync(path.join(project, '.dplan'))) dplan('down');
  fs.rmSync(scratch, { recursive: true, force: true });
}
