// The simulator's entry point.
import { createContext, Script } from 'node:vm';
import { Simulation } from './simulation.js';
import { describeFailure } from './transcript.js';
import { compareTwins } from './twins.js';

const mostMsForSeed = 30_000;
const context = createContext();
const play = new Script('playSeed()');

function playSeed(seed, simulation) {
  const { author, reached, checkers } = simulation;
  simulation.play();
  if (!author.isReading || simulation.broken.length > 0) return;
  try {
    for (const message of compareTwins(seed, simulation, reached))
      simulation.broken.push({ promise: 'of sharing', message: `In a calm play: ${message}` });
  } catch (error) {
    simulation.broken.push(...checkers.crashed(error));
  }
}

/** Only a script's timeout can stop an engine that never returns from a transition. */
function playGuarded(seed, simulation) {
  context.playSeed = () => playSeed(seed, simulation);
  try {
    play.runInContext(context, { timeout: mostMsForSeed });
  } catch (error) {
    if (error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    simulation.broken.push({ promise: 4, message: 'The engine spins, and does not return from the next event.' });
  }
  return simulation;
}

/** Plays `count` seeds, or fewer once `mostFailures` have broken a promise. */
export function playSeeds({ from = 1, count, mostFailures = 1, transcriptLines = 40, neverUpgrade = false }) {
  const result = { played: 0, moments: 0, reached: new Set(), failures: [] };
  for (let seed = from; seed < from + count && result.failures.length < mostFailures; seed++) {
    const simulation = playGuarded(seed, new Simulation(seed, result.reached, neverUpgrade));
    const { broken, moments } = simulation;
    result.played++;
    result.moments += moments.length;
    if (broken.length > 0)
      result.failures.push({ seed, broken, text: describeFailure(seed, simulation, transcriptLines) });
  }
  return result;
}
