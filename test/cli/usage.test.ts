import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, inject, test } from 'vitest';
import type { Diagnostic } from '../../src/protocol.js';
import { Project } from './project.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
afterAll(() => project.remove());

const good = project.write('good.yaml', 'inputs: { n: 1 }\nsteps:\n  - id: a\n    tool: echo\n');
const bad = project.write('bad.yaml', 'steps:\n  - id: a\n    tool: ecko\n');

describe('usage', () => {
  test('--version is that of the package', async () => {
    const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8')) as { version: string };
    expect(await project.cli('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  });

  test('each command has an example of itself, and a place in the manual', async () => {
    const { stdout } = await project.cli('--help');
    const commands = [...stdout.matchAll(/^ {2}(?!dplan|help)([a-z]+) /gm)].map(([, name = '']) => name);
    expect(commands).toContain('run');
    for (const name of commands) {
      expect((await project.cli(name, '--help')).stdout).toMatch(new RegExp(`Examples:\\n.*dplan ${name}`));
    }
  });

  test.each([
    [[], /Name a command/],
    [['rnu'], /Did you mean run/],
    [['run'], /Name a plan, or give --goal/],
    [['run', good, '--concurrency', '0'], /whole number/],
    [['run', good, '--order', 'sideways'], /listed, graph/],
    [['run', good, '--detach', '--yes'], /cannot be used with/],
    [['run', good, '--input', 'n'], /NAME=VALUE/],
    [['run', good, '--input', 'n=many'], /takes a number/],
    [['wait', 'a', '--timeout', 'soon'], /duration/],
    [['status', 'a', 'b', '--plan'], /Leave out the step/],
    [['up'], /dplan worker/],
  ])('%j is refused in JSON', async (args, message) => {
    const { code, value } = await project.json<{ error: { code: string; message: string } }>(...args);
    expect([code, value]).toMatchObject([2, { error: { code: 'usage' }, diagnostics: [] }]);
    expect(value.error.message).toMatch(message);
  });

  test('a refusal goes to standard error, escaped and with no stack trace', async () => {
    expect(await project.cli('list', '--\u001b[2J')).toEqual({
      code: 2,
      stdout: '',
      stderr: "dplan: unknown option '--\\u001b[2J'\nSee `dplan list --help`.\n",
    });
  });

  test('a bad config is refused with its place', async () => {
    const env = { DPLAN_CONFIG: project.write('other.yaml', 'tols: []\n') };
    const { code, stderr } = await project.spawn(['validate', good], { env }).ended;
    expect(code).toBe(2);
    expect(stderr).toContain('other.yaml:1:');
  });

  test('run refuses a missing input with no worker to ask', async () => {
    const { code, value } = await project.json('run', project.plan({ inputs: { x: null }, steps: [] }));
    expect([code, value]).toMatchObject([
      2,
      { error: { code: 'invalid_plan' }, diagnostics: [{ code: 'missing_input' }] },
    ]);
  });
});

describe('validate', () => {
  test('gives a line of JSON for each file, whatever the tool module prints', async () => {
    const { code, stdout, stderr } = await project.cli('validate', '--json', bad, 'absent.yaml', good);
    const lines = stdout.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line) as { diagnostics: Diagnostic[] })).toMatchObject([
      { file: bad, valid: false, diagnostics: [{ code: 'unknown_tool', line: 3, column: 11 }] },
      { file: 'absent.yaml', valid: false },
      { file: good, valid: true, diagnostics: [] },
    ]);
    expect([code, stderr]).toEqual([2, 'tools loaded\nstill loading\n']);
  });

  test('shows the line at fault', async () => {
    const { stdout } = await project.cli('validate', bad);
    expect(stdout).toMatch(/bad.yaml:3:11 unknown_tool.*\n.*tool: ecko[^]*bad.yaml: 1 error; --fix may mend 1\n$/);
  });

  test('reads standard input, and loads no Temporal code', async () => {
    project.write('record.cjs', `process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));`);
    const env = { NODE_OPTIONS: `--import ${pathToFileURL(path.join(project.dir, 'record.cjs')).href}` };
    const { code, stderr } = await project.spawn(['validate', '-'], { input: 'steps: []', env }).ended;
    expect(code).toBe(0);
    expect(stderr).not.toContain('@temporalio');
    // The same record does show it where it is loaded.
    expect((await project.spawn(['list'], { env }).ended).stderr).toContain('@temporalio');
  });
});
