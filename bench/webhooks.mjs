// Sends each delivery twice, to two servers, kills one of them midway, and counts the runs.
// After `npm run build`: node bench/webhooks.mjs [--deliveries 1000]
//
// 16 deliveries are under way at a time, half with both copies at once. Requests that the kill catches go to the other
// server. Both copies must name one run, which must complete with its delivery's number, and the kill must catch a
// request.
import assert from 'node:assert/strict';
import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { freePorts } from '../dist/local/ports.js';
import { thisBuild } from './builds.mjs';
import { benchmark, startCluster } from './cluster.mjs';
import { startService } from './compare/resources.mjs';
import { readCount } from './rounds.mjs';
import { inLanes, range } from './shapes.mjs';

const [lanes, pollMs, listLagMs] = [16, 500, 60_000];
const secret = randomBytes(32).toString('hex');

const plan = {
  inputs: [{ name: 'number', type: 'integer' }],
  steps: [{ id: 'echo', tool: 'bench.echo', args: { value: '${{ inputs.number }}' } }],
  output: '${{ steps.echo.output }}',
};

const push = {
  plan: 'echo',
  webhook: { scheme: 'github', secret_env: 'HOOK_SECRET' },
  inputs: { number: '${{ trigger.body.number }}' },
};

async function startServer(cwd) {
  const listen = `127.0.0.1:${(await freePorts()).port}`;
  const args = [path.join(thisBuild, 'dist/cli/main.js'), 'serve', '--listen', listen, '--json'];
  const env = { ...process.env, HOOK_SECRET: secret };
  return { url: `http://${listen}`, child: await startService(process.execPath, args, { cwd, env, ready: /"pid"/ }) };
}

/** The id of the delivery's run. */
async function post({ url }, number) {
  const body = JSON.stringify({ number });
  const headers = {
    'content-type': 'application/json',
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  const response = await fetch(`${url}/hooks/push`, { method: 'POST', headers, body });
  const reply = await response.json();
  assert.equal(response.status, 202, `Delivery ${number} got ${response.status}: ${JSON.stringify(reply)}`);
  return reply.run_id;
}

/** For each delivery, the ids that its two copies were given. `cut` counts the requests that the kill caught. */
async function deliverAll([doomed, survivor], count) {
  let cut = 0;
  async function send(server, number) {
    if (doomed.child.killed) return post(survivor, number);
    try {
      return await post(server, number);
    } catch (error) {
      if (server !== doomed || !doomed.child.killed || error instanceof assert.AssertionError) throw error;
      cut++;
      return post(survivor, number);
    }
  }
  const ids = await inLanes(range(count), lanes, async (number) => {
    if (number === count >> 1) doomed.child.kill('SIGKILL');
    const [one, other] = number % 4 < 2 ? [doomed, survivor] : [survivor, doomed];
    if (number % 2 === 0) return Promise.all([send(one, number), send(other, number)]);
    return [await send(one, number), await send(other, number)];
  });
  return { ids, cut };
}

/** Temporal's list lags, so it is read once it shows every run as ended. */
async function executionsIn(temporal, count) {
  const since = Date.now();
  while ((await temporal.workflow.count("ExecutionStatus = 'Completed'")).count < count) {
    assert(Date.now() - since < listLagMs, "Temporal's list lacks some runs.");
    await sleep(pollMs);
  }
  const ids = [];
  for await (const { workflowId } of temporal.workflow.list()) ids.push(workflowId);
  return ids;
}

await benchmark(async () => {
  const { values } = parseArgs({ options: { deliveries: { type: 'string', default: '1000' } } });
  const count = readCount('--deliveries', values.deliveries, 4 * lanes);
  const settings = { plans: './plans', triggers: { push } };
  const { cwd, client, temporal, startWorker } = await startCluster(settings, 1);
  mkdirSync(path.join(cwd, 'plans'));
  writeFileSync(path.join(cwd, 'plans/echo.json'), JSON.stringify(plan));
  const servers = [await startServer(cwd), await startServer(cwd)];
  await startWorker();

  const { ids, cut } = await deliverAll(servers, count);
  assert(cut > 0, 'The kill caught no request under way. Run it again.');
  await inLanes([...ids.entries()], lanes, async ([number, [first, second]]) => {
    assert.equal(first, second, `The copies of delivery ${number} were given two runs.`);
    const { status, output } = await client.get(first).result();
    assert.deepEqual([status, output], ['completed', number], `The run of delivery ${number} is wrong.`);
  });
  const executions = await executionsIn(temporal, count);
  assert.deepEqual(executions.toSorted(), ids.map(([id]) => id).toSorted(), 'Temporal has other executions.');
  console.log(
    `${count} deliveries, each sent twice: ${executions.length} runs, and each of the ${ids.flat().length} replies ` +
      `of 202 names its own. The kill caught ${cut} requests, which were sent again.`,
  );
});
