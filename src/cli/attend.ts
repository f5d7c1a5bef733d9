import type { Run } from '../client.js';
import { hasEnded } from '../protocol.js';
import { exitCodeOfRun, exitCodes, type ExitCode } from './exit.js';
import { follow, type FollowOptions, type View } from './follow.js';
import { answer, isJsonMode, warn } from './terminal/output.js';
import { commandLine } from '../protocol/answer.js';
import { plainView } from './views/events.js';
import { outcomeLines } from './views/outcome.js';

interface AttendOptions extends Pick<FollowOptions, 'until' | 'joinLate' | 'yes'> {
  interrupt: AbortSignal;
  timeout?: AbortSignal;
}

const silentView: View = { showsEvents: false, update: () => undefined };

/** Follows a run in the view that suits the output, says how it stands at the end, and gives the exit code. */
export async function attend(run: Run, { yes, interrupt, timeout, ...options }: AttendOptions): Promise<ExitCode> {
  const signal = timeout ? AbortSignal.any([interrupt, timeout]) : interrupt;
  // Said at once, since the last report may be slow to come.
  const sayDetached = (): void => {
    warn(['', `Detached. The run goes on. To come back: ${commandLine('wait', [run.id], yes ? ['--yes'] : [])}`]);
  };
  if (interrupt.aborted) sayDetached();
  else interrupt.addEventListener('abort', sayDetached);

  const view = isJsonMode() ? silentView : plainView;
  const report = await follow(run, view, { ...options, yes, signal });
  if (interrupt.aborted) {
    answer(report, () => []);
    return exitCodes.interrupted;
  }
  if (timeout?.aborted && !hasEnded(report.status)) warn(['--timeout passed. The run goes on.']);
  answer(report, () => ['', ...outcomeLines(report, run.url)]);
  return exitCodeOfRun(report.status);
}
