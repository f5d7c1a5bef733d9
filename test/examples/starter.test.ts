import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { Project } from '../cli/project.js';

test('the plan that `dplan init` writes runs to its end', async () => {
  const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
  onTestFinished(() => project.remove());
  rmSync(path.join(project.dir, 'dplan.config.json'));
  expect((await project.json('init')).value).toMatchObject({
    created: ['dplan.config.yaml', 'plan.yaml', 'plan.test.yaml'],
  });
  expect(readFileSync(path.join(project.dir, 'dplan.config.yaml'), 'utf8')).toMatch(/^policy:\n.*\n {2}guard: true$/m);
  await project.startWorker();
  const { code, value } = await project.json('run', 'plan.yaml', '--yes');
  expect([code, value]).toMatchObject([0, { status: 'completed' }]);
  expect(readFileSync(path.join(project.dir, 'hello.txt'), 'utf8')).toContain('Hello, world.');
});
