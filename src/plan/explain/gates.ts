/** Foresees whether a call will ask for approval. The policy comes first, then the plan, then the tool's default. */
import { isTrue, type Scope } from '../../expression/index.js';
import {
  type Gate,
  type GateReason,
  type JsonObject,
  type Quorum,
  savedAs,
  savingIn,
  type ToolFacts,
} from '../../protocol.js';
import type { CompiledStep } from '../compiled.js';
import { quote } from '../wording.js';
import { foresee, foreseeEach, partlyKnown } from './foresight.js';

export interface ForeseenGate {
  source: GateReason;
  /** The condition that only the run can settle, which for the guard is in words; null if it is sure to ask. */
  when: string | null;
  /** These three are set if it says who must approve, or how many. */
  approvers?: string[] | null;
  count?: number;
  not_starter?: boolean;
}

/** The gates that may hold a call, up to the first that is sure to, and each quorum that may. */
export function gatesOf(
  call: Pick<CompiledStep, 'args' | 'approval'>,
  facts: ToolFacts | undefined,
  scope: Scope,
): ForeseenGate[] {
  const byPlan = call.approval !== undefined && anyOf([call.approval.when ?? 'True'], scope);
  const { args = {} } = call;
  const namesOf = (seen: JsonObject): Scope => ({ args: partlyKnown(foreseeEach(seen, scope)) });
  const gates = gatesAmong(facts?.gate, facts?.gate ? namesOf(args) : {}, byPlan, call.approval?.quorum);
  const saving = savingIn(facts, args);
  const saved = saving ? gatesAmong(saving.gate, namesOf(savedAs(saving, args)), false) : [];
  return [...gates, ...unlessCovered(saved, gates)];
}

/** The gates on a call that an agent chooses. It may give any arguments, and so have a read save its result. */
export function gatesOfOffer({ gate, saving }: ToolFacts): ForeseenGate[] {
  const gates = gatesOfTool(gate);
  if (!saving) return gates;
  const saves = `args.get('${saving.argument}')`;
  const saved = gatesOfTool(saving.gate).map(({ when, ...rest }) => ({
    ...rest,
    when: when === null ? saves : `${saves} and (${when})`,
  }));
  return [...gates, ...unlessCovered(saved, gates)];
}

/** Only the run knows what a model has read, and what it names. */
export function gateOfGuard(targets: string[] | undefined): ForeseenGate {
  const unnamed = targets ? `, and its prompt does not name the call's ${targets.map(quote).join(' or ')}` : '';
  return { source: 'untrusted', when: `its model has read outside text${unnamed}` };
}

/** One approval answers all plain gates, while each quorum wants its own. */
export function unlessCovered(gates: ForeseenGate[], before: ForeseenGate[]): ForeseenGate[] {
  return before.some(({ when }) => when === null) ? gates.filter(({ count }) => count !== undefined) : gates;
}

/** Likewise for a call whose arguments could be any. */
export function gatesOfTool(gate: Gate | undefined): ForeseenGate[] {
  return gatesAmong(gate, {}, false);
}

function gatesAmong(gate: Gate | undefined, names: Scope, byPlan: boolean | string, own?: Quorum): ForeseenGate[] {
  const { approve = [], quorums = [] } = gate ?? {};
  const plain = approve.filter((when) => !quorums.some((quorum) => quorum.when === when));
  const conditions = [
    ...quorums.map((quorum) => ['policy', anyOf([quorum.when], names), quorum] as const),
    ['policy', anyOf(plain, names), undefined],
    ['plan', byPlan, own],
    ['default', gate?.byDefault === true && negated(anyOf(gate.trust, names)), undefined],
  ] as const;
  const gates: ForeseenGate[] = [];
  for (const [source, condition, quorum] of conditions) {
    if (condition === false) continue;
    const who = quorum && {
      approvers: quorum.approvers ?? null,
      count: quorum.count,
      not_starter: !!quorum.notStarter,
    };
    gates.push(...unlessCovered([{ source, when: condition === true ? null : condition, ...who }], gates));
  }
  return gates;
}

/** Whether any condition holds, or else the text of those that are still open. */
function anyOf(conditions: string[], scope: Scope): boolean | string {
  const results = conditions.map((when) => foresee(() => isTrue(when, scope)));
  if (results.includes(true)) return true;
  const open = conditions.filter((_, index) => results[index] === undefined);
  return open.length > 0 && open.join(' or ');
}

function negated(condition: boolean | string): boolean | string {
  return typeof condition === 'string' ? `not (${condition})` : !condition;
}
