// Times `dplan list`, `inbox` and `status` as whole commands, on a local stack of its own that holds many runs.
// After `npm run build`: node bench/listing.mjs [--ended 1000] [--blocked 50] [--repeats 7]
import assert from 'node:assert/strict';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { PlanClient } from 'durable-plan';
import { scratchProject } from './project.mjs';

const startsAtOnce = 8;
const indexLagMs = 60_000;

const defaults = { ended: 1000, blocked: 50, repeats: 7 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }])),
});
const [ended, blocked, repeats] = Object.entries(defaults).map(([name, fallback]) => {
  const count = Number(values[name] ?? fallback);
  if (Number.isInteger(count) && count > 0) return count;
  console.error(`--${name} takes a whole number of 1 or more.`);
  return process.exit(2);
});

const { cwd, dplan, interrupt, remove } = await scratchProject();

async function times(count, task) {
  let next = 0;
  const work = async () => {
    while (next < count) {
      interrupt.signal.throwIfAborted();
      await task(next++);
    }
  };
  await Promise.all(Array.from({ length: startsAtOnce }, work));
}

async function fill() {
  const client = await PlanClient.connect({ cwd });
  try {
    await times(ended, (n) => client.execute({ id: 'empty', steps: [] }, { id: `ended-${n}` }));
    const plan = { id: 'asking', steps: [{ id: 'review', task: 'Review the release notes' }] };
    await times(blocked, async (n) => (await client.start(plan, { id: `blocked-${n}` })).wait());
    const deadline = Date.now() + indexLagMs;
    while ((await client.list({ status: 'completed' })).length < ended || (await client.inbox()).length < blocked) {
      assert(Date.now() < deadline, "Temporal's index did not catch up with the runs.");
      await sleep(200, undefined, { signal: interrupt.signal });
    }
  } finally {
    await client.close();
  }
}

async function measure() {
  const commands = [
    { args: ['status', 'blocked-0'], check: (report) => assert.equal(report.status, 'awaiting_input') },
    { args: ['status', 'ended-0'], check: (report) => assert.equal(report.status, 'completed') },
    { args: ['list'], check: (runs) => assert.equal(runs.length, ended + blocked) },
    { args: ['inbox'], check: (requests) => assert.equal(requests.length, blocked) },
  ].map((command) => ({ ...command, samples: [] }));
  // The commands take turns, so that a busy moment costs them all alike. Round 0 warms the caches.
  for (let round = 0; round <= repeats; round++) {
    for (const { args, check, samples } of commands) {
      interrupt.signal.throwIfAborted();
      const start = performance.now();
      const value = await dplan(...args);
      if (round > 0) samples.push(Math.round(performance.now() - start));
      check(value);
    }
  }
  return commands.map(({ args, samples }) => {
    samples.sort((a, b) => a - b);
    const median = samples[Math.floor(samples.length / 2)];
    return [args.join(' '), { 'median ms': median, 'min ms': samples[0], 'max ms': samples.at(-1) }];
  });
}

try {
  await dplan('up');
  await fill();
  console.log(`${ended} ended and ${blocked} blocked runs; ${repeats} repeats, with --json`);
  console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}`);
  console.table(Object.fromEntries(await measure()));
} finally {
  await remove();
}
