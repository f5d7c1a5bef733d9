// Times throttled writes from three runs on two workers, against a server that enforces the rate.
// After `npm run build`: node bench/throttle.mjs [--writes 300] [--partitions 1] [--retry-after]
//
// The server accepts 5 in any sliding second and answers the rest with 429. It must accept each write exactly once,
// and some from each worker. The time goes from the start of the runs to the last report.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import { loopback } from '../dist/local/settings.js';
import { benchmark, startCluster } from './cluster.mjs';
import { atEnd } from './compare/resources.mjs';
import { readCount } from './rounds.mjs';
import { range } from './shapes.mjs';
import { timed } from './timing.mjs';

const [perSecond, runCount, target] = [5, 3, 1.2];
const workers = ['first-worker', 'second-worker'];

/** It accepts at most `perSecond` in any second, wherever that second begins. */
async function startStrictServer(refusalHeaders) {
  const seen = { accepted: [], refused: [] };
  const server = createServer((request, response) => {
    const at = performance.now();
    const isFull = at - (seen.accepted.at(-perSecond)?.at ?? -Infinity) < 1000;
    const call = { at, write: Number(request.url.slice(1)), worker: request.headers['x-worker'] };
    (isFull ? seen.refused : seen.accepted).push(call);
    response.writeHead(isFull ? 429 : 204, isFull ? refusalHeaders : {}).end();
  });
  await once(server.listen(0, loopback), 'listening');
  atEnd(() => server.close());
  return { host: `${loopback}:${server.address().port}`, seen };
}

await benchmark(async () => {
  const { values } = parseArgs({
    options: {
      writes: { type: 'string', default: '300' },
      partitions: { type: 'string', default: '1' },
      'retry-after': { type: 'boolean' },
    },
  });
  const writes = readCount('--writes', values.writes, 30);
  const partitions = readCount('--partitions', values.partitions);

  const { host, seen } = await startStrictServer(values['retry-after'] ? { 'retry-after': '1' } : {});
  const settings = {
    http: { allow_hosts: [host] },
    // A secret comes from the environment of the worker that makes the call, so it tells the server which one did.
    secrets: { BENCH_WORKER: { tools: ['http.request'], hosts: [host] } },
    policy: { trust: ['http.request'], throttle: [{ tool: 'http.request', rate: `${perSecond}/s` }] },
  };
  const { client, startWorker } = await startCluster(settings, partitions);
  await Promise.all(workers.map((name) => startWorker({ BENCH_WORKER: name })));

  const args = {
    method: 'POST',
    url: `http://${host}/\${{ item }}`,
    headers: { 'x-worker': '${{ secrets.BENCH_WORKER }}' },
  };
  const share = (first) => ({
    on_failure: 'continue',
    steps: [{ id: 'write', for_each: `range(${first}, ${writes}, ${runCount})`, tool: 'http.request', args }],
  });
  const { ms, value: reports } = await timed(() =>
    Promise.all(range(runCount).map(async (first) => (await client.start(share(first))).wait())),
  );

  for (const { status, error } of reports) assert.equal(status, 'completed', `A run is ${status}: ${error?.message}`);
  const written = seen.accepted.map(({ write }) => write).sort((a, b) => a - b);
  assert.deepEqual(written, range(writes), 'The server did not accept each write exactly once.');
  const shares = workers.map((name) => seen.accepted.filter(({ worker }) => worker === name).length);
  assert(!shares.includes(0), 'One of the workers made no write.');

  const mostRefused = Math.max(...written.map((one) => seen.refused.filter(({ write }) => write === one).length));
  const bulkMs = seen.accepted[Math.ceil(0.95 * writes) - 1].at - seen.accepted[0].at;
  const needed = writes / perSecond;
  const ratio = ms / 1000 / needed;
  console.log(
    `${writes} writes, ${partitions} partition(s): none failed; the workers made ${shares.join(' and ')}\n` +
      `${seen.refused.length} replies of 429, at most ${mostRefused} to one write; ` +
      `95% of the writes were accepted within ${(bulkMs / 1000).toFixed(1)} s\n` +
      `${(ms / 1000).toFixed(1)} s, ${ratio.toFixed(2)} × the ${needed} s that the rate needs, ` +
      `target at most ${target}: ${ratio <= target ? 'met' : 'MISSED'}`,
  );
});
