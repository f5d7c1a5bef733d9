import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Project } from '../cli/project.js';

const examples = path.join(import.meta.dirname, '../../examples');
const plans = readdirSync(examples, { recursive: true, encoding: 'utf8' })
  .filter((file) => /(?<!\.test|dplan\.config)\.yaml$/.test(file) && !file.includes('.dplan'))
  .map((file) => file.replace(/\.yaml$/, ''));

test('every example has a file of tests', () => {
  expect(plans.length).toBeGreaterThan(10);
  expect(plans.filter((plan) => !existsSync(path.join(examples, `${plan}.test.yaml`)))).toEqual([]);
});

test('every example has a real run that is held to one of its tests', () => {
  const sources = readdirSync(import.meta.dirname).map((file) =>
    readFileSync(path.join(import.meta.dirname, file), 'utf8'),
  );
  const held = [...sources.join('\n').matchAll(/^ *await agrees\(\s*'([^']+)'/gm)].map(([, plan]) => plan);
  expect(plans.filter((plan) => !held.includes(plan))).toEqual([]);
});

test('the tests of the examples pass, and reach every step', async () => {
  const project = new Project();
  onTestFinished(() => project.remove());
  const { code, value } = await project.json('test', examples);
  expect(value.tests.filter(({ ok }) => !ok)).toEqual([]);
  expect([code, value.unreached]).toEqual([0, []]);
});
