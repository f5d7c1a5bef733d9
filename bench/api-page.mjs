// Times the four reads that a run's page makes at once, on large runs against one of 100 steps, open and ended.
// After `npm run build`: node bench/api-page.mjs [--repeats 5] [--only steps|instances|outputs]
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { benchmark } from './cluster.mjs';
import { largePlans, smallPlan, startStack } from './large-runs.mjs';
import { median, readRepeats } from './rounds.mjs';
import { timed } from './timing.mjs';

const plans = { small: smallPlan, ...largePlans };

async function look({ url, token }, id, repeats) {
  const get = async (route) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(new URL(`/api/runs/${id}/${route}`, url), { headers });
    assert.equal(response.status, 200);
    return response.json();
  };
  const shown = plans[id].steps[0].for_each ? 's0[1]' : 's1';
  const routes = { summary: 'summary', progress: 'progress', tree: 'tree?open=s0', step: `steps/${shown}` };
  const all = () => Promise.all(Object.values(routes).map(get));
  const row = { 'all, first (ms)': Math.round((await timed(all)).ms) };
  const reads = [['all', all], ...Object.entries(routes).map(([name, route]) => [name, () => get(route)])];
  for (const [name, read] of reads) {
    const samples = [];
    for (let round = 0; round < repeats; round++) samples.push((await timed(read)).ms);
    row[name] = Math.round(median(samples));
  }
  return row;
}

await benchmark(async () => {
  const { values } = parseArgs({ options: { repeats: { type: 'string', default: '5' }, only: { type: 'string' } } });
  const repeats = readRepeats(values.repeats);
  const stack = await startStack();
  // The server loads at its first request.
  await fetch(new URL('/healthz', stack.url));
  const rows = {};
  for (const [id, plan] of Object.entries(plans)) {
    if (id !== 'small' && id !== (values.only ?? id)) continue;
    const run = await stack.client.start(plan, { id });
    for await (const { status } of run.watch({ after: null })) if (status !== 'running') break;
    rows[`${id}, open`] = await look(stack, id, repeats);
    await run.decide({ step_id: 'review', decision: 'complete', output: null });
    for await (const { status } of run.watch({ after: null })) assert.notEqual(status, 'failed');
    rows[`${id}, ended`] = await look(stack, id, repeats);
  }
  console.table(rows);
});
