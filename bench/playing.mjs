// Plays the engine with no Temporal, and with tools that answer at once.
import assert from 'node:assert/strict';
import { range } from './shapes.mjs';

export const shapes = {
  instances: {
    sizes: [10_000, 100_000],
    build: (size) => ({
      inputs: { items: range(size) },
      steps: [{ id: 'each', for_each: 'inputs.items', tool: 'echo', args: { value: '${{ item }}' } }],
    }),
  },
  chain: {
    sizes: [2000, 20_000],
    // No two runs share an expression. Otherwise the small size alone would find its own in the parser's cache.
    build: (size, run) => ({
      order: 'graph',
      steps: range(size).map((at) => ({
        id: `r${run}s${at}`,
        tool: 'echo',
        args: { value: at === 0 ? 0 : `\${{ steps.r${run}s${at - 1}.output + 1 }}` },
      })),
    }),
  },
};

export function prepare({ checkPlan }, plan, settings = {}) {
  const { checked, diagnostics } = checkPlan(plan, { inputs: {} });
  assert(checked, JSON.stringify(diagnostics));
  const environment = {
    tools: { echo: { effect: 'read' } },
    ceilings: { concurrency: 256 },
    judge: { rules: [], model: false },
    planner: null,
    storeId: 'bench',
    notifyOn: [],
    heartbeatTimeoutMs: 10_000,
    searchable: false,
    ...settings,
  };
  return { plan: checked, inputs: {}, environment };
}

/** Answers each call with its argument, oldest first, one event at a time. */
export function play({ createRun, latestVersion, statusOf, transition }, prepared) {
  let now = Date.UTC(2030, 0, 1);
  const run = createRun('bench', 'seed', now);
  // A build from before engine versions has none to go up to.
  if (latestVersion !== undefined) transition(run, { type: 'upgrade', version: latestVersion }, now);
  const calls = transition(run, { type: 'prepared', prepared }, now);
  for (let command = calls.shift(); command; command = calls.shift()) {
    const result = { outcome: { kind: 'returned', output: command.call.args.value }, calls: 1 };
    calls.push(...transition(run, { type: 'called', job: command.job, result }, ++now));
  }
  assert.equal(statusOf(run), 'completed');
  return run;
}
