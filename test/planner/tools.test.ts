import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkRevision } from '../../src/activities/revision.js';
import { plannerTools } from '../../src/calls/planner-tools.js';
import { writePlan } from '../../src/calls/write-plan.js';
import { policyWarnings } from '../../src/catalog/policy-warnings.js';
import { limits } from '../../src/limits.js';
import { describeTools, listTools } from '../../src/models/tool-listing.js';
import { resourcesWith } from '../activities/resources.js';
import { useModels } from '../support/models.js';

const models = useModels();
const bounds = limits.models.tools;
const field = { type: 'string', description: 'The value of this field, as the service has it on record.' };
const schemaOf = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, field])),
  additionalProperties: false,
});
const tool = (name, description, input = schemaOf(...'abcdef')) => ({
  name,
  description,
  effect: 'read',
  input,
  output: schemaOf(...'uvwxyz'),
  run: () => null,
});
const special = [
  tool('shop.reverse', 'Refund an order', schemaOf('order_number')),
  tool('post.send', 'Mail a letter', schemaOf('street_name', ...'abcdef')),
];
const many = (count) => [
  ...Array.from({ length: count - special.length }, (_, at) =>
    tool(`crm.record_${at}`, `Fetches record ${at} from the archive, with every field that the service keeps of it.`),
  ),
  ...special,
];
const offered = (count) => many(count).map((each) => ({ ...each, gates: [], literal: [] }));

describe.each([40, 130, 1000])('with %i tools', (count) => {
  test("the goal's and the plan's tools have schemas, and the others are named as far as they fit", async () => {
    const tools = offered(count);
    const { text } = await listTools(tools, 'Give refunds for late orders', `crm.record_${count - 3}`);
    expect(text).toMatch(/^\{"name":"shop.reverse".*"order_number":\{"type":"string".*"output":/m);
    expect(text).toContain(`{"name":"crm.record_${count - 3}"`);
    expect(text.length).toBeLessThan(bounds.listedCharacters + bounds.familyCharacters);
    const named = text.match(/^(\{"name":"|\w+\.\w+: )/gm).length;
    const unnamed = Number(/^(\d+) more are not listed: crm\.\* \(\d+\), post\.\* \(1\)/m.exec(text)?.[1] ?? 0);
    expect([named + unnamed, unnamed > 0]).toEqual([count, count === 1000]);
  });

  test('any other can be asked for, by name or by words', async () => {
    const tools = offered(count);
    const listing = await listTools(tools, 'Refund', '');
    expect(listing.text).not.toContain('street_name');
    for (const query of ['post.send', 'mail letters'])
      expect(await describeTools(tools, listing, [query, 'teleport'], '')).toMatch(/finds no tool[^]*street_name/);
    const all = tools.slice(-bounds.queriesInLookup).map(({ name }) => name);
    expect((await describeTools(tools, listing, all, '')).length).toBeLessThan(1.2 * bounds.askedCharacters);
  });
});

test('a tool too large for the prompt is cut, and still described', async () => {
  const tools = offered(2).map((each) => ({ ...each, description: each.description.repeat(5000) }));
  expect((await listTools(tools, '', 'post.send')).text).toMatch(/"post.send".*characters cut.*street_name/);
});

describe('a model', () => {
  const lookup = (...queries) => JSON.stringify({ describe: queries });
  const using = (name, args) => JSON.stringify({ steps: [{ id: 'a', tool: name, args }] });
  const [good, bad] = [using('post.send', { street_name: 'Elm' }), using('post.send', { street: 'Elm' })];
  async function plan(replies, planner = {}, policy = {}) {
    models.script(...replies);
    const config = { models: { default: models.entry() }, planner: { model: 'default', ...planner }, policy };
    const { catalog } = await resourcesWith(config, many(40));
    return writePlan(catalog, 'Refund', { signal: new AbortController().signal, log() {} });
  }
  const told = (text) => models.requests.map((request) => request.text.includes(text));

  test('keeps what it has looked up, and all its repairs', async () => {
    const wrong = Array(limits.plannerRepairs).fill(using('made.up'));
    expect(await plan([`First: ${lookup('mail letters')}`, ...wrong, good])).toHaveProperty('plan');
    expect(told('street_name')).toEqual([false, true, true, true, true]);
    expect(new Set(models.requests.map(({ body }) => body.messages[0].content)).size).toBe(1);
  });

  test('is shown the schema of a tool whose arguments it guessed', async () => {
    expect(await plan([bad, good])).toHaveProperty('plan');
    expect(told('{"name":"post.send"')).toEqual([false, true]);
  });

  test('cannot look tools up for ever', async () => {
    expect((await plan([lookup('mail')])).reason).toBe('It asked about tools more than 3 times.');
    expect(told('Lookups left')).toEqual([true, true, true, false, false, false, false]);
  });

  test('stops looking when the tokens of the whole planning are spent', async () => {
    expect((await plan([bad, lookup('mail')], { max_tokens: 300 })).reason).toMatch(/planner\.max_tokens/);
    expect(models.requests).toHaveLength(3);
  });

  test('stops looking when its time is up', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const slow = () => (vi.setSystemTime(Date.now() + 40_000), lookup('mail'));
    expect((await plan([slow], { timeout: '1m' })).reason).toMatch(/planner\.timeout/);
    expect(models.requests).toHaveLength(2);
  });

  test('may give a plan and a needless lookup at once', async () => {
    expect(await plan([JSON.stringify({ ...JSON.parse(good), describe: ['mail'] })])).toHaveProperty('plan');
    expect(models.requests).toHaveLength(1);
  });

  test("is told the operator's words and the gates, and is held to planner.tools", async () => {
    const planner = { instructions: 'Never on a Friday.', tools: ['shop.*', 'post.send'] };
    const policy = { approve: ['shop.*', { tool: 'post.send', when: 'args.a == 1' }] };
    expect(await plan([using('crm.record_1'), good], planner, policy)).toHaveProperty('plan');
    const [{ text }] = models.requests;
    expect(text).toMatch(/"shop.reverse".*"gated":"always".*\n.*"gated":"if args.a == 1"[^]*Never on a Friday/);
    expect(text).not.toMatch(/crm\.|"describe"/);
    expect(told('at steps[0].tool: The planner may not use "crm.record_1"')).toEqual([false, true]);
  });
});

describe('planner.tools', async () => {
  const planner = { model: 'default', tools: ['shop.*', 'shpo.*'] };
  const model = { provider: 'openai-compatible', model: 'm', base_url: 'http://127.0.0.1:1/v1' };
  const resources = await resourcesWith({ planner, models: { default: model } }, special);
  const mail = { id: 'mail', tool: 'post.send', needs: ['done'], args: { a: '${{ steps.done.output }}' } };
  const sub = (...steps) => ({ id: 'sub', plan: { steps } });
  const [inner, refund] = [
    { id: 'inner', tool: 'post.send' },
    { id: 'refund', tool: 'shop.reverse' },
  ];
  const source = { steps: [mail, sub(inner)] };
  const baseline = { source, inputs: {}, kept: ['done'], locked: [], named: {}, bound: true, window: null };
  const refused = (steps, author) =>
    checkRevision(resources, { steps }, baseline, author).diagnostics?.map(({ path }) => path);

  test.each([
    ['steps that stay as they were', [{ ...mail, description: 'Reworded' }, sub(inner, refund)], undefined],
    ['a step with other arguments', [{ ...mail, args: { a: 'x' } }], ['steps[0].tool']],
    ['a step that now loops', [{ ...mail, for_each: [1, 2] }], ['steps[0].tool']],
    ['a copy under a new id', [mail, { ...mail, id: 'again' }], ['steps[1].tool']],
    ['a new step in a sub-plan', [sub(inner, { ...inner, id: 'more' })], ['steps[0].plan.steps[1].tool']],
    ["an agent's glob", [{ id: 'a', agent: { prompt: 'Go', tools: ['shop.*', 'p*'] } }], ['steps[0].agent']],
    ['an agent with offered tools', [{ id: 'a', agent: { prompt: 'Go', tools: 'shop.*' } }], undefined],
    ['an undo', [{ ...refund, undo: { tool: 'post.send' } }], ['steps[0].undo.tool']],
  ])('judges %s', (_, steps, paths) => {
    expect(refused(steps, 'planner')).toEqual(paths);
  });

  test('does not bind an outside agent', () => {
    expect(refused([{ ...mail, id: 'again' }])).toBeUndefined();
  });

  test('narrows what is offered, and a glob that matches nothing is warned of', async () => {
    expect(plannerTools(resources.catalog).map(({ name }) => name)).toEqual(['shop.reverse']);
    expect(await policyWarnings(resources.catalog)).toMatchObject([
      { severity: 'warning', path: 'planner.tools[1]', hint: expect.stringContaining('"shop.*"') },
    ]);
  });
});
