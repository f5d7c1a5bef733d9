// Queues runs for one lock on two workers, kills workers and holders in the middle of a write, and looks for overlap.
// After `npm run build`: node bench/locks.mjs [--runs 200] [--kills 10] [--partitions 1]
//
// All runs are in line before any gets the lock. Half hold it as a plan, and half as a step. Half of the kills are of
// a worker, and half terminate the holder in Temporal while its write goes on. The tool appends to one file every 20
// ms, where another's line between a holder's is an overlap. Runs must be served in order, each write once.
import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { benchmark, startCluster } from './cluster.mjs';
import { readNotes } from './lock-tools.mjs';
import { median, readCount } from './rounds.mjs';
import { inLanes, range } from './shapes.mjs';
import { timed } from './timing.mjs';

const lock = 'bench';
const [holdMs, victimMs] = [40, 5000];
/** Past the 30 s in which a terminated holder is noticed, so a lock that did not wait for the write would overlap. */
const lingerMs = 35_000;
const [pollMs, stallMs, startsAtOnce] = [200, 120_000, 8];

const runId = (run) => `run-${run}`;

/** Two runs hold the lock as a plan, over two writes, and the next two as a step. */
function planOf(run, ms) {
  const hold = (id, more) => ({ id, tool: 'bench.hold', args: { run, ms }, ...more });
  if (run % 4 >= 2) return { steps: [hold('only', { lock })] };
  return { lock, steps: [hold('first'), hold('second', { args: { run, ms: holdMs } })] };
}

/** Victims are spread over the queue. Every other one loses its worker, and each way meets both kinds of lock. */
function chooseVictims(runCount, kills) {
  const victim = (at) => {
    const run = 4 * Math.floor(((runCount / 4 - 1) * at) / kills) + (at % 4);
    return [run, { way: at % 2 === 0 ? 'worker' : 'holder', ms: at === 1 ? lingerMs : victimMs }];
  };
  return new Map(range(kills).map(victim));
}

async function waitFor(what, look, progress = () => 0) {
  for (let [last, since] = [progress(), Date.now()]; !(await look()); await sleep(pollMs)) {
    const now = progress();
    if (now !== last) [last, since] = [now, Date.now()];
    assert(Date.now() - since < stallMs, `Nothing has moved for ${stallMs / 1000} s, while waiting for ${what}.`);
  }
}

/** A run that waits for an event holds the lock until all the others are in line. */
async function queueUp(client, plans) {
  const gate = await client.start({ lock, steps: [{ id: 'go', receive: 'go' }] });
  await gate.wait();
  const runs = await inLanes([...plans.entries()], startsAtOnce, ([run, plan]) =>
    client.start(plan, { id: runId(run) }),
  );
  let line;
  await waitFor('the queue', async () => (line = (await client.locks())[0].waiting).length === plans.length);
  return { runs, line, open: () => gate.send('go') };
}

/** Each holder's notes must stand together in the file, and so must each call's. Gives the holders' stretches. */
function stretchesOf(notes, nameOf) {
  const stretches = new Map();
  let current;
  for (const note of notes) {
    const name = nameOf(note);
    if (name !== current) {
      assert(!stretches.has(name), `OVERLAP: ${name} was at work before and after ${current}.`);
      stretches.set((current = name), { first: note });
    }
    stretches.get(name).last = note;
  }
  return stretches;
}

function check({ notes, reports, victims, line }) {
  const holds = stretchesOf(notes, ({ run }) => runId(run));
  const calls = [...stretchesOf(notes, ({ run, key, attempt }) => `${runId(run)} (${key}, ${attempt})`).values()];
  assert.deepEqual([...holds.keys()], line, 'The runs did not get the lock in the order of the queue.');
  for (const [run, { status, steps }] of reports.entries()) {
    const way = victims.get(run)?.way;
    assert.equal(status, way === 'holder' ? 'aborted' : 'completed', `${runId(run)} is ${status}.`);
    const own = calls.filter(({ first }) => first.run === run);
    const ended = own.filter(({ last }) => last.what === 'end').length;
    if (way !== 'holder') assert.equal(ended, steps.length, `${runId(run)} did not finish each write exactly once.`);
    if (way === 'worker') assert(own.length > ended, `The kill missed the write of ${runId(run)}.`);
  }
  return [...holds.values()];
}

await benchmark(async () => {
  const defaults = { runs: '200', kills: '10', partitions: '1' };
  const options = Object.entries(defaults).map(([name, text]) => [name, { type: 'string', default: text }]);
  const { values } = parseArgs({ options: Object.fromEntries(options) });
  const kills = readCount('--kills', values.kills, 0);
  const runCount = readCount('--runs', values.runs, 4 * (kills + 1));
  const settings = { tools: [path.join(import.meta.dirname, 'lock-tools.mjs')] };
  const { cwd, client, temporal, startWorker } = await startCluster(
    settings,
    readCount('--partitions', values.partitions),
  );
  const workers = await Promise.all([startWorker(), startWorker()]);

  const victims = chooseVictims(runCount, kills);
  const plans = range(runCount).map((run) => planOf(run, victims.get(run)?.ms ?? holdMs));
  const { runs, line, open } = await queueUp(client, plans);

  const pending = new Set(victims.keys());
  async function strike() {
    const note = readNotes(cwd).at(-1);
    if (!pending.delete(note?.run)) return;
    if (victims.get(note.run).way === 'holder') {
      await temporal.workflow.getHandle(runId(note.run)).terminate();
      const hasEnded = readNotes(cwd).some(({ run, what }) => run === note.run && what === 'end');
      return assert(!hasEnded, `The termination missed the write of ${runId(note.run)}.`);
    }
    workers.find(({ pid }) => pid === note.worker).kill('SIGKILL');
    // The other worker takes over, and its calls must be watched while this one starts.
    void startWorker().then((worker) => workers.push(worker));
  }
  async function allEnded() {
    await strike();
    if (!readNotes(cwd).some(({ run }) => runId(run) === line.at(-1))) return false;
    return (await temporal.workflow.count("ExecutionStatus = 'Running'")).count === 0;
  }
  const { ms } = await timed(async () => {
    await open();
    await waitFor('the runs to end', allEnded, () => readNotes(cwd).length);
  });
  assert.equal(pending.size, 0, 'A victim ended before it could be killed.');
  assert.deepEqual(await client.locks(), []);

  const reports = await inLanes(runs, startsAtOnce, (run) => run.result());
  const holds = check({ notes: readNotes(cwd), reports, victims, line });
  const gaps = holds.slice(1).map(({ first }, at) => ({ after: holds[at].last.run, ms: first.at - holds[at].last.at }));
  const terminated = [...victims.keys()].filter((run) => victims.get(run).way === 'holder');
  const slowest = Math.max(0, ...gaps.filter(({ after }) => terminated.includes(after)).map((gap) => gap.ms));
  console.log(
    `${runCount} runs, ${kills - terminated.length} workers killed and ${terminated.length} holders terminated: ` +
      `no overlap, served in order, and all ended, in ${(ms / 1000).toFixed(1)} s\n` +
      `From one holder's last write to the next one's first: ${median(gaps.map((gap) => gap.ms))} ms (median), ` +
      `and at most ${(slowest / 1000).toFixed(1)} s after a terminated one`,
  );
});
