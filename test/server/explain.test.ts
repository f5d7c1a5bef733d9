// The routes for writing a plan, and the one that says where a visitor is.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tokens, useServing } from '../support/serving.js';

const text = `id: notes
inputs:
  - { name: who, type: string, description: The reader }
steps:
  - id: note
    tool: filesystem.write_file
    args: { path: note.txt, content: 1.10 }
`;
const site = useServing({
  worker: false,
  config(root) {
    mkdirSync(path.join(root, 'plans'));
    writeFileSync(path.join(root, 'plans/note.yaml'), text);
    writeFileSync(path.join(root, 'private.yaml'), text);
    writeFileSync(path.join(root, 'plans/code.mjs'), 'export default { steps: [] };');
    return { plans: './plans', temporal: { ui_url: 'https://temporal.example.com/ui/' } };
  },
});
const get = async (route, role = 'viewer') => (await site.api(tokens[role], 'GET', route)).body;
const explain = async (body, role = 'viewer') => (await site.api(tokens[role], 'POST', '/api/explain', body)).body;

test('text, a name and the plan that was read are explained alike', async () => {
  const sound = await explain({ text: text.replace('1.10', 'Hello') });
  expect(sound).toMatchObject({
    valid: true,
    plan: { id: 'notes' },
    inputs: [{ name: 'who', required: true, schema: { description: 'The reader' } }],
    explanation: { steps: [{ id: 'note' }], writes: [{ step_id: 'note' }] },
  });
  expect(await explain({ plan: sound.plan })).toEqual(sound);
  const typed = await explain({ text });
  expect(typed.spelling.plan).toHaveLength(1);
  for (const body of [{ plan: 'note' }, { plan: typed.plan, spelling: typed.spelling }])
    expect(await explain(body)).toMatchObject({ valid: typed.valid, plan: typed.plan, spelling: typed.spelling });
  expect((await explain({ plan: sound.plan, inputs: {} })).diagnostics).toMatchObject([{ code: 'missing_input' }]);
});

test('a fault is placed in the text', async () => {
  expect(await explain({ text: text.replace('write_file', 'write_fil') })).toMatchObject({
    valid: false,
    explanation: null,
    inputs: [{ name: 'who' }],
    diagnostics: expect.arrayContaining([expect.objectContaining({ code: 'unknown_tool', line: 6, column: 11 })]),
  });
  expect(await explain({ text: 'steps: [\n  a: : b' })).toMatchObject({
    plan: null,
    diagnostics: [{ code: 'syntax' }],
  });
});

test.each(['', 'note', 'null', '[]', '{"inputs": 3}', 'inputs: [7, {name: 2}]', '\0'])(
  'the text %j gets diagnostics',
  async (bad) => {
    expect(await explain({ text: bad })).toMatchObject({ valid: expect.any(Boolean), diagnostics: expect.any(Array) });
  },
);

test('it reads no path, takes one plan, and holds an agent to its bounds', async () => {
  for (const plan of ['../private', path.join(site.root, 'private.yaml')])
    expect(await explain({ plan })).toMatchObject({ plan: null, diagnostics: [{ code: 'unknown_plan' }] });
  for (const body of [{}, { plan: 'note', text }]) expect((await explain(body)).error.code).toBe('invalid_request');
  const plan = { steps: [{ id: 'a', wait: '1s', run_if: 'always', rerun: true }] };
  expect([(await explain({ plan })).valid, (await explain({ plan }, 'agent')).valid]).toEqual([true, false]);
});

test('a module is neither a named plan nor a file that it runs', async () => {
  for (const plan of ['code', 'code.mjs', path.join(site.root, 'plans/code.mjs')])
    expect(await explain({ plan })).toMatchObject({ plan: null, diagnostics: [{ code: 'unknown_plan' }] });
  expect((await explain({ text: 'export default { steps: [] };' })).valid).toBe(false);
});

test('a stored plan has its id and its text', async () => {
  expect(await get('/api/plans')).toMatchObject([{ name: 'note', id: 'notes' }]);
  expect((await get('/api/plans/note')).text).toBe(text);
});

test('a visitor is told what their role may do', async () => {
  const { may, ...visit } = await get('/api/site', 'approver');
  expect(visit).toEqual({
    me: { name: 'approver', role: 'approver', groups: [] },
    project: path.basename(site.root),
    version: expect.stringMatching(/^\d+\./),
    temporal_ui: 'https://temporal.example.com/ui/namespaces/default/workflows/',
  });
  expect(['tree', 'decide', 'decideAll', 'start', 'abort'].filter((name) => may.includes(name))).toEqual([
    'tree',
    'decide',
    'decideAll',
  ]);
});

test('a dry run is for operators, and writes nothing', async () => {
  const dry = (body, role = 'operator') => site.api(tokens[role], 'POST', '/api/dry-runs', body);
  const body = { plan: 'note', inputs: { who: 'ops' } };
  expect((await dry(body)).body).toMatchObject({
    calls: [{ step_id: 'note', args: { content: '1.10' }, gated: true }],
  });
  expect([(await dry(body, 'agent')).status, (await dry({ plan: 'note' })).body.diagnostics[0].code]).toEqual([
    403,
    'missing_input',
  ]);
});
