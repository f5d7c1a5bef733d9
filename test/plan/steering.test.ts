import { describe, expect, test } from 'vitest';
import { explainPlan } from '../../src/plan/explain/index.js';
import { checkPlan, readDocument } from '../../src/plan/index.js';
import type { ToolFacts } from '../../src/protocol.js';

const known: Record<string, ToolFacts> = {
  'web.read': { effect: 'read' },
  'web.get': { effect: 'read', targets: ['url'] },
  'kb.read': { effect: 'read', trusted: true },
  'kb.note': { effect: 'write', trusted: true, targets: [] },
  'mail.send': { effect: 'write', trusted: true, targets: ['to'] },
  pay: { effect: 'write', trusted: true, gate: { approve: ['True'], byDefault: false, trust: [] } },
  'pay.large': { effect: 'write', gate: { approve: ['args.cents > 100'], byDefault: false, trust: [] } },
};
const facts = (tool: string): ToolFacts => known[tool] ?? { effect: 'read' };
const tools = new Map(
  Object.entries(known).map(([name, { effect }]) => [name, { name, effect, inputSchema: {}, literal: [] }]),
);

const of = (id: string) => `\${{ steps.${id}.output }}`;
const page = { id: 'page', tool: 'web.read' };
const pick = { id: 'pick', llm: { prompt: of('page') } };
const send = (to = of('pick'), more = {}) => ({ id: 'send', tool: 'mail.send', args: { to }, ...more });
const agent = (fields: object, more = {}) => ({ id: 'help', agent: { prompt: 'Help', ...fields }, ...more });
const notify = { inputs: { to: null }, steps: [send('${{ inputs.to }}')] };

function check(plan: object, guard?: boolean) {
  const plans = { names: () => ['notify'], read: () => readDocument(JSON.stringify(notify), 'notify.json') };
  const { checked, diagnostics } = checkPlan(plan, { tools, plans, policy: { facts, guard } });
  if (!checked) throw new Error(JSON.stringify(diagnostics));
  return { checked, warnings: diagnostics.filter(({ code }) => code === 'untrusted_flow') };
}

const ways = (plan: object, guard?: boolean) =>
  check(plan, guard).warnings.map(({ path, message }) => `${path}: ${/text: (.*)\.$/.exec(message)?.[1]}`);

describe('untrusted_flow', () => {
  const tidy = { id: 'tidy', code: { language: 'javascript', source: 'result = who' }, args: { who: of('pick') } };
  const undone = { id: 'note', tool: 'kb.note', undo: { tool: 'mail.send', args: { to: of('pick') } } };

  test.each([
    ['through code', [page, pick, tidy, send(of('tidy'))], 'steps[3].tool: page -> pick -> tidy -> send'],
    [
      'to a read with targets',
      [page, pick, send(of('pick'), { tool: 'web.get' })],
      'steps[2].tool: page -> pick -> send',
    ],
    [
      'past a gate with a condition',
      [page, pick, send(of('pick'), { tool: 'pay.large' })],
      'steps[2].tool: page -> pick -> send',
    ],
    [
      'as a list',
      [page, pick, send('ops', { for_each: 'steps.pick.output.split()' })],
      'steps[2].tool: page -> pick -> send',
    ],
    ['from files', [{ id: 'pick', llm: { prompt: 'Who?', files: 'a.pdf' } }, send()], 'steps[1].tool: pick -> send'],
    ['from an event', [{ id: 'page', receive: 'mail' }, pick, send()], 'steps[2].tool: page -> pick -> send'],
    [
      'in messages',
      [page, { id: 'pick', llm: { messages: [{ role: 'user', content: of('page') }] } }, send()],
      'steps[2].tool: page -> pick -> send',
    ],
    [
      'into a named plan',
      [page, pick, { id: 'sub', plan: 'notify', args: { to: of('pick') } }],
      'steps[2].plan: page -> pick -> sub/send',
    ],
    [
      'out of an inline plan',
      [{ id: 'sub', plan: { steps: [page, pick], output: of('pick') } }, send(of('sub'))],
      'steps[1].tool: sub/page -> sub/pick -> sub -> send',
    ],
    ['to a planner', [page, { id: 'sub', plan: { goal: of('page') } }], 'steps[1].plan: page -> sub'],
  ])('follows text %s', (_, steps, way) => {
    expect(ways({ steps })).toEqual([way]);
  });

  test.each([
    ['no model', [page, send(of('page'))]],
    ['a trusted tool', [{ ...page, tool: 'kb.read' }, pick, send()]],
    ['a status', [page, { id: 'pick', llm: { prompt: '${{ steps.page.status }}' } }, send()]],
    ['a condition', [page, pick, send('ops', { when: 'steps.pick.output == "yes"' })]],
    ['a harmless write', [page, pick, send(of('pick'), { tool: 'kb.note' })]],
    ['a read', [page, pick, send(of('pick'), { tool: 'web.read' })]],
    ["the plan's gate", [page, pick, send(of('pick'), { approval: true })]],
    ["the policy's gate", [page, pick, send(of('pick'), { tool: 'pay' })]],
    ['a gate around it', [page, pick, { id: 'sub', plan: 'notify', args: { to: of('pick') }, approval: true }]],
    ['an undo with no rollback', [page, pick, undone]],
    [
      "a goal's check, which is no template",
      [
        {
          id: 'sub',
          plan: { goal: { description: 'Go', success_criteria: [{ description: 'Done', check: "'${{' != ''" }] } },
        },
      ],
    ],
  ])('is silent for %s', (_, steps) => {
    expect(ways({ steps })).toEqual([]);
  });

  test('starts at an input that is declared untrusted, and ends at an undo', () => {
    const inputs = [{ name: 'ticket', untrusted: true }];
    const steps = [{ id: 'pick', llm: { prompt: '${{ inputs.ticket }}' } }, undone];
    expect(ways({ inputs, steps, rollback: true })).toEqual(['steps[1].undo: inputs.ticket -> pick -> note']);
  });

  test('is given only where the guard is off', () => {
    const steps = [page, pick, send()];
    expect([ways({ steps }, true), ways({ steps, guard: true }, false)]).toEqual([[], []]);
    const helping = { steps: [agent({ tools: ['web.read', 'mail.send', 'pay'], plans: 'notify' })] };
    expect(ways(helping)).toEqual([]);
    expect(ways(helping, false)).toEqual([
      'steps[0].agent: web.read -> help',
      'steps[0].agent: web.read -> help -> help/notify/send',
    ]);
  });

  test('names the two ends of a long way', () => {
    const links = Array.from({ length: 30 }, (_, at) => ({
      ...pick,
      id: `m${at}`,
      llm: { prompt: of(at ? `m${at - 1}` : 'page') },
    }));
    expect(ways({ steps: [page, ...links, send(of('m29'))] })).toEqual([
      'steps[31].tool: page -> m0 -> m1 -> m2 -> … -> m27 -> m28 -> m29 -> send',
    ]);
  });
});

describe('explain', () => {
  function explain(plan: object, guard?: boolean) {
    const { writes, gates, steps } = explainPlan(check(plan, guard).checked, {
      inputs: {},
      concurrency: 8,
      facts,
      guard,
    });
    return {
      steps: steps.map(({ id }) => id),
      writes: writes.map(({ step_id, via, tool }) => [step_id, via, tool].filter(Boolean).join(' ')),
      gates: gates.map(({ step_id, via, tool, source }) => [step_id, via, tool, source].filter(Boolean).join(' ')),
    };
  }

  test('lists what an agent may call, in the plans that it is offered too', () => {
    expect(explain({ steps: [agent({ tools: ['web.*', 'kb.*', 'pay'], plans: 'notify' })] })).toEqual({
      steps: ['help'],
      writes: ['help kb.note', 'help pay', 'help notify/send mail.send'],
      gates: [
        'help web.get untrusted',
        'help pay untrusted',
        'help pay policy',
        'help notify/send mail.send untrusted',
      ],
    });
  });

  test('lists the guard only where it can ask', () => {
    expect(explain({ steps: [agent({ tools: ['kb.read', 'mail.send'] })] }).gates).toEqual([]);
    expect(explain({ steps: [agent({ tools: ['web.read', 'mail.send'] })] }, false).gates).toEqual([]);
    expect(explain({ steps: [page, pick, send()] }).gates).toEqual([]);
    expect(explain({ steps: [page, pick, send()] }, true).gates).toEqual(['send mail.send untrusted']);
  });
});
