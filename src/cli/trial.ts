import type { Trial } from '../protocol/trial.js';
import { exitCodes, type ExitCode } from './exit.js';
import { printRunWarnings } from './run-warnings.js';
import { answer } from './terminal/output.js';
import { trialLines } from './views/trial.js';

/** For a resume or a revision that would be accepted. */
export function showTrial(trial: Trial, what: 'resume' | 'revision'): ExitCode {
  printRunWarnings(trial.warnings, { detach: true });
  answer(trial, () => trialLines(trial, what));
  return exitCodes.ok;
}
