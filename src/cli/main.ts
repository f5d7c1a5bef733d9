#!/usr/bin/env node
import { reportFailure } from './failure.js';
import { runProgram } from './program.js';
import { flush, ignoreClosedPipes } from './terminal/output.js';

/** A tool module may leave a timer or a socket open, so the process is ended and not left to run dry. */
async function exitWith(outcome: Promise<number>): Promise<never> {
  const code = await outcome;
  await flush();
  process.exit(code);
}

ignoreClosedPipes();
process.on('uncaughtException', (error) => {
  // A worker listens too, and outlives what its tools throw.
  if (process.listenerCount('uncaughtException') === 1) void exitWith(reportFailure(error));
});
await exitWith(runProgram(process.argv.slice(2)).catch(reportFailure));
