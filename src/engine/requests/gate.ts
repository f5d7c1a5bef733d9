/** Whether a step needs approval, and whose: by the guard, by the policy, by its plan, or by its tool's default. */
import { expandText, isTrue } from '../../expression/index.js';
import {
  type Gate,
  type GateReason,
  type JsonObject,
  own,
  type Person,
  type QuorumRule,
  type RequestGate,
  savedAs,
  savingIn,
  type ToolFacts,
} from '../../protocol.js';
import { steererOf, steeringOf } from '../guard/steering.js';
import { baseNames, stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { failStep } from '../steps/failure.js';
import { toolOf } from '../steps/moves.js';
import { has, Rule } from '../versions/rules.js';
import { keepsGate } from './kept-gates.js';
import { keptQuorums } from './kept-quorums.js';
import { actionOf, openRequest } from './requests.js';
import { areMet, type CallQuorum, gateOf, joined, withApproval } from './tally.js';

function factsOf(run: Run, step: Step): ToolFacts | undefined {
  const tool = step.kind.call?.tool(step.spec.action);
  return tool === undefined ? undefined : own(run.state.environment.tools, tool);
}

/** The tool of a registered undo may be one that the plan never names. */
function rulesOf(run: Run, step: Step): QuorumRule[] | undefined {
  const registered = step.undoes?.record.ledger.undo?.registered;
  const facts = factsOf(run, step);
  return facts || registered?.tool !== toolOf(step.spec) ? facts?.gate?.quorums : registered.quorums;
}

/** An approval that only showed an undo does not meet that undo's own quorum. */
export function mayBeGated(run: Run, step: Step): boolean {
  const { approved, quorums } = step.record.attempt;
  if (approved && (quorums || !step.undoes)) return false;
  const facts = factsOf(run, step);
  const saved = savingIn(facts, step.spec.args)?.gate;
  if ((quorums ?? rulesOf(run, step) ?? saved?.quorums) !== undefined || keptQuorums(run, step).length > 0) return true;
  return (
    !approved &&
    ((step.spec.approval ?? facts?.gate ?? saved ?? steererOf(run, step)) !== undefined || keepsGate(run, step))
  );
}

/** What the policy and the tool ask of a call. A condition that cannot be evaluated errs on the side of asking. */
function askedOf(run: Run, gate: Gate | undefined, rules: QuorumRule[] | undefined, args: JsonObject): Asked {
  const holds = (when: string, onError: boolean): boolean => {
    const result = tryField('when', () => isTrue(when, { ...baseNames(run), args }));
    return result.error ? onError : result.value;
  };
  const quorums = (rules ?? []).flatMap(({ when, ...quorum }): CallQuorum[] =>
    holds(when, true) ? [{ ...quorum, reason: 'policy' }] : [],
  );
  return {
    policy: quorums.length > 0 || gate?.approve.some((when) => holds(when, true)) === true,
    default: gate?.byDefault === true && !gate.trust.some((when) => holds(when, false)),
    quorums,
  };
}

type Asked = Record<'policy' | 'default', boolean> & { quorums: CallQuorum[] };

function askedByConfig(run: Run, step: Step): Asked {
  const [facts, args] = [factsOf(run, step), step.record.attempt.args ?? {}];
  const saving = savingIn(facts, args);
  const asItself = askedOf(run, facts?.gate, rulesOf(run, step), args);
  if (!saving) return asItself;
  const asSaved = askedOf(run, saving.gate, saving.gate?.quorums, savedAs(saving, args));
  return {
    policy: asItself.policy || asSaved.policy,
    default: asItself.default || asSaved.default,
    quorums: [...asItself.quorums, ...asSaved.quorums],
  };
}

function defaultMessage({ id, spec, undoes }: Step): string {
  const what = toolOf(spec) ?? id;
  return undoes ? `Undo ${id} with ${what}?` : `Run ${what}?`;
}

function whySteered(run: Run, step: Step): string {
  const lack = factsOf(run, step)?.targets ? 'its prompt does not name the target' : 'the tool names no targets';
  return `A model that had read outside text had a hand in this call, and ${lack}.`;
}

/** The gates on a step's call, the weightiest reason first. It throws what the plan's expressions do. */
function gatesOf(run: Run, step: Step, isSteered: boolean): { gates: RequestGate[]; quorums: CallQuorum[] } {
  const { approval } = step.spec;
  const asked = askedByConfig(run, step);
  const isKept = keepsGate(run, step);
  const isOwn =
    approval !== undefined &&
    (!isKept || approval.quorum !== undefined) &&
    (approval.when === undefined || isTrue(approval.when, stepNames(run, step)));
  const itsOwn: CallQuorum[] = isOwn && approval.quorum ? [{ ...approval.quorum, reason: 'plan' }] : [];
  const quorums = joined(asked.quorums, itsOwn, keptQuorums(run, step), step.record.attempt.quorums);
  const isSet: Record<GateReason, boolean> = {
    untrusted: isSteered,
    policy: asked.policy,
    plan: isKept || isOwn,
    default: asked.default,
  };
  const gates = (['untrusted', 'policy', 'plan', 'default'] as const).flatMap((reason): RequestGate[] => {
    const named = quorums.filter((quorum) => quorum.reason === reason).map((quorum) => gateOf(run, quorum));
    return named.length === 0 && isSet[reason] ? [{ reason }] : named;
  });
  return { gates, quorums };
}

/**
 * Says whether a step whose arguments are resolved may act. If not, it now waits for approval, or has failed. One that
 * has an approval asks only its quorums. `author` has just changed the call, and so approves it.
 */
export function passesGate(run: Run, step: Step, author?: Person): boolean {
  const { approval } = step.spec;
  const { attempt } = step.record;
  const steering = steeringOf(run, step);
  const found = tryField('approval', () => {
    const { gates, quorums } = gatesOf(run, step, steering !== undefined);
    const [first] = gates;
    if (!first || (attempt.approved && quorums.length === 0)) return null;
    const text = approval?.message;
    const asked = text === undefined ? defaultMessage(step) : expandText(text, stepNames(run, step));
    // That model may have written the question, too.
    const message = steering ? `${asked} ${whySteered(run, step)}` : asked;
    return { gates: withApproval(gates, author), quorums, message, reason: first.reason, action: actionOf(run, step) };
  });
  if (found.error) failStep(run, step, found.error);
  if (found.error || !found.value) return !found.error;

  const { gates, quorums, ...question } = found.value;
  if (quorums.length > 0) Object.assign(attempt, { quorums, approved: undefined });
  if (steering) attempt.steered = true;
  const excludesStarter = quorums.some(({ notStarter }) => notStarter);
  if (excludesStarter) run.state.excludesStarter = true;
  if (excludesStarter && !run.state.authors) {
    const message =
      'Its gate has `not_starter`, and somebody who was not verified has started, revised or resumed this run. Start a new run, with DPLAN_TOKEN set.';
    failStep(run, step, { type: 'denied', message });
    return false;
  }
  if (quorums.length > 0 && areMet(gates)) return (attempt.approved = true);
  // The message may speak of the call as the plan gave it.
  const edit = attempt.plannedArgs && { planned_args: attempt.plannedArgs };
  const context = steering ? { ...steering, ...edit } : edit;
  const shown = has(run, Rule.gatesAreListed) && { gates, context };
  openRequest(run, step, { kind: 'approval', ...question, ...shown, timeoutMs: approval?.timeoutMs });
  return false;
}
