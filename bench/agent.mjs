// Measures how an agent's data grows with its turns, how soon a streamed token reaches a follower, and the guard's cost.
// After `npm run build`: node bench/agent.mjs [--only growth,stream,guard] [--turns 200] [--repeats 41]
//
// The model is a script on loopback. Each turn calls a read that returns 2,000 random characters; the history is
// Temporal's count, the state is the archived JSON, and the store is every file that the run adds. Three runs each
// stream 100 tokens, 37 ms apart. The guard is timed in the engine alone, on and off in turns.
import { parseArgs } from 'node:util';
import { growth } from './agent/growth.mjs';
import { guardCost } from './agent/guard.mjs';
import { startStack } from './agent/stack.mjs';
import { streamDelay } from './agent/stream.mjs';
import { benchmark } from './cluster.mjs';
import { readCount, readRepeats } from './rounds.mjs';

const parts = ['growth', 'stream', 'guard'];

await benchmark(async () => {
  const option = (given) => ({ type: 'string', default: given });
  const { values } = parseArgs({
    options: { only: option(parts.join()), turns: option('200'), repeats: option('41') },
  });
  const only = values.only.split(',');
  if (!only.every((part) => parts.includes(part))) throw new Error(`--only takes any of ${parts.join(', ')}.`);
  const turns = readCount('--turns', values.turns, 20);
  const repeats = readRepeats(values.repeats);

  if (only.includes('guard')) await guardCost(repeats);
  if (only.every((part) => part === 'guard')) return;
  const stack = await startStack();
  if (only.includes('stream')) await streamDelay(stack);
  if (only.includes('growth')) await growth(stack, turns);
});
