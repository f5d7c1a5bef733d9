// Compares the cost of a round in a `repeat` of 5,000 rounds with that in one of a tenth as many.
// After `npm run build`: node bench/repeat.mjs [--rounds 5000] [--repeats 1]
//
// Each round adds one to the last, and every output is checked. After an untimed run, a short one is timed before and
// after the long one.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { PlanClient } from 'durable-plan';
import { benchmark } from './cluster.mjs';
import { atEnd } from './compare/resources.mjs';
import { scratchProject } from './project.mjs';
import { median, readCount, readRepeats } from './rounds.mjs';
import { range } from './shapes.mjs';
import { timed } from './timing.mjs';

const target = 1.3;

async function msPerRound(client, rounds) {
  const count = {
    id: 'count',
    repeat: { until: `output == ${rounds - 1}`, max: rounds },
    tool: 'bench.echo',
    args: { value: '${{ 0 if previous is None else previous + 1 }}' },
  };
  const { ms, value: report } = await timed(() =>
    client.execute({ steps: [count], output: '${{ steps.count.output }}' }),
  );
  assert.equal(report.status, 'completed', `The run is ${report.status}: ${report.error?.message}`);
  assert.deepEqual(report.output, range(rounds));
  return ms / rounds;
}

await benchmark(async () => {
  const options = { rounds: { type: 'string', default: '5000' }, repeats: { type: 'string', default: '1' } };
  const { values } = parseArgs({ options });
  const many = readCount('--rounds', values.rounds, 10);
  const few = Math.round(many / 10);
  const repeats = readRepeats(values.repeats);

  const { cwd, dplan, remove } = await scratchProject();
  atEnd(remove);
  const starting = dplan('up');
  // A stack that is still starting would outlive its removal.
  atEnd(() => starting.catch(() => {}));
  await starting;
  const client = await PlanClient.connect({ cwd });
  atEnd(() => client.close());

  // The first run only warms the worker. A short one stands on each side of a long one, since the machine's speed drifts.
  await msPerRound(client, few);
  const [short, long] = [[await msPerRound(client, few)], []];
  while (long.length < repeats) {
    long.push(await msPerRound(client, many));
    short.push(await msPerRound(client, few));
  }
  const ratio = median(long) / median(short);
  console.log(
    `${median(short).toFixed(1)} ms a round at ${few}, ${median(long).toFixed(1)} at ${many}: ` +
      `${ratio.toFixed(2)} ×, target at most ${target}: ${ratio <= target ? 'met' : 'MISSED'}`,
  );
});
