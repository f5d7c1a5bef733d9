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

export function exitCodeOfRun(status: RunStatus): ExitCode {
  if (status === 'completed') return exitCodes.ok;
  return hasEnded(status) ? exitCodes.failed : exitCodes.blocked;
}
