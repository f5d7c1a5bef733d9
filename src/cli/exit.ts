import { hasEnded, type RunStatus } from '../protocol.js';

export const exitCodes = {
  ok: 0,
  failed: 1,
  usage: 2,
  blocked: 3,
  refused: 4,
  unreachable: 5,
  /** EX_SOFTWARE. It says nothing of the run, which may still be going. */
  unexpected: 70,
  /** What a shell reports for Ctrl-C, so that `dplan run … && next` does not go on. */
  interrupted: 130,
} as const;

export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes];

export const exitMeanings: Record<ExitCode, string> = {
  [exitCodes.ok]: 'The run completed, or the command did what it was asked.',
  [exitCodes.failed]: 'The run ended `failed`, `rejected` or `aborted`, a test failed, or the planner gave no plan.',
  [exitCodes.usage]: 'A bad plan, config, argument, run id or `DPLAN_TOKEN`.',
  [exitCodes.blocked]: 'The run is blocked, or `--timeout` passed.',
  [exitCodes.refused]: 'A decision, revision, resume or firing was refused, or the role of `DPLAN_TOKEN` falls short.',
  [exitCodes.unreachable]:
    'Temporal, a worker, the server or the store is out of reach, or the local stack did not start.',
  [exitCodes.unexpected]: 'A fault in the command itself (`unexpected`). A run that it started may still be going.',
  [exitCodes.interrupted]: 'Ctrl-C detached from the run.',
};

export function exitCodeOfRun(status: RunStatus): ExitCode {
  if (status === 'completed') return exitCodes.ok;
  return hasEnded(status) ? exitCodes.failed : exitCodes.blocked;
}
