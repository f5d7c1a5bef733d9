/** A `repeat` step as a whole. Its rounds are steps of its action's kind, and each is added when the one before has ended. */
import { isTrue } from '../../expression/index.js';
import type { CompiledStep } from '../../plan/compiled.js';
import { shorten } from '../../protocol/safe-text.js';
import { correctAndResume } from '../../protocol.js';
import { mayGoOn } from '../ending/early.js';
import { insideOf } from '../guard/flow.js';
import { carryRounds } from '../revisions/rounds.js';
import { type Evaluated, readableOutput, stepNames, tryField } from '../run/names.js';
import { actionKindOf, invariant, revisionOf, type Run, type Step } from '../run/run.js';
import { newGroup, roundBefore } from '../run/tree.js';
import { endAsChild, openStep, tooMany } from '../steps/children.js';
import { failStep } from '../steps/failure.js';
import { emptyLedger, ledgerFrom } from '../steps/ledger.js';
import { endStep, moveTo } from '../steps/moves.js';
import { describeEnd, doubtIn } from '../steps/outcomes.js';
import { hasCompleted, statusOfStep } from '../steps/record.js';
import type { Kind } from './kind.js';

type Repeat = NonNullable<CompiledStep['repeat']>;

function repeatOf({ id, spec }: Step): Repeat {
  return invariant(spec.repeat, `the repeat of ${id}`);
}

function isLast(run: Run, loop: Step, round: Step): Evaluated<boolean> {
  const { until } = repeatOf(loop);
  return tryField('repeat.until', () => isTrue(until, { ...stepNames(run, round), output: readableOutput(round) }));
}

function open(run: Run, step: Step): void {
  if (step.inner) openStep(run, step, 0);
  else addRound(run, step);
}

/** A revision may have dropped a round with this index, whose key must not serve again. */
function addRound(run: Run, step: Step): void {
  const problem = tooMany(run, 1);
  const revision = revisionOf(run);
  if (problem) failStep(run, step, problem);
  else openStep(run, step, 1, revision > 1 ? ledgerFrom(revision) : emptyLedger);
}

function ended(run: Run, step: Step): void {
  const { attempt } = step.record;
  const rounds = invariant(step.inner, `the rounds of ${step.id}`).steps;
  const done = rounds.findLastIndex(({ record }) => hasCompleted(record)) + 1;
  const [last, next] = [rounds[done - 1], rounds[done]];
  const met = last && isLast(run, step, last);
  // A round that has failed or was rejected counts, even if a revision has since made the one before it the last.
  const isSpare = (met?.error ?? met?.value) && next && statusOfStep(next.record) === 'skipped';
  const culprit = rounds.slice(done).find(doubtIn) ?? (isSpare ? undefined : next);
  if (culprit) return endAsChild(run, step, culprit);
  if (met?.error) return failStep(run, step, met.error);
  if (met?.value) return endStep(run, step, 'completed');
  if (!mayGoOn(run, step) || attempt.stopped) return endStep(run, step, 'cancelled');

  const { until, max, everyMs } = repeatOf(step);
  // A person's `retry` is good for one more round.
  if (done >= max && attempt.limit === undefined) {
    const message = `\`repeat.until\` did not hold in ${done} rounds: ${shorten(until, 200)}. To go on from here, raise \`repeat.max\` in the plan, and ${correctAndResume}`;
    return failStep(run, step, { type: 'limit', message });
  }
  attempt.limit = undefined;
  const phase = last?.record.phase;
  const due = everyMs !== undefined && phase && 'at' in phase ? phase.at + everyMs : 0;
  if (due > run.state.now) moveTo(run, step, { name: 'sleeping', until: due });
  else addRound(run, step);
}

/** Only a round that a revision has left waiting, for a write of its own that is in question, can be one too many. */
function obstacleTo(run: Run, round: Step): string | undefined {
  const before = roundBefore(round);
  if (!before) return undefined;
  if (!hasCompleted(before.record)) return describeEnd(before);
  const met = isLast(run, invariant(round.group.owner, `the loop of ${round.id}`), before);
  return (met.error ?? met.value) ? `the rounds ended with ${before.id}` : undefined;
}

export const repeat: Kind = {
  begin: open,
  timer: addRound,
  preview: (run, step) => actionKindOf(run, step.spec).preview(run, step),
  gateName: () => undefined,
  editable: null,
  taint: insideOf,
  children: {
    grows: true,
    instances: {
      names(round) {
        const before = roundBefore(round);
        return { previous: before ? readableOutput(before) : null };
      },
      describe: () => ({}),
      sequence: { obstacleTo },
    },
    group: (_, step) => newGroup(step, step.group.scope, 1),
    ended,
    carry: (merge, _, inner, next) => ({
      fits: true,
      goesOn: true,
      merge: () => ({ children: carryRounds(merge, inner.steps, next) }),
    }),
  },
};
