// Plays the simulator of a commit on that commit's engine, and stores the transcripts or holds this engine to them.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { Command } from 'commander';
import { importBundle, withScratch } from '../test/support/bundle.mjs';
import { fileOf, writeTranscripts } from '../test/transcripts/files.mjs';
import { play } from '../test/transcripts/player.mjs';

const root = path.join(import.meta.dirname, '..');

/** Gives a function from a seed to its transcript. */
function recorderAt(commit) {
  return withScratch(async (folder) => {
    const input = execFileSync('git', ['archive', commit, 'src', 'test'], { cwd: root, maxBuffer: Infinity });
    execFileSync('tar', ['-x', '-C', folder], { input });
    // In release 0.1.0, `resumeBaseline` is named `resumeBasis`.
    const recorded = `
      import { recording } from ${JSON.stringify(path.join(root, 'test/transcripts/recorder.mjs'))};
      import * as engine from './src/engine/index.ts';
      const recorded = recording({ resumeBaseline: { ...engine }.resumeBasis, ...engine });
      export const { take, createRun, transition, restoreRun, restoreEnded, resumeBaseline, reopen } = recorded;
      export const resumeBasis = resumeBaseline;
      export * from './src/engine/index.ts';`;
    const between = (bundler) => {
      bundler.onResolve({ filter: /\/engine\/index\.js$/ }, () => ({ path: 'engine', namespace: 'recorded' }));
      bundler.onLoad({ filter: /./, namespace: 'recorded' }, () => ({ contents: recorded, resolveDir: folder }));
    };
    const contents = `
      export { Simulation } from './test/simulator/simulation.ts';
      export { take } from './src/engine/index.js';`;
    const { Simulation, take } = await importBundle({
      stdin: { contents, resolveDir: folder },
      plugins: [{ name: 'record', setup: between }],
    });
    return (seed) => {
      new Simulation(seed, new Set()).play();
      return take();
    };
  });
}

async function record(commit, version, count) {
  const transcriptOf = await recorderAt(commit);
  const seeds = Array.from({ length: Number(count) }, (_, at) => at + 1);
  writeTranscripts(
    version,
    seeds.map((seed) => ({ seed, entries: transcriptOf(seed) })),
  );
  console.log(path.relative(root, fileOf(version)));
}

async function compare(commit, count, from) {
  const transcriptOf = await recorderAt(commit);
  const engine = await importBundle({ entryPoints: [path.join(root, 'src/engine/index.ts')] });
  for (let seed = Number(from); seed < Number(from) + Number(count); seed++) {
    try {
      play(engine, transcriptOf(seed), { storedState: seed % 2 === 0 });
    } catch (error) {
      console.error(
        `Seed ${seed} differs from ${commit}. ${error.code === 'ERR_ASSERTION' ? error.message : error.stack}`,
      );
      process.exit(1);
    }
  }
  console.log(`${count} seeds give the commands, events and reports of ${commit}.`);
}

const program = new Command('node scripts/transcripts.mjs');
program
  .command('record')
  .description("store a version's transcripts, unless it has some")
  .argument('<commit>')
  .argument('<version>')
  .argument('[count]', 'how many seeds', '300')
  .action(record);
program
  .command('compare')
  .description('check that this engine does what the engine of a commit did')
  .argument('<commit>')
  .argument('[count]', 'how many seeds', '2000')
  .argument('[from]', 'the first seed', '1')
  .action(compare);
await program.parseAsync();
