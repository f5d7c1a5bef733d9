import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { runDiagram } from '../../src/cli/views/mermaid.js';
import type { StepReport } from '../../src/protocol.js';
import { Project } from './project.js';

const project = new Project();
afterAll(() => project.remove());
project.write('dplan.config.json', { tools: ['./tools.mjs'], policy: { deny: ['fail'], approve: ['hold'] } });

test('explain fits 80 columns, cuts the steps and keeps every gate', async () => {
  const steps = Array.from({ length: 40 }, (_, index) => ({
    id: `${'long-'.repeat(15)}${index}`,
    tool: 'hold',
    estimate: { duration: 1 },
  }));
  const { stdout } = await project.cli('explain', project.plan({ goal: 'word '.repeat(50), steps }));
  expect(stdout).toContain('Time: 40s');
  expect(stdout).toContain('… 10 more; --all lists them');
  expect(stdout.match(/gated by the policy/g)).toHaveLength(40);
  expect(stdout.split('\n').filter((line) => !line.includes('loading') && line.length > 80)).toEqual([]);
});

test('explain refuses a misspelt input', async () => {
  const { code, stderr } = await project.cli(
    'explain',
    project.plan({ inputs: { name: null }, steps: [] }),
    '--input',
    'nme=1',
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "name"?')]);
});

test('a diagram keeps text as text, with one arrow for each need', async () => {
  const steps = [
    { id: 'end', tool: 'echo', description: '"] --> x["`#<b>\ndirection LR' },
    { id: 'graph', tool: 'echo', needs: 'end', args: { a: '${{ steps.end.output }}' } },
    { id: 'c', tool: 'echo' },
  ];
  const file = project.plan({ order: 'listed', steps });
  const { value } = await project.json<{ mermaid: string }>('explain', file, '--format', 'mermaid');
  expect(value.mermaid.split('\n')).toEqual([
    'flowchart TD',
    '  n0["end<br/>#34;#93; #45;#45;#62; x#91;#34;#96;#35;#60;b#62; direction#32;LR<br/>echo"]',
    '  n1["graph<br/>echo"]',
    '  n2["c<br/>echo"]',
    '  n0 --> n1',
    '  n1 -.-> n2',
  ]);
});

test("a run's diagram has kept steps, and the worst status among instances", () => {
  const statuses = {
    old: 'completed',
    p: 'in_progress',
    'p[0]': 'completed',
    'p[0]/a': 'completed',
    'p[1]/a': 'failed',
  };
  const steps = Object.entries(statuses).map(([id, status]) => ({ id, status, kind: 'task' }) as StepReport);
  const plan = { steps: [{ id: 'p', for_each: 'steps.old.output', plan: { steps: [{ id: 'a', task: 'x' }] } }] };
  expect(runDiagram(plan, steps)).toEqual(
    expect.arrayContaining([
      '  n0["old<br/>task<br/>kept<br/>completed"]:::completed',
      '  n2["a<br/>task<br/>failed"]:::failed',
      '  n0 --> n1',
      expect.stringContaining('classDef failed'),
    ]),
  );
});

test('tools shows gates and denials, and guesses a misspelt name', async () => {
  const { stdout } = await project.cli('tools');
  expect(stdout).toMatch(/^fail +read +denied/m);
  expect(stdout).toMatch(/^hold +read +policy/m);
  expect(stdout).toMatch(/^filesystem.write_file .* \*path, content/m);
  expect((await project.json('tools', 'hold')).value).toMatchObject([
    { gates: [{ source: 'policy', when: null }], trusted: false, targets: null },
  ]);
  expect((await project.cli('tools', 'ecko')).stderr).toContain('Did you mean "echo"?');
});

test('init keeps what is there, and points editors to the schema', async () => {
  const file = path.join(project.dir, 'plan.yaml');
  expect((await project.json('init')).value).toEqual({
    created: ['plan.yaml', 'plan.test.yaml'],
    kept: ['dplan.config.json'],
  });
  const [, url = ''] = /\$schema=(.+)/.exec(fs.readFileSync(file, 'utf8')) ?? [];
  expect(JSON.parse(fs.readFileSync(fileURLToPath(url), 'utf8'))).toEqual((await project.json('schema')).value);
  project.write('plan.yaml', 'mine');
  expect((await project.json('init')).value).toMatchObject({ created: [] });
  expect(fs.readFileSync(file, 'utf8')).toBe('mine');
});
