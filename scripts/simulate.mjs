// `npm run simulate -- [COUNT] [--seed N] [--from N]`: plays seeds of the simulator until one breaks a promise.
import { Command, InvalidArgumentError, Option } from 'commander';
import { loadSimulator } from '../test/simulator/bundle.mjs';

function positive(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}

const program = new Command('npm run simulate --')
  .argument('[count]', 'how many seeds to play', positive, 2000)
  .option('--from <n>', 'the first seed', positive, 1)
  .addOption(
    new Option('--seed <n>', 'play one seed, with its whole transcript if it fails')
      .argParser(positive)
      .conflicts('from'),
  )
  .parse();
const [count] = program.processedArgs;
const { seed, from } = program.opts();

const { playSeeds } = await loadSimulator();
const startedAt = performance.now();
const { played, moments, failures } = playSeeds(
  seed ? { from: seed, count: 1, transcriptLines: Infinity } : { from, count },
);
const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
for (const { text } of failures) console.error(text);
console.log(
  `Seeds: ${played}. Moves: ${moments}. Time: ${seconds} s. ${failures.length > 0 ? 'A' : 'No'} promise was broken.`,
);
process.exitCode = failures.length > 0 ? 1 : 0;
