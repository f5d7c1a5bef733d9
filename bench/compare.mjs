// `npm run bench`: measures dplan beside Temporal, LangGraph.js and DBOS. docs/performance.md has the method and options.
import { existsSync } from 'node:fs';
import os from 'node:os';
import { readOptions } from './compare/options.mjs';
import { releaseAll, unlessInterrupted } from './compare/resources.mjs';
import { labels, mediansOf, saveRow, seconds, verdictsOf } from './results.mjs';

const warmUpShare = 0.2;

async function sample(row, name, side, size) {
  try {
    const { ms, value } = await unlessInterrupted(side[row.work](size));
    row.verify(value, size);
    return Number(ms.toFixed(1));
  } catch (error) {
    throw new Error(`${row.name} on ${labels[name]}: ${error.message}`, { cause: error });
  }
}

async function measure(row, sides, { repeats, scale }) {
  const turns = [];
  for (const name of row.sides) turns.push([name, await sides[name]()]);
  for (const [name, side] of turns) await sample(row, name, side, row.size(scale * warmUpShare));

  const samples = Object.fromEntries(row.sides.map((name) => [name, []]));
  const size = row.size(scale);
  for (let round = 0; round < repeats; round++) {
    for (const [name, side] of turns) samples[name].push(await sample(row, name, side, size));
    // No side is always first, on a smaller database than the others get.
    turns.push(turns.shift());
  }
  return samples;
}

function show(result) {
  const medians = mediansOf(result);
  for (const [side, ms] of Object.entries(medians)) {
    const ratio = side !== 'dplan' && medians.dplan ? `dplan takes ${(medians.dplan / ms).toFixed(2)} ×` : '';
    const samples = result.samples[side]?.map(seconds).join(', ');
    console.log(
      `  ${labels[side].padEnd(15)}${seconds(ms).padStart(9)}  ${ratio.padEnd(21)}${samples ? `(${samples})` : ''}`,
    );
  }
  for (const verdict of verdictsOf(result)) console.log(`  ${verdict}`);
}

async function compare() {
  const { rows, out, ...options } = readOptions();
  if (!existsSync(new URL('../dist/workflow-bundle.js', import.meta.url)))
    throw new Error('Run `npm run build` first.');
  const { sides, versions } = await import('./compare/sides.mjs');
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
