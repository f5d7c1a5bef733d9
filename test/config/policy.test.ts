import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/index.js';
import { project } from './project.js';

const load = (yaml: string) => loadConfig({ cwd: project({ 'dplan.config.yaml': yaml }) });

test('short forms are spelt out, as plain JSON', async () => {
  const config = await load(`
policy:
  deny: shell.*
  approve: [a, { tool: b, when: "any(n > 1 for n in args.ns)" }, { tool: c, when: false }]
  trust: { tool: d }
  budget: { tokens: 0, cost_usd: 2, duration: 1m, replans: 1 }
  concurrency: 4
notify: [{ on: failed, tool: a }, { tool: b }]`);
  expect(config.policy).toEqual({
    allow: ['*'],
    deny: ['shell.*'],
    approve: [
      { tool: 'a', when: 'True' },
      { tool: 'b', when: 'any(n > 1 for n in args.ns)' },
      { tool: 'c', when: 'False' },
    ],
    trust: [{ tool: 'd', when: 'True' }],
    throttle: [],
    targets: [],
    trustedOutput: [],
    ceilings: { concurrency: 4, tokens: 0, costUsd: 2, durationMs: 60_000, replans: 1 },
  });
  expect(config.notify.map(({ on }) => on)).toEqual([['failed'], ['request', 'completed', 'failed']]);
  expect(JSON.parse(JSON.stringify(config))).toStrictEqual(config);
});

test.each([
  ['policy: { aprove: [] }', 'policy.aprove', /Did you mean "approve"/],
  ['policy: { deny: ["git.{push,tag}"] }', 'policy.deny[0]', /only wildcard/],
  ['policy: { approve: "git.?" }', 'policy.approve', /only wildcard/],
  ['policy: { deny: [{ tool: a }] }', 'policy.deny[0]', /must be/],
  ['policy: { approve: [{ tool: a, when: inputs.x }] }', 'policy.approve[0].when', /"inputs" cannot.*only "args"/s],
  ['policy: { trust: [{ tool: a, when: "args.x >" }] }', 'policy.trust[0].when', /end/],
  ['policy: { throttle: [{ tool: a, rate: 5 }] }', 'policy.throttle[0].rate', /such as 5\/s/],
  ['policy: { throttle: [{ tool: a, rate: 0/s }] }', 'policy.throttle[0].rate', /above 0/],
  ['policy: { throttle: [{ tool: a, rate: 5/ms }] }', 'policy.throttle[0].rate', /such as 5\/s/],
  ['policy: { trust: [{ tool: a, wen: args.x }] }', 'policy.trust[0].wen', /Did you mean "when"/],
  ['policy: { concurrency: 0 }', 'policy.concurrency', /at least 1/],
  ['notify: [{ on: [requests], tool: a }]', 'notify[0].on[0]', /Did you mean "request"/],
  ['notify: [{ tool: a, args: { b: ["${{ args.x }}"] } }]', 'notify[0].args.b[0]', /only "event"/],
])('%s is refused', async (yaml, path, message) => {
  const error = await load(yaml).catch((thrown) => thrown);
  expect(error.diagnostics).toMatchObject([{ path, line: 1 }]);
  expect(error.message).toMatch(message);
});
