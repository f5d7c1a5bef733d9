// Measures the engine alone, with no Temporal and tools that answer at once: CPU time and retained heap for each step.
// After `npm run build`: node bench/engine.mjs [--repeats N] [--against FOLDER|COMMIT]
//
// Each sample is a new process that plays 200,000 steps untimed and 200,000 timed. A commit is built once, in
// ~/.cache/durable-plan/builds/, and the two builds take turns.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { againstTarget, importFrom, otherBuild, requireBuilt, thisBuild } from './builds.mjs';
import { play, prepare, shapes } from './playing.mjs';
import { inRounds, median, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';

const stepsInSample = 200_000;
const target = 1.5;

function heapInUse() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

/**
 * Both sizes get the same warm-up and are timed over the same number of steps. Otherwise the compiler's share would
 * fall on the small one and flatter the ratio.
 */
async function measure(folder, name, size) {
  const engine = await importFrom(folder, 'engine/index.js');
  const checker = await importFrom(folder, 'plan/index.js');
  const { build, sizes } = shapes[name];
  const warmUp = prepare(checker, build(sizes[0], 'w'));
  for (let done = 0; done < stepsInSample; done += sizes[0]) play(engine, warmUp);

  const plans = range(stepsInSample / size).map((run) => prepare(checker, build(size, run)));
  const heapBefore = heapInUse();
  const cpuBefore = process.cpuUsage();
  let run;
  for (const prepared of plans) run = play(engine, prepared);
  const { user, system } = process.cpuUsage(cpuBefore);
  const bytes = heapInUse() - heapBefore;
  // Reading the last run here keeps it alive through the collection above.
  assert(engine.progressOf(run).done >= size && plans.length > 0);
  return { microseconds: (user + system) / stepsInSample, bytes: bytes / size };
}

/** The collector works on the main thread, so that its share is the same on any number of cores. */
function inOwnProcess(build, name, size) {
  const args = ['--expose-gc', '--single-threaded-gc', import.meta.filename, 'sample', build, name, String(size)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

function medianCost(samples) {
  const of = (key) => median(samples.map((sample) => sample[key]));
  return { microseconds: of('microseconds'), bytes: of('bytes') };
}

const describe = ({ microseconds, bytes }) => `${microseconds.toFixed(1)} µs and ${Math.round(bytes)} bytes a step`;

function ratios(cost, base, most) {
  const [time, heap] = [cost.microseconds / base.microseconds, cost.bytes / base.bytes];
  const judged = (ratio) => `${ratio.toFixed(2)} (${ratio <= most ? 'within' : 'OVER'})`;
  return `time ${judged(time)}, heap ${judged(heap)}; the target is at most ${most}`;
}

async function compare() {
  const { values } = parseArgs({ options: { repeats: { type: 'string', default: '3' }, against: { type: 'string' } } });
  const repeats = readRepeats(values.repeats);
  const builds = [requireBuilt(thisBuild), ...(values.against === undefined ? [] : [await otherBuild(values.against)])];
  console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}`);
  for (const [name, { sizes }] of Object.entries(shapes)) {
    const costs = [];
    for (const size of sizes) {
      const samples = await inRounds(builds, repeats, (build) => inOwnProcess(build, name, size));
      const [own, other] = samples.map(medianCost);
      costs.push(own);
      console.log(`${name} ${size}: ${describe(own)}`);
      if (other) console.log(`  the other build: ${describe(other)}. Against it: ${ratios(own, other, againstTarget)}`);
    }
    console.log(`${name}, large against small: ${ratios(costs[1], costs[0], target)}`);
  }
}

const [mode, build, name, size] = process.argv.slice(2);
if (mode === 'sample') console.log(JSON.stringify(await measure(build, name, Number(size))));
else
  await compare().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
