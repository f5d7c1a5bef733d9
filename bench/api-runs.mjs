// Times `GET /api/runs` on the servers of two local stacks, one with ten times the runs of the other.
// After `npm run build`: node bench/api-runs.mjs [--runs 1000] [--repeats 31]
//
// The stacks are filled as in labels.mjs, and are asked in turn for a page of 50. The figures are medians.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import { benchmark } from './cluster.mjs';
import { atEnd } from './compare/resources.mjs';
import { fill, wanted } from './filled.mjs';
import { scratchProject } from './project.mjs';
import { median, readCount, readRepeats } from './rounds.mjs';
import { inLanes, range } from './shapes.mjs';
import { timed } from './timing.mjs';

const page = 50;
const token = (process.env.BENCH_TOKEN = randomUUID());
const settings = { server: { listen: '127.0.0.1:0' }, users: { bench: { role: 'viewer', token_env: 'BENCH_TOKEN' } } };
const queries = { '/api/runs': page, '/api/runs?label=customer=wanted': wanted };

async function serverAmong(size) {
  const project = await scratchProject(settings);
  atEnd(project.remove);
  const client = await fill(project, size - page);
  atEnd(() => client.close());
  // A list looks up why each terminated run ended. That costs both sides alike, and would flatter the ratio.
  await inLanes(range(page), 8, () => client.execute({ id: 'latest', steps: [] }));
  return (await project.dplan('up')).console_url;
}

async function list(url) {
  const response = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
  assert.equal(response.status, 200);
  return (await response.json()).runs;
}

await benchmark(async () => {
  const options = { runs: { type: 'string', default: '1000' }, repeats: { type: 'string', default: '31' } };
  const { values } = parseArgs({ options });
  const [small, repeats] = [readCount('--runs', values.runs, page + wanted), readRepeats(values.repeats)];
  const servers = [await serverAmong(small), await serverAmong(10 * small)];
  const rows = {};
  for (const [query, length] of Object.entries(queries)) {
    const samples = servers.map(() => []);
    // The sides take turns, so that a busy moment costs both alike. Round 0 warms the caches.
    for (let round = 0; round <= repeats; round++) {
      for (const [index, server] of servers.entries()) {
        const { ms, value } = await timed(() => list(new URL(query, server)));
        assert.equal(value.length, length);
        if (round > 0) samples[index].push(ms);
      }
    }
    const [few, many] = samples.map(median);
    rows[query] = {
      [`ms among ${small}`]: Math.round(few),
      [`ms among ${10 * small}`]: Math.round(many),
      ratio: Number((many / few).toFixed(2)),
    };
  }
  console.table(rows);
});
