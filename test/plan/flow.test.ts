import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { limits } from '../../src/limits.js';
import { type CheckContext, checkPlan } from '../../src/plan/check/plan.js';
import type { ToolSignature } from '../../src/plan/index.js';
import type { JsonObject } from '../../src/protocol.js';

const closed = (properties: JsonObject) => ({ type: 'object', properties, additionalProperties: false });
const [text, whole] = [{ type: 'string' }, { type: 'integer' }];
const outputSchema = {
  $defs: { row: closed({ name: text, next: { $ref: '#/$defs/row' } }), loop: { $ref: '#/$defs/loop' } },
  ...closed({
    total: { type: 'number' },
    rows: { type: 'array', items: { $ref: '#/$defs/row' } },
    maybe: { anyOf: [closed({ a: text }), { type: 'null' }] },
    either: { oneOf: [closed({ a: text }), closed({ b: whole })] },
    both: { allOf: [{ properties: { a: text } }, { properties: { b: whole } }] },
    pair: { type: 'array', prefixItems: [text, whole] },
    open: { type: 'object', properties: { a: text } },
    patterned: { ...closed({}), patternProperties: { '^x': text } },
    loop: { $ref: '#/$defs/loop' },
    kind: { enum: ['a', 'b'] },
  }),
};
const inputSchema = closed({ any: {}, count: whole, names: { type: 'array', items: text }, line: text });
const signatures: ToolSignature[] = [
  { name: 'make', effect: 'read', inputSchema, outputSchema, literal: ['line'] },
  { name: 'write', effect: 'write', inputSchema: {}, literal: [] },
];
const tools = new Map(signatures.map((tool) => [tool.name, tool]));
const check = (steps: object[], plan: object = {}, context: CheckContext = {}) =>
  checkPlan({ steps, ...plan }, { tools, ...context }).diagnostics;
const codes = (...given: Parameters<typeof check>) => check(...given).map(({ code }) => code);
const expr = (source: string) => `\${{ ${source} }}`;
const producers = [
  { id: 'p', tool: 'make' },
  { id: 'each', tool: 'make', for_each: [1] },
  { id: 'prose', llm: { prompt: 'x' } },
  { id: 'data', llm: { prompt: 'x', schema: closed({ n: whole }) } },
];
const taking = (args: object, more = {}) => [...producers, { id: 'c', tool: 'make', args, ...more }];

describe('references', () => {
  it.each([
    ['p.output.total', null],
    ['p.output.rows[0].next.next.name', 'type_mismatch'],
    ['p.output.rows[0].next.nam', 'unknown_output'],
    ['p.output.rows.name', 'unknown_output'],
    ['p.output.total.x', 'unknown_output'],
    ['p.output.constructor', 'unknown_output'],
    ['p.output.maybe.a', 'type_mismatch'],
    ['p.output.maybe.b', 'unknown_output'],
    ['p.output.either.b', null],
    ['p.output.either.c', 'unknown_output'],
    ['p.output.both.b', null],
    ['p.output.both.c', null],
    ['p.output.pair[0]', 'type_mismatch'],
    ['p.output.pair[-1]', null],
    ['p.output.open.z.y', null],
    ['p.output.patterned.x1', null],
    ['p.output.loop.z', null],
    ['p.output.kind', 'type_mismatch'],
    ["p.output.get('z')", null],
    ['p.output.rows[0].name + 1', null],
    ['each.output[0].total', null],
    ['each.output.total', 'unknown_output'],
    ['each.instances[0].output.totl', 'unknown_output'],
    ['prose.output.n', 'unknown_output'],
    ['data.output.n', null],
    ['data.output.m', 'unknown_output'],
  ])('steps.%s as a whole number gives %s', (source, code) => {
    expect(codes(taking({ count: expr(`steps.${source}`) }))).toEqual(code ? [code] : []);
  });

  it.each<[object, object, string[]]>([
    [{ names: [expr('item.name')] }, { for_each: 'steps.p.output.rows' }, []],
    [{ names: [expr('index')] }, { for_each: 'steps.p.output.rows' }, ['type_mismatch']],
    [{ any: expr('item.nam') }, { for_each: expr('steps.p.output.rows') }, ['unknown_output']],
    [{ any: expr('item.nam') }, { for_each: 'steps.p.output.rowz' }, ['unknown_output']],
    [{ any: expr('item.nam') }, { for_each: 'steps.p.output.total' }, ['type_mismatch']],
    [{ any: expr('[item.z for item in []]') }, { for_each: 'steps.p.output.rows' }, []],
    [{ names: [`n: ${expr('steps.p.output.total')}`] }, {}, []],
    [{ cont: expr('steps.p.output') }, {}, ['invalid_args']],
    [{ line: expr('steps.p.output') }, {}, ['unsafe_template']],
    [{}, { undo: { tool: 'make', args: { count: expr('output.rows') } } }, ['type_mismatch']],
    [{}, { until: { when: 'output.don' } }, ['unknown_output']],
  ])('%j with %j gives %j', (args, more, expected) => {
    expect(codes(taking(args, more))).toEqual(expected);
  });

  it('names the nearest key', () => {
    expect(check(taking({ any: expr('steps.p.output.totl') }))).toMatchObject([
      { path: 'steps[4].args.any', message: '"steps.p.output" has no "totl".', hint: 'Did you mean "total"?' },
    ]);
  });
});

describe('warnings', () => {
  const write = (id: string, ...needs: string[]) => ({ id, tool: 'write', needs });

  it('finds unordered writes just where a search of all pairs does', () => {
    const steps = fc.array(fc.record({ writes: fc.boolean(), needs: fc.array(fc.nat(), { maxLength: 3 }) }));
    const property = fc.property(steps, (drawn) => {
      const before: Set<number>[] = [];
      const plan = drawn.map(({ writes, needs }, at) => {
        const earlier = at === 0 ? [] : needs.map((need) => need % at);
        before.push(new Set(earlier.flatMap((need) => [need, ...(before[need] ?? [])])));
        return { id: at, tool: writes ? 'write' : 'make', needs: earlier };
      });
      const ids = plan.filter(({ tool }) => tool === 'write').map(({ id }) => id);
      const unordered = ids.some((a) => ids.some((b) => a < b && !before[b]?.has(a)));
      expect(codes(plan.toReversed())).toEqual(unordered ? ['unordered_writes'] : []);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('is silent on writes when the order is stated, listed or in doubt', () => {
    expect(codes([write('a'), write('b')], { order: 'graph' })).toEqual([]);
    expect(codes(['a', 'b'].map((id) => ({ id, tool: 'write' })))).toEqual([]);
    expect(codes([write('a'), write('b', 'aa')])).toEqual(['unknown_step']);
  });

  it('warns once of a handler that cannot run, and of only so many', () => {
    const handler = { id: 'h', task: expr('steps.a.error.message'), when: 'steps.a.error' };
    expect(check([write('a'), handler])).toMatchObject([{ code: 'unreachable_handler', severity: 'warning' }]);
    expect(codes([write('a'), { ...handler, run_if: 'always' }])).toEqual([]);
    expect(codes([{ ...write('a'), optional: true }, handler])).toEqual([]);
    const many = Array.from({ length: 100 }, (_, id) => ({ ...handler, id }));
    expect(codes([write('a'), ...many])).toHaveLength(limits.warningsOfKind);
  });
});

describe('models and secrets', () => {
  const asking = (model?: string) => [{ id: 'a', llm: { prompt: 'x', model } }];

  it('checks a model only against a given list', () => {
    expect(codes(asking('any'))).toEqual([]);
    expect(codes(asking(), {}, { models: ['default'] })).toEqual([]);
    expect(codes(asking(), {}, { models: ['fast'] })).toEqual(['unknown_model']);
    expect(check(asking('fats'), {}, { models: ['fast'] })[0]?.hint).toMatch(/"fast"/);
    expect(check(asking(), {}, { models: [] })[0]?.message).toMatch(/Add "default" under "models"/);
  });

  it.each<[object, string[]]>([
    [{ tool: 'write', args: { any: `Bearer ${expr('secrets.TOKEN')}` } }, []],
    [{ tool: 'write', args: { any: expr('secrets.TOKN') } }, ['unknown_secret']],
    [{ tool: 'make', args: { any: expr('secrets.TOKEN') } }, ['denied']],
    [{ tool: 'write', undo: { tool: 'make', args: { any: expr('secrets.TOKEN') } } }, ['denied']],
    [{ tool: 'wrte', args: { any: expr('secrets.TOKEN') } }, ['unknown_tool']],
  ])('%j gives %j', (step, expected) => {
    const secrets = { names: ['TOKEN'], allows: (_: string, tool: string) => tool === 'write' };
    expect(codes([{ id: 'a', ...step }], {}, { secrets })).toEqual(expected);
  });
});
