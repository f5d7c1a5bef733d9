// Measures the engine alone, with no Temporal and tools that answer at once: CPU time and retained heap for each step.
// After `npm run build`: node bench/engine.mjs
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { createRun, progressOf, statusOf, transition } from '../dist/engine/index.js';
import { checkPlan } from '../dist/plan/index.js';

const repeats = 3;
const stepsInSample = 200_000;
const target = 1.5;
const range = (length) => Array.from({ length }, (_, at) => at);

const shapes = {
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

function prepare(plan) {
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
  };
  return { plan: checked, inputs: {}, environment };
}

/** Answers each call with its argument, oldest first, one event at a time. */
function play(prepared) {
  let now = Date.UTC(2030, 0, 1);
  const run = createRun('bench', 'seed', now);
  const calls = transition(run, { type: 'prepared', prepared }, now);
  for (let command = calls.shift(); command; command = calls.shift()) {
    const result = { outcome: { kind: 'returned', output: command.call.args.value }, calls: 1 };
    calls.push(...transition(run, { type: 'called', job: command.job, result }, ++now));
  }
  assert.equal(statusOf(run), 'completed');
  return run;
}

function heapInUse() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

/**
 * Both sizes get the same warm-up and are timed over the same number of steps. Otherwise the compiler's share would
 * fall on the small one and flatter the ratio.
 */
function measure(name, size) {
  const { build, sizes } = shapes[name];
  const warmUp = prepare(build(sizes[0], 'w'));
  for (let done = 0; done < stepsInSample; done += sizes[0]) play(warmUp);

  const plans = range(stepsInSample / size).map((run) => prepare(build(size, run)));
  const heapBefore = heapInUse();
  const cpuBefore = process.cpuUsage();
  let run;
  for (const prepared of plans) run = play(prepared);
  const { user, system } = process.cpuUsage(cpuBefore);
  const bytes = heapInUse() - heapBefore;
  // Reading the last run here keeps it alive through the collection above.
  assert(progressOf(run).done >= size && plans.length > 0);
  return { microseconds: (user + system) / stepsInSample, bytes: bytes / size };
}

/** The collector works on the main thread, so that its share is the same on any number of cores. */
function medianOfProcesses(name, size) {
  const args = ['--expose-gc', '--single-threaded-gc', import.meta.filename, name, String(size)];
  const samples = range(repeats).map(() => JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })));
  const median = (key) => samples.map((sample) => sample[key]).sort((a, b) => a - b)[repeats >> 1];
  return { microseconds: median('microseconds'), bytes: median('bytes') };
}

function compare() {
  console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}`);
  for (const [name, { sizes }] of Object.entries(shapes)) {
    const [small, large] = sizes.map((size) => {
      const cost = medianOfProcesses(name, size);
      console.log(`${name} ${size}: ${cost.microseconds.toFixed(1)} µs and ${Math.round(cost.bytes)} bytes a step`);
      return cost;
    });
    const [time, heap] = [large.microseconds / small.microseconds, large.bytes / small.bytes];
    const verdict = Math.max(time, heap) <= target ? 'within' : 'OVER';
    console.log(`${name} ratios: time ${time.toFixed(2)}, heap ${heap.toFixed(2)}; ${verdict} the target of ${target}`);
  }
}

const [name, size] = process.argv.slice(2);
if (name === undefined) compare();
else console.log(JSON.stringify(measure(name, Number(size))));
