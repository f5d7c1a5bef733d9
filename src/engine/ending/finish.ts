/** Ends a run whose steps have all ended. */
import { expand } from '../../expression/index.js';
import { limits, mebibytes } from '../../limits/versioned.js';
import type { StepError } from '../../protocol.js';
import { releasePlanLock } from '../locks/claims.js';
import { warnOfKeptEvents } from '../requests/kept-events.js';
import { announceEnd } from '../requests/notices.js';
import { roll } from '../revisions/planner.js';
import { wantReplan } from '../revisions/replan.js';
import { planNames, tryField } from '../run/names.js';
import { invariant, log, type Run } from '../run/run.js';
import type { Verdict } from '../run/state.js';
import { sizeOf } from '../run/values.js';
import { errorOf } from '../steps/ledger.js';
import { blameOf, culpritOf, describeEnd } from '../steps/outcomes.js';
import { askAboutCriterion, checkCriteria, nextCriterion, unmetGoal } from './goal.js';

export function conclude(run: Run): void {
  const { state } = run;
  const short = shortfall(run);
  if (!short && state.hasUnknowns) {
    // Neither a planner nor a judge could say anything of work that was not done.
    state.verdict = { status: 'completed', error: null, output: null };
    return end(run);
  }
  if (!short && roll(run)) return;
  const verdict = short ?? achievement(run);
  const criterion = verdict.status === 'completed' ? nextCriterion(run) : undefined;
  if (criterion !== undefined) return askAboutCriterion(run, criterion, verdict.output);
  if (!short && verdict.error && state.plan.settings.onFailure === 'replan')
    return wantReplan(run, null, verdict.error);
  state.verdict = verdict;
  if (state.verdict.status !== 'completed' && state.plan.settings.rollback) state.phase = 'rolling_back';
  else end(run);
}

function failed(error: StepError): Verdict {
  return { status: 'failed', error, output: null };
}

/** How the run ends if it ended early, or a required step did not complete. */
function shortfall(run: Run): Verdict | undefined {
  const { ending } = run.state;
  if (ending) return { status: ending.cause === 'abort' ? 'aborted' : 'failed', error: ending.error, output: null };
  const culprit = culpritOf(run.root);
  if (!culprit) return undefined;
  const status = blameOf(culprit) === 'rejected' ? 'rejected' : 'failed';
  return { status, error: errorOf(culprit.record) ?? { type: status, message: describeEnd(culprit) }, output: null };
}

function achievement(run: Run): Verdict {
  const { scope } = run.root;
  const output = tryField('output', () => expand(scope.plan.output, planNames(run, scope)));
  run.state.criteria = checkCriteria(run, scope, output.error ? null : output.value).map(
    (met, at) => met ?? run.state.judgedCriteria[at] ?? null,
  );
  const unmet = unmetGoal(scope, run.state.criteria);
  if (unmet) return failed(unmet);
  if (output.error) return failed(output.error);
  if (sizeOf(output.value, limits.outputBytes) <= limits.outputBytes)
    return { status: 'completed', error: null, output: output.value };
  return failed({
    type: 'limit',
    message: `The run's output is over ${mebibytes(limits.outputBytes)}, or nested too deep.`,
  });
}

export function end(run: Run): void {
  const { state } = run;
  const { status, error } = invariant(state.verdict, 'the verdict');
  releasePlanLock(run);
  warnOfKeptEvents(run);
  state.gathering &&= undefined;
  state.phase = 'ended';
  state.finishedAt = state.now;
  log(run, { type: 'run_ended', status, error });
  announceEnd(run, status === 'completed' ? 'completed' : 'failed');
}
