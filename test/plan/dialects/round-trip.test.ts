import fc from 'fast-check';
import { expect, test } from 'vitest';
import { yamlText } from '../../../src/cli/views/yaml.js';
import { expand } from '../../../src/expression/index.js';
import { checkPlan, readDocument } from '../../../src/plan/index.js';

const settings = { seed: 7, numRuns: 200 };
const awkward = [
  '${{',
  '}}',
  '{x}',
  '$5',
  '\n',
  '\n1. a',
  '\r',
  '\t',
  ' ',
  '```',
  '# ',
  ': ',
  '\u001b',
  '\u202e',
  '\u0085',
  '東',
  'null',
  '__proto__',
  '"',
  '\\',
];
const text = fc.string({ unit: fc.oneof(fc.constantFrom(...awkward), fc.constantFrom(...'ab1-')), maxLength: 6 });
const words = text.map((each) => `w${each}`);
const data = fc.dictionary(
  text,
  fc.oneof(
    text.map((each) => each.replace(/^\$(?!\{)/, '')),
    fc.integer(),
    fc.array(words),
    fc.constant(null),
  ),
  { maxKeys: 3 },
);
const steps = fc.uniqueArray(fc.record({ id: words, text: words, data, kind: fc.nat(4) }), {
  selector: ({ id }) => id,
  minLength: 1,
  maxLength: 4,
});
const before = (all, index) => all.slice(0, index).map(({ id }) => id);
const actions = (prompt, args) => [
  { action_type: 'tool_use', tool_name: 't', tool_args: args },
  { action_type: 'function', function_name: 't', function_args: args },
  { action_type: 'llm_call', prompt, system_prompt: prompt },
  { action_type: 'sub_graph', graph_id: 'g' },
  { action_type: 'code_execution', code: prompt },
];
const formats = [
  (all) => ({
    plan: {
      goal_id: 'g',
      context: all[0].data,
      steps: all.map(({ id, text, data, kind }, index) => ({
        id,
        action: actions(text, data)[kind],
        inputs: data,
        dependencies: before(all, index),
        requires_approval: true,
        approval_message: text,
      })),
    },
    evaluation_rules: [{ condition: 'result', action: 'retry', feedback_template: all[0].text }],
  }),
  (all) => ({
    steps: all.map(({ id, text, data }) => ({
      step_id: id,
      tool: 't',
      operation: 'o',
      arguments: data,
      rationale: text,
    })),
  }),
  (all) => ({
    metadata: all[0].data,
    steps: all.map(({ id, text, data }, index) => ({
      id,
      description: text,
      input_data: data,
      prerequisites: before(all, index),
    })),
  }),
  (all) => ({
    plan: all.map(({ id, text, data }, index) => ({
      step_id: id,
      instructions: text,
      extra: data,
      depends_on: before(all, index),
    })),
  }),
  (all) => ({ sentences: all.map(({ text }) => text) }),
];
const plans = fc
  .tuple(steps, fc.constantFrom(...formats), fc.constantFrom('task', 'plan'))
  .map(([all, format, prose]) => ({ ...format(all), prose }));

function converted(plan) {
  const { diagnostics, checked } = checkPlan(plan, {});
  expect(diagnostics).toEqual([]);
  return checked.source;
}

test('a converted plan is valid, and converts to itself through JSON and YAML', () => {
  fc.assert(
    fc.property(plans, (plan) => {
      const once = converted(plan);
      for (const print of [JSON.stringify, yamlText]) {
        expect(JSON.stringify(converted(readDocument(`${print(once)}\n`, null).value))).toBe(JSON.stringify(once));
      }
    }),
    settings,
  );
});

test('imported text and arguments stay data', () => {
  fc.assert(
    fc.property(steps, (all) => {
      const [{ task, args }] = converted(formats[2](all)).steps;
      expect(JSON.stringify(expand([task, args], {}))).toBe(JSON.stringify([all[0].text, all[0].data]));
    }),
    settings,
  );
});

test('a plan with any one value replaced gives a result or diagnostics', () => {
  const places = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
      : [];
  fc.assert(
    fc.property(plans, fc.nat(), fc.jsonValue({ maxDepth: 2 }), (plan, pick, value) => {
      const copy = JSON.parse(JSON.stringify(plan));
      const all = places(copy);
      const [holder, key] = all[pick % all.length];
      holder[key] = value;
      const { diagnostics, checked } = checkPlan(copy, {});
      expect(checked === null).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    }),
    { ...settings, numRuns: 600 },
  );
});
