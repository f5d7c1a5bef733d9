// Measures how time and the worker's memory grow with the size of a run, each case on a fresh local stack.
// After `npm run build`, on Linux: node bench/scale.mjs [chain] [batch] [runs]
//
// Each case runs once, after an untimed run of half the smaller size. Memory is the worker's peak resident size.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { PlanClient } from 'durable-plan';
import { scratchProject } from './project.mjs';

const range = (length) => Array.from({ length }, (_, at) => at);
const echo = (id, value, more) => ({ id, tool: 'bench.echo', args: { value }, ...more });

const chain = (size) => ({
  steps: range(size).map((at) => echo(`s${at}`, at === 0 ? 0 : `\${{ steps.s${at - 1}.output + 1 }}`)),
});
const batch = (size) => ({ steps: [echo('each', '${{ item }}', { for_each: `range(${size})`, batch: 500 })] });

async function compare(client, signal, build, sizes) {
  const perStep = [];
  // The first run only warms the worker.
  for (const size of [sizes[0] / 2, ...sizes]) {
    const plan = build(size);
    const start = performance.now();
    const report = await (await client.start(plan)).wait({ until: 'done', signal });
    assert.equal(report.status, 'completed');
    perStep.push((performance.now() - start) / size);
  }
  const [, small, large] = perStep;
  return `${small.toFixed(3)} ms a step at ${sizes[0]}, ${large.toFixed(3)} at ${sizes[1]}: ratio ${(large / small).toFixed(2)}`;
}

async function manyRuns(client, signal, count) {
  const plan = { steps: [echo('first', 1), echo('gated', 2, { approval: true }), echo('last', 3)] };
  const start = performance.now();
  const runs = await Promise.all(range(count).map(() => client.start(plan)));
  for (const report of await Promise.all(runs.map((run) => run.wait({ signal }))))
    assert.equal(report.status, 'awaiting_approval');
  await Promise.all(runs.map((run) => run.approve('gated')));
  for (const report of await Promise.all(runs.map((run) => run.result()))) assert.equal(report.status, 'completed');
  return `${count} runs blocked, approved and completed in ${((performance.now() - start) / 1000).toFixed(1)} s`;
}

const cases = {
  chain: (client, signal) => compare(client, signal, chain, [1000, 10_000]),
  batch: (client, signal) => compare(client, signal, batch, [10_000, 100_000]),
  runs: (client, signal) => manyRuns(client, signal, 200),
};

function peakMebibytes(pid) {
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) {
  assert(Object.hasOwn(cases, name), `The cases are ${Object.keys(cases).join(', ')}.`);
  const { cwd, dplan, interrupt, remove } = await scratchProject();
  try {
    const { pids } = await dplan('up');
    const client = await PlanClient.connect({ cwd });
    const result = await cases[name](client, interrupt.signal).finally(() => client.close());
    console.log(`${name}: ${result}; worker's peak ${peakMebibytes(pids.worker)} MiB`);
  } finally {
    await remove();
  }
}
