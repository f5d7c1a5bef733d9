// `npm run bench`: measures dplan beside Temporal, LangGraph.js and DBOS.
//
// Sides. `dplan` is `PlanClient.execute` against the local stack, with the plan's check and the report in its time,
// and `unshared` the same with sharing off. `other` is the build that --against names. `bare` is hand-written
// workflows with the SDK's defaults on dplan's server, and `stock` the same on an untuned development server.
// `langgraph` has `PostgresSaver` and `durability: 'sync'`, and `dbos` calls `DBOS.runStep` with no queue; both are
// timed in their own process, on a new PostgreSQL cluster with default settings. The local stack's SQLite has
// `synchronous=FULL`.
//
// Rows. `chain`, `wide`, `writes`, `plans`, `graph`, `command`, `cold` and `orders`, in which the other sides have a
// durable step for each file, page and report. A graph is scaled to a critical path of 20 s, and each sleep must last
// its time and begin after its needs.
//
// Each side does a row once untimed, at a fifth of its size. Then the sides take turns, a different one first in each
// round. A figure is a median, and a ratio divides two of one run. A wrong result stops it, and a missed target does
// not.
//
// --only ROW,…  --sides SIDE,…  --repeats N (3)  --scale F (1)  --out FILE (bench/results.json, where a row replaces
// its namesake). --graph FILE, repeatable, takes [{id, needs, seconds}]. --against FOLDER|COMMIT takes `chain` and
// `wide` on two builds. `node bench/report.mjs` then writes the page.
//
// The peers are installed in bench/peers/ on first use, and need PostgreSQL's `initdb` and `postgres`. Data goes to
// TMPDIR, which must be a real disk.
import os from 'node:os';
import path from 'node:path';
import { otherBuild, requireBuilt, thisBuild } from './builds.mjs';
import { readOptions } from './compare/options.mjs';
import { releaseAll, unlessInterrupted } from './compare/resources.mjs';
import { labels, mediansOf, saveRow, seconds, verdictsOf } from './results.mjs';
import { inRounds } from './rounds.mjs';

const warmUpShare = 0.2;

async function sample(row, name, side, size) {
  try {
    const task = (await row.prepare?.(size)) ?? size;
    const { ms, value } = await unlessInterrupted(side[row.work](task));
    row.verify(value, task);
    return Number(ms.toFixed(1));
  } catch (error) {
    throw new Error(`${row.name} on ${labels[name]}: ${error.message}`, { cause: error });
  }
}

async function measure(row, sides, { repeats, scale }) {
  const turns = [];
  for (const name of row.sides) turns.push([name, await sides[name]()]);
  for (const [name, side] of turns) await sample(row, name, side, row.size(scale * warmUpShare));

  const size = row.size(scale);
  const samples = await inRounds(turns, repeats, ([name, side]) => sample(row, name, side, size));
  return Object.fromEntries(row.sides.map((name, at) => [name, samples[at]]));
}

function show(result) {
  const medians = mediansOf(result);
  for (const [side, ms] of Object.entries(medians)) {
    const ratio = side !== 'dplan' && medians.dplan ? `dplan takes ${(medians.dplan / ms).toFixed(2)} ×` : '';
    const samples = result.samples[side]?.map(seconds).join(', ');
    console.log(
      `  ${labels[side].padEnd(19)}${seconds(ms).padStart(9)}  ${ratio.padEnd(21)}${samples ? `(${samples})` : ''}`,
    );
  }
  for (const verdict of verdictsOf(result)) console.log(`  ${verdict}`);
}

async function compare() {
  const { rows, out, against, ...options } = readOptions();
  requireBuilt(thisBuild);
  const other = against === undefined ? undefined : await otherBuild(against);
  const { sidesWith, versions } = await import('./compare/sides.mjs');
  const sides = sidesWith(other);
  if (other) versions['the other build'] = path.basename(other);
  const machine = `${os.availableParallelism()} × ${os.cpus()[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${os.type()}`;
  console.log(machine);
  for (const row of rows) {
    const size = row.size(options.scale);
    const { name, targets } = row;
    const title = row.title(size);
    console.log(`\n${name}: ${title}`);
    const samples = await measure(row, sides, options);
    const setting = { ...options, date: new Date().toISOString().slice(0, 10), machine, versions };
    const result = { name, title, samples, calculated: row.calculated?.(size), targets, ...setting };
    show(result);
    await saveRow(out, result);
  }
  console.log(`\nThe results are in ${out}.`);
}

try {
  await compare();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await releaseAll();
// Work that was cut off may still be trying to reach its server.
process.exit();
