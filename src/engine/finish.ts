/** Ends a run whose steps have all ended. */
import { expand } from '../expression/index.js';
import type { EndedStatus, Json, StepError } from '../protocol.js';
import { planNames, tryField } from './names.js';
import { blameOf, culpritOf, describeEnd } from './outcomes.js';
import { log, type Run } from './run.js';
import { notify } from './notices.js';

export function finish(run: Run): void {
  const { ending } = run.state;
  const culprit = culpritOf(run.root);
  if (ending) return end(run, ending.cause === 'abort' ? 'aborted' : 'failed', ending.error);
  if (culprit) {
    const status = blameOf(culprit) === 'rejected' ? 'rejected' : 'failed';
    return end(run, status, culprit.record.error ?? { type: status, message: describeEnd(culprit) });
  }
  const output = tryField('output', () => expand(run.scope.plan.output, planNames(run, run.scope)));
  if (output.error) end(run, 'failed', output.error);
  else end(run, 'completed', null, output.value);
}

function end(run: Run, status: EndedStatus, error: StepError | null, output: Json = null): void {
  run.state.phase = 'ended';
  run.state.result = { status, output, error, at: run.state.now };
  log(run, { type: 'run_ended', status, error });
  notify(run, status === 'completed' ? 'completed' : 'failed', null);
}
