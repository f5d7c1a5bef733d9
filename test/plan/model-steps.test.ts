import { expect, test } from 'vitest';
import { checkPlan } from '../../src/plan/index.js';
import { catalog, places } from './catalog.js';

const context = {
  ...catalog,
  models: ['default'],
  denies: (tool: string) => tool.startsWith('git.') || tool === 'shop.list',
};
const check = (step: object) => checkPlan({ inputs: { chat: null }, steps: [{ id: 'a', ...step }] }, context);
const prompt = 'Help';
const said = (content: string, role = 'user') => [{ role, content }];

test('an agent is compiled with its defaults, and offered no tool that the policy denies', () => {
  const { checked, diagnostics } = check({ agent: { prompt, tools: 'shop.*', plans: 'deploy' } });
  expect(diagnostics).toEqual([]);
  expect(checked?.root.steps[0]?.action).toEqual({
    kind: 'agent',
    prompt,
    tools: ['shop.*'],
    plans: ['deploy'],
    max_turns: 20,
  });
  expect([checked?.tools.filter((name) => name !== 'llm'), Object.keys(checked?.named ?? {})]).toEqual([
    ['shop.order'],
    ['deploy'],
  ]);
});

test.each([
  [{ tools: ['shop.ordr'] }, 'unknown_tool', '.tools[0]'],
  [{ tools: ['shop.*', 'shpo.*'] }, 'unknown_tool', '.tools[1]'],
  [{ tools: ['git.*'] }, 'denied', '.tools[0]'],
  [{ tools: ['shop.list'] }, 'denied', '.tools[0]'],
  [{ tools: ['shop.[a-z]'] }, 'schema', '.tools[0]'],
  [{ plans: ['deplyo'] }, 'unknown_plan', '.plans[0]'],
  [{ max_turns: 0 }, 'schema', '.max_turns'],
  [{ max_turns: 1001 }, 'schema', '.max_turns'],
])('an agent with %j is refused', (fields, code, field) => {
  expect(places(check({ agent: { prompt, ...fields } }))).toEqual([`${code} steps[0].agent${field}`]);
});

test('a plan among its tools is pointed to `plans`', () => {
  expect(check({ agent: { prompt, tools: ['deploy'] } }).diagnostics).toMatchObject([
    { hint: 'List it under "plans".' },
  ]);
});

test.each([{ args: {} }, { until: 'True' }, { undo: { tool: 'shop.order' } }])('an agent takes no %j', (fields) => {
  expect(places(check({ agent: { prompt }, ...fields }))).toEqual([`schema steps[0].${Object.keys(fields).join()}`]);
});

test.each([
  { messages: [...said('Be brief', 'system'), ...said('${{ inputs.chat }}', 'User')] },
  { messages: '${{ inputs.chat }}' },
  { prompt, files: '${{ inputs.chat }}' },
  { prompt, files: ['a.png', { data: '${{ inputs.chat }}', media_type: 'application/pdf' }], temperature: 0 },
])('a model takes %j', (fields) => {
  expect([check({ llm: fields }), check({ agent: fields })].flatMap(places)).toEqual([]);
});

test.each([
  [{}, 'schema', ''],
  [{ prompt, messages: said('Hi') }, 'schema', '.messages'],
  [{ messages: [] }, 'schema', '.messages'],
  [{ messages: 'Hi' }, 'schema', '.messages'],
  [{ messages: said('Hi', 'tool') }, 'schema', '.messages[0].role'],
  [{ messages: said('${{ inputs.caht }}') }, 'unknown_input', '.messages[0].content'],
  [{ prompt, files: ['${{ inputs.caht }}'] }, 'unknown_input', '.files[0]'],
  [{ prompt, files: [{ data: 'AA==' }] }, 'schema', '.files[0].media_type'],
  [{ prompt, temperature: 3 }, 'schema', '.temperature'],
  [{ prompt, model: 'other' }, 'unknown_model', '.model'],
])('a model with %j is refused', (fields, code, field) => {
  for (const kind of ['llm', 'agent'])
    expect(places(check({ [kind]: fields }))).toEqual([`${code} steps[0].${kind}${field}`]);
});

test('a step that messages or files read is needed', () => {
  const asks = { id: 'c', llm: { messages: said('${{ steps.a.output }}'), files: ['${{ steps.b.output }}'] } };
  const steps = [{ id: 'a', tool: 'shop.order' }, { id: 'b', tool: 'shop.order' }, asks];
  expect(checkPlan({ steps }, context).checked?.root.steps[2]?.needs).toEqual(['a', 'b']);
});
