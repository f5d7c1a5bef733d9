// Measures a run of 5 steps alone, and beside four runs of 2,000 on the same worker.
// After `npm run build`: node bench/fairness.mjs [--repeats N] [--against FOLDER|COMMIT] [CASE…]
//
// The cases are loop-16, loop-256, steps-16 and steps-256, each on a new stack. After ten untimed runs the small one
// is timed five times each before, beside and after the wide ones. A sample counts only if all four were still open at
// its end, and the ratio divides the medians.
import assert from 'node:assert/strict';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { importFrom, otherBuild, requireBuilt, thisBuild } from './builds.mjs';
import { scratchProject } from './project.mjs';
import { inRounds, median, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';
import { timed } from './timing.mjs';

const target = 3;
const [smallSteps, wideSteps, wideRuns] = [5, 2000, 4];
const warmUps = 10;
const samplesInRound = 5;
const settleMs = 3000;
/** Long enough for the wide runs to be back at full speed. */
const gapMs = 1500;

const echo = (id, value, more) => ({ id, tool: 'bench.echo', args: { value }, ...more });
const small = {
  steps: range(smallSteps).map((at) => echo(`s${at}`, at === 0 ? 1 : `\${{ steps.s${at - 1}.output + 1 }}`)),
  output: `\${{ steps.s${smallSteps - 1}.output }}`,
};
const loop = { steps: [echo('each', '${{ item }}', { for_each: `range(${wideSteps})` })] };
const steps = { order: 'graph', steps: range(wideSteps).map((at) => echo(`s${at}`, at)) };
const cases = {
  'loop-16': { ...loop, concurrency: 16 },
  'loop-256': { ...loop, concurrency: 256 },
  'steps-16': { ...steps, concurrency: 16 },
  'steps-256': { ...steps, concurrency: 256 },
};

async function timeSmall(client, signal) {
  const { ms, value: report } = await timed(() => client.execute(small));
  signal.throwIfAborted();
  assert.equal(report.output, smallSteps);
  return ms;
}

/** Half of the samples alone come before and half after, since the machine's speed drifts. */
async function measure(client, wide, signal) {
  const alone = [];
  const sampleAlone = async () => {
    for (let taken = 0; taken < samplesInRound; taken++) alone.push(await timeSmall(client, signal));
  };
  for (let done = 0; done < warmUps; done++) await timeSmall(client, signal);
  await sampleAlone();

  const start = performance.now();
  const runs = await Promise.all(range(wideRuns).map(() => client.start(wide)));
  let allOpen = true;
  const ends = runs.map((run) => run.result().finally(() => (allOpen = false)));
  const ended = Promise.all(ends).then((reports) => ({ reports, wideMs: performance.now() - start }));
  // It is awaited below, unless a small run fails first.
  ended.catch(() => {});
  const beside = [];
  await sleep(settleMs, undefined, { signal });
  while (allOpen && beside.length < samplesInRound) {
    const ms = await timeSmall(client, signal);
    if (allOpen) beside.push(ms);
    await sleep(gapMs, undefined, { signal });
  }
  assert(beside.length > 0, 'A wide run ended before the first small one did, so there is nothing to compare.');
  const interrupted = new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const { reports, wideMs } = await Promise.race([ended, interrupted]);
  for (const { status } of reports) assert.equal(status, 'completed');

  await sampleAlone();
  return { alone, beside, wideMs };
}

async function onNewStack(build, wide) {
  const { PlanClient } = await importFrom(build, 'index.js');
  const { cwd, dplan, interrupt, remove } = await scratchProject({}, build);
  try {
    await dplan('up');
    const client = await PlanClient.connect({ cwd });
    return await measure(client, wide, interrupt.signal).finally(() => client.close());
  } finally {
    await remove();
  }
}

function describe(rounds) {
  const [alone, beside, wideMs] = ['alone', 'beside', 'wideMs'].map((key) => rounds.flatMap((round) => round[key]));
  const ratio = median(beside) / median(alone);
  const ms = (time) => `${Math.round(time)} ms`;
  return (
    `${ms(median(alone))} alone, ${ms(median(beside))} beside (slowest ${ms(Math.max(...beside))}): ` +
    `${ratio.toFixed(2)} ×, target at most ${target}: ${ratio <= target ? 'met' : 'MISSED'}; ` +
    `the wide runs took ${(median(wideMs) / 1000).toFixed(1)} s`
  );
}

async function compare() {
  const options = { repeats: { type: 'string', default: '1' }, against: { type: 'string' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const repeats = readRepeats(values.repeats);
  const names = positionals.length > 0 ? positionals : Object.keys(cases);
  for (const name of names) assert(Object.hasOwn(cases, name), `The cases are ${Object.keys(cases).join(', ')}.`);
  const builds = [requireBuilt(thisBuild), ...(values.against === undefined ? [] : [await otherBuild(values.against)])];

  console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}`);
  console.log(`Load average before the start: ${os.loadavg()[0].toFixed(2)}`);
  for (const name of names) {
    const [own, other] = await inRounds(builds, repeats, (build) => onNewStack(build, cases[name]));
    console.log(`${name}: ${describe(own)}`);
    if (other) console.log(`  the other build: ${describe(other)}`);
  }
}

try {
  await compare();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
