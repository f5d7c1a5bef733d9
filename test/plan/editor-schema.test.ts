import fs from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkPlan, planJsonSchema } from '../../src/plan/index.js';
import { isJsonObject, type Json } from '../../src/protocol.js';

const schema = planJsonSchema();
const passes = new Ajv({ allowUnionTypes: true }).compile(schema);
const withStep = (fields: object) => ({ steps: [{ id: 'a', tool: 't', ...fields }] });

function fieldsIn(value: Json): [string, Json][] {
  if (Array.isArray(value)) return value.flatMap(fieldsIn);
  if (!isJsonObject(value)) return [];
  return [...Object.entries(isJsonObject(value.properties) ? value.properties : {}), ...fieldsIn(Object.values(value))];
}

test('describes every field', () => {
  const fields = fieldsIn(schema);
  expect(fields.map(([name]) => name)).toEqual(expect.arrayContaining(['steps', 'also_failed', 'depends_on']));
  expect(fields.filter(([, field]) => !isJsonObject(field) || !field.description)).toEqual([]);
});

test('passes the examples', () => {
  const folder = path.resolve(import.meta.dirname, '../../examples');
  const plans = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.yaml') && !/dplan\.config|\.test\.yaml$|formats/.test(file));
  expect(plans.length).toBeGreaterThan(5);
  expect(plans.filter((file) => !passes(parse(fs.readFileSync(path.join(folder, file), 'utf8'))))).toEqual([]);
});

test.each([
  [
    true,
    {
      steps: [
        { id: 1, task: 'x' },
        { id: 2, tool: 't', depends_on: 1, arguments: {} },
      ],
    },
  ],
  [true, withStep({ needs: null, args: null, description: null, on_failure: 'Continue' })],
  [true, { ...withStep({ judge: { rules: [{ id: 1, when: true, action: 'FAIL' }] } }), inputs: null }],
  [true, { goal: 'g', rolling: {} }],
  [false, withStep({ aproval: true })],
  [false, withStep({ retry: { atempts: 2 } })],
  [false, withStep({ on_failure: 'contine' })],
  [false, withStep({ task: 'a second action' })],
  [false, { steps: [{ id: 'a' }] }],
  [false, { steps: [{ id: 'a', plan: withStep({ neds: [] }) }] }],
  [false, { goal: 'no steps' }],
])('agrees with the checks: %s for %j', (valid, plan) => {
  expect([passes(plan), checkPlan(plan, {}).checked !== null]).toEqual([valid, valid]);
});

test('leaves the rules of the reference out', () => {
  expect(JSON.stringify(schema)).not.toContain('"details"');
});
