// Times `dplan list --label` on two local stacks, one with ten times the runs of the other.
// After `npm run build`: node bench/labels.mjs [runs in the smaller: 1000] [repeats: 15]
//
// It looks for the 10 oldest runs, which are real. The others were started and terminated with a real run's memo and
// attributes. The stacks take turns, and the figures are medians.
import assert from 'node:assert/strict';
import os from 'node:os';
import { fill, wanted } from './filled.mjs';
import { scratchProject } from './project.mjs';
import { median } from './rounds.mjs';
import { timed } from './timing.mjs';

const [small = 1000, repeats = 15] = process.argv.slice(2).map(Number);
if (![small - wanted, repeats].every((count) => Number.isInteger(count) && count > 0)) {
  console.error(`Give a whole number of runs above ${wanted}, and then one of repeats.`);
  process.exit(2);
}

const ways = {
  'dplan list --label': ({ project }) => project.dplan('list', '--label', 'customer=wanted'),
  'client.list({ labels })': ({ client }) => client.list({ labels: { customer: 'wanted' } }),
};

const sides = [];
try {
  for (const size of [small, 10 * small]) {
    const side = { size, project: await scratchProject() };
    sides.push(side);
    side.client = await fill(side.project, size);
  }
  const rows = {};
  for (const [name, list] of Object.entries(ways)) {
    const samples = sides.map(() => []);
    // The sides take turns, so that a busy moment costs both alike. Round 0 warms the caches.
    for (let round = 0; round <= repeats; round++) {
      for (const [index, side] of sides.entries()) {
        side.project.interrupt.signal.throwIfAborted();
        const { ms, value } = await timed(() => list(side));
        assert.equal(value.filter(({ run_id }) => run_id.startsWith('real-')).length, wanted);
        assert.equal(value.length, wanted);
        if (round > 0) samples[index].push(ms);
      }
    }
    const [few, many] = samples.map(median);
    const times = sides.map(({ size }, index) => [`ms among ${size}`, Math.round([few, many][index])]);
    rows[name] = { ...Object.fromEntries(times), ratio: Number((many / few).toFixed(2)) };
  }
  console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.version}; medians of ${repeats}`);
  console.table(rows);
} finally {
  for (const { client, project } of sides) {
    await client?.close();
    await project.remove();
  }
}
