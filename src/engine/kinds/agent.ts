/** An `agent` step as a whole. Its turns and calls are steps inside it, and each round is added when the last has ended. */
import type { CompiledStep } from '../../plan/compiled.js';
import { canonicalJson, correctAndResume, type Json } from '../../protocol.js';
import { carrySteps, objectionIn } from '../agents/carry.js';
import { changedQuestion, undosToTell } from '../agents/news.js';
import { callSpecs, offerOf, planOf, planOfOffer, turnSpec, underAgent } from '../agents/offer.js';
import { type AgentStep, choiceOf, isTurn, lastRound } from '../agents/rounds.js';
import { mayGoOn } from '../ending/early.js';
import { exposed, shownTo, taintOf, union } from '../guard/flow.js';
import { invariant, revisionOf, type Run } from '../run/run.js';
import { planGroup } from '../run/tree.js';
import { keepOutput } from '../run/values.js';
import { resolveArgs } from '../steps/arguments.js';
import { endForChild, openStep, tooMany } from '../steps/children.js';
import { failStep } from '../steps/failure.js';
import { judge } from '../steps/judge.js';
import { emptyLedger, ledgerFrom } from '../steps/ledger.js';
import { endStep, moveTo } from '../steps/moves.js';
import { countAttempts } from '../steps/retry.js';
import { isUnknown, passOver } from '../steps/unknown.js';
import type { ActionOf, Kind } from './kind.js';
import { expandQuestion, question } from './question.js';

type Agent = ActionOf<'agent'>;

function open(run: Run, step: AgentStep): void {
  const problem = resolveArgs(run, step);
  if (problem) return failStep(run, step, problem);
  step.record.inside ??= { plan: planOf([]) };
  openStep(run, step, 0);
}

/** `--from` may have dropped a step with the same id, whose key must not serve again. */
function add(run: Run, step: AgentStep, specs: CompiledStep[]): void {
  const problem = tooMany(run, specs.length);
  if (problem) return failStep(run, step, problem);
  const revision = revisionOf(run);
  invariant(step.inner, `the turns of ${step.id}`).scope.plan.steps.push(...specs);
  openStep(run, step, specs.length, revision > 1 ? ledgerFrom(revision) : emptyLedger);
}

function answer(run: Run, step: AgentStep, output: Json): void {
  countAttempts(step, 1);
  const problem = keepOutput(run, step, output);
  if (problem) failStep(run, step, problem);
  else if (step.spec.expect) moveTo(run, step, { name: 'following', next: 'expect' });
  else judge(run, step, null);
}

function ended(run: Run, step: AgentStep): void {
  if (endForChild(run, step)) return;
  const { spec, record } = step;
  const { attempt } = record;
  const { steps } = invariant(step.inner, `the turns of ${step.id}`);
  const round = lastRound(steps);
  if (round && isUnknown(round.turn)) return passOver(run, step);
  const choice = round && choiceOf(round.turn);
  const turns = steps.filter(isTurn).length;
  const hasNews = undosToTell(steps).length > 0 || changedQuestion(step) !== undefined;
  const inside = invariant(record.inside, `the turns of ${step.id}`);
  const sentBack = attempt.answeredIn === turns ? objectionIn(record) : inside.refused;
  if (choice?.calls.length === 0 && !hasNews && !sentBack) {
    attempt.answeredIn = turns;
    return answer(run, step, choice.answer);
  }
  if (!mayGoOn(run, step) || attempt.stopped) return endStep(run, step, 'cancelled');

  // Calls whose results no turn is left to hear are not made. A person's `retry` is good for one more turn.
  if (turns >= spec.action.max_turns && attempt.limit === undefined) {
    const message = `The agent had no accepted answer after ${turns} turns. To go on from here, raise \`agent.max_turns\` in the plan, and ${correctAndResume}`;
    return judge(run, step, { type: 'limit', message });
  }
  if (round?.calls.length === 0 && choice?.calls.length && !hasNews)
    return add(run, step, callSpecs(run.state, spec.action, round.turn.spec.id, steps.length - turns, choice.calls));
  attempt.limit = undefined;
  const heard = round ? [round.turn, ...round.calls].map((each) => each.spec.id) : [];
  attempt.feedback = inside.refused = undefined;
  add(run, step, [underAgent(turnSpec(turns, heard, sentBack?.feedback, sentBack?.taint), spec)]);
}

function openingOf({ prompt, messages, system, files }: Agent): string {
  return canonicalJson({ prompt, messages, system, files });
}

export const agent: Kind<Agent> = {
  begin: open,
  timer: open,
  preview(run, { spec: { action }, record }) {
    const { tools } = offerOf(run.state, action);
    return { ...question(action, record.attempt.args), tools, plans: action.plans, max_turns: action.max_turns };
  },
  gateName: () => 'kind agent',
  editable: 'prompt',
  expandArgs: (run, step, names) => expandQuestion(run, step.spec.action, names),
  model: () => 'agent',
  taint(run, step) {
    const { turn, calls = [] } = lastRound(step.inner?.steps ?? []) ?? {};
    const last = turn ? [turn, ...calls].map((each) => taintOf(run, each)) : [];
    return exposed(union([...last, shownTo(run, step)]), step);
  },
  children: {
    grows: true,
    group: (_, step) => planGroup(step, invariant(step.record.inside?.plan, `the turns of ${step.id}`), {}),
    mayHold: planOfOffer,
    ended,
    setAside: (merge, step) => carrySteps(merge, step, step.spec),
    carry(merge, step, _, next) {
      if (openingOf(next.action) === openingOf(step.spec.action))
        return { fits: true, goesOn: true, merge: () => carrySteps(merge, step, next) };
      const refusal =
        'has begun its conversation, so its prompt cannot be changed. Resume --from it, or give the new step a new id.';
      return { fits: false, goesOn: false, refusal };
    },
  },
};
