import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Project } from './project.js';

const project = new Project();
afterAll(() => project.remove());

test.concurrent('a module is read as its default export, and what it prints stays out of the answer', async () => {
  const source = `import { z } from 'zod';
    console.log('building');
    const id: string = 'a';
    export default { steps: [{ id, tool: 'echo', when: undefined, expect: z.object({ n: z.number() }) }] };`;
  const { code, stdout, stderr } = await project.cli('convert', project.write('built.ts', source));
  expect([code, stderr]).toEqual([0, 'building\n']);
  expect(stdout).toMatch(/^id: built\n.*tool: echo.*type: number/s);
  expect(stdout).not.toContain('when');
});

test.concurrent('each fault of a module has its file, its place and its cause, and --fix changes no code', async () => {
  const modules = {
    'throws.mjs': `\nthrow new Error('No region is set');`,
    'named.mts': `export const steps = [];`,
    'builder.mjs': `export default () => ({ steps: [] });`,
    'values.mjs': `const args = { at: new Date(), pick() {}, list: [undefined], n: NaN };
      args.self = args;
      export default { steps: [{ id: 'a', tool: 'echo', args }] };`,
    'typo.js': `console.log('building'); module.exports = { steps: [{ id: 'a', tool: 'ecko' }] };`,
  };
  const files = Object.entries(modules).map(([name, source]) => project.write(name, source));
  const { code, stdout, stderr } = await project.cli('validate', '--fix', '--json', ...files, 'missing.ts');
  const diagnostics = stdout
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).diagnostics);
  expect(diagnostics.map(({ file, line, path, message }) => `${file} ${line ?? path}: ${message}`)).toEqual([
    'throws.mjs 2: This module cannot be loaded: No region is set',
    'named.mts : This module has no default export.',
    "builder.mjs : This module's default export is a function, not a plan.",
    'values.mjs steps[0].args.at: A plan holds only JSON, and this is an instance of Date.',
    'values.mjs steps[0].args.pick: A plan holds only JSON, and this is a function.',
    'values.mjs steps[0].args.list[0]: A plan holds only JSON, and this is undefined.',
    'values.mjs steps[0].args.n: A plan holds only JSON, and this is NaN.',
    'values.mjs steps[0].args.self: This value holds itself.',
    'typo.js steps[0].tool: No tool is named "ecko".',
    'missing.ts : There is no such file.',
  ]);
  expect([code, diagnostics.filter(({ fix }) => fix)]).toEqual([2, []]);
  expect(stderr).toContain('--fix leaves typo.js as it is');
  expect(fs.readFileSync(path.join(project.dir, 'typo.js'), 'utf8')).toBe(modules['typo.js']);
});
