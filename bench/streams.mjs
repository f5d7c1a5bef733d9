// Counts the calls that a server makes to Temporal for one open stream on a run, and for a hundred.
// After `npm run build`: node bench/streams.mjs [--streams 100] [--steps 20]
//
// The run has steps that each log a line and sleep for 500 ms. The streams open over the first 2 s, and each must get
// every item. A relay between the server and Temporal counts the calls.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { freePorts } from '../dist/local/ports.js';
import { thisBuild } from './builds.mjs';
import { benchmark, startCluster } from './cluster.mjs';
import { startService } from './compare/resources.mjs';
import { readCount } from './rounds.mjs';
import { range } from './shapes.mjs';

const [stepMs, arrivalMs] = [500, 2000];
const http2 = { prefaceBytes: 24, frameHeadBytes: 9, headersType: 1 };
const token = randomUUID();

/** Stands between the server and Temporal. A gRPC client sends one HEADERS frame for each call. */
async function startCounter(address) {
  const [host, port] = address.split(':');
  const counter = { calls: 0 };
  const relay = net.createServer({ noDelay: true }, (socket) => {
    const onward = net.connect({ host, port, noDelay: true });
    socket.on('error', () => onward.destroy()).pipe(onward);
    onward.on('error', () => socket.destroy()).pipe(socket);
    let [bytes, at] = [Buffer.alloc(0), http2.prefaceBytes];
    socket.on('data', (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      for (; at + http2.frameHeadBytes <= bytes.length; at += http2.frameHeadBytes + bytes.readUIntBE(at, 3))
        if (bytes[at + 3] === http2.headersType) counter.calls++;
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(counter, { address: `127.0.0.1:${relay.address().port}` });
}

async function startServer(cwd, address) {
  const listen = `127.0.0.1:${(await freePorts()).port}`;
  const args = [path.join(thisBuild, 'dist/cli/main.js'), 'serve', '--listen', listen, '--json'];
  const env = { ...process.env, BENCH_TOKEN: token, TEMPORAL_ADDRESS: address };
  await startService(process.execPath, args, { cwd, env, ready: /"pid"/ });
  return `http://${listen}`;
}

async function itemsOf(url) {
  const response = await fetch(url, { headers: { authorization: `Bearer ${token}`, accept: 'text/event-stream' } });
  assert.equal(response.status, 200);
  return [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
}

await benchmark(async () => {
  const options = { streams: { type: 'string', default: '100' }, steps: { type: 'string', default: '20' } };
  const { values } = parseArgs({ options });
  const [many, length] = [readCount('--streams', values.streams, 2), readCount('--steps', values.steps, 6)];
  const users = { bench: { role: 'viewer', token_env: 'BENCH_TOKEN' } };
  const { cwd, client, temporal, startWorker } = await startCluster({ users }, 1);
  const counter = await startCounter(temporal.connection.options.address);
  const server = await startServer(cwd, counter.address);
  await startWorker();
  const steps = range(length).map((n) => ({ id: `s${n}`, tool: 'bench.log', args: { text: `${n}`, ms: stepMs } }));

  async function callsFor(kind, streams) {
    const run = await client.start({ steps, concurrency: 1 });
    const before = counter.calls;
    const url = `${server}/api/runs/${run.id}/${kind}`;
    const got = await Promise.all(range(streams).map((n) => sleep((n * arrivalMs) / streams).then(() => itemsOf(url))));
    const calls = counter.calls - before;
    const whole = [];
    for await (const item of run[kind]()) whole.push(item);
    assert(calls > 0 && whole.length >= length, 'Nothing was measured.');
    for (const items of got) assert.deepEqual(items, whole);
    return calls;
  }

  const rows = {};
  for (const kind of ['events', 'logs']) {
    const [one, all] = [await callsFor(kind, 1), await callsFor(kind, many)];
    rows[kind] = { 'calls for 1': one, [`calls for ${many}`]: all, ratio: Number((all / one).toFixed(2)) };
  }
  console.table(rows);
});
