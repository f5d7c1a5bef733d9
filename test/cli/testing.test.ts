import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Project } from './project.js';

const project = new Project();
afterAll(() => project.remove());
fs.mkdirSync(path.join(project.dir, 'sub'));
const plan = `inputs: [{ name: version, type: string, default: '1' }]
steps:
  - { id: a, tool: echo, args: { version: '\${{ inputs.version }}' } }
  - { id: never, tool: echo, when: 'False' }
output: \${{ steps.a.output }}
`;
project.write('sub/plan.yaml', plan);

test('it finds the files, and gives the results as JSON and as JUnit', async () => {
  project.write(
    'sub/plan.test.yaml',
    `plan: plan.yaml
tests:
  - { name: as typed, inputs: { version: 3.10 }, real: echo, expect: { output: { version: '3.10' } } }
  - { name: "<wrong> & \\e[31m", mocks: { a: { output: 1 } }, expect: { output: 2 } }
  - { name: no expect, real: echo }
  - { name: empty, real: echo, expect: { steps: {} } }
`,
  );
  const { code, value } = await project.json('test', '--faults', '--junit', 'out/results.xml');
  expect([code, value.passed, value.failed, value.unreached]).toEqual([
    1,
    1,
    3,
    [{ plan: 'sub/plan.yaml', steps: ['never'] }],
  ]);
  expect(value.tests).toMatchObject([
    { ok: true, message: null, faults: [{ step_id: 'a', fault: 'error', status: 'failed', writes_left: [] }] },
    { ok: false, message: 'output: expected 2, got 1' },
    { message: expect.stringContaining('expects nothing') },
    { message: expect.stringContaining('expects nothing') },
  ]);
  const xml = fs.readFileSync(path.join(project.dir, 'out/results.xml'), 'utf8');
  expect(xml).toMatch(
    /<testsuites tests="4" failures="3".*name="&#60;wrong&#62; &#38; .*<failure message="output: expected 2/s,
  );
  expect([xml.includes('\x1b'), fs.existsSync(path.join(project.dir, '.dplan'))]).toEqual([false, false]);
});

test('wrong files get diagnostics with their lines, and no test runs', async () => {
  const files = {
    'a.yaml':
      'plan: sub/plan.yaml\ntests:\n  - name: x\n    decisions: { a: aprove }\n    expect: { check: stpes.a }\n',
    'b.yaml': 'plan:\n  steps:\n    - { id: a, tool: ecko }\ntests: [{ name: x }]\n',
    'i.yaml': 'plan: sub/plan.yaml\ntests:\n  - name: x\n    inputs: { verison: 1 }\n',
    'c.yaml': 'tests: [{ name: x }]\nplan: absent.yaml\n',
  };
  const { code, value } = await project.json(
    'test',
    ...Object.entries(files).map(([name, text]) => project.write(name, text)),
  );
  expect([code, value.error.code]).toEqual([2, 'invalid_tests']);
  expect(value.diagnostics.map(({ file, line, hint }) => `${file}:${line} ${hint}`)).toEqual([
    'a.yaml:4 Did you mean "approve"?',
    'a.yaml:5 Did you mean "steps"?',
    expect.stringMatching(/^b.yaml:3 Did you mean "echo"/),
    'i.yaml:4 Did you mean "version"?',
    'c.yaml:2 The path starts at the folder of this file.',
  ]);
});

test('--junit does not write over a test', async () => {
  expect((await project.json('test', '--junit', 'sub/plan.test.yaml')).code).toBe(2);
});

test('a dry run lists a write, and starts no server', async () => {
  const steps = [{ id: 'save', tool: 'filesystem.write_file', args: { path: 'made.txt', content: 'x' } }];
  const { code, stdout } = await project.spawn(['run', project.plan({ steps }), '--dry-run']).ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/save +filesystem.write_file +asks first.*made.txt/s)]);
  expect(['made.txt', '.dplan'].filter((name) => fs.existsSync(path.join(project.dir, name)))).toEqual([]);
});
