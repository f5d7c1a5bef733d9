/** An agent's steps lie in rounds: a turn, and then one step for each call that the model chose in it. */
import { type ChosenCall, isJsonObject, type Json } from '../../protocol.js';
import type { ActionOf } from '../kinds/kind.js';
import { outputOf } from '../run/names.js';
import { invariant, type Step } from '../run/run.js';

export type AgentStep = Step<ActionOf<'agent'>>;

export interface Round {
  turn: Step;
  calls: Step[];
}

function isAgent(step: Step | null): step is AgentStep {
  return step?.spec.action.kind === 'agent';
}

export function agentOf({ id, group: { owner } }: Step): AgentStep {
  return invariant(isAgent(owner) ? owner : undefined, `the agent of ${id}`);
}

export function isTurn({ spec }: Step): boolean {
  return spec.role === 'turn';
}

/** The last round that begins before `end`, as far as it lies before that. */
export function lastRound(steps: Step[], end = steps.length): Round | undefined {
  for (let at = end - 1; at >= 0; at--) {
    const turn = steps[at];
    if (turn && isTurn(turn)) return { turn, calls: steps.slice(at + 1, end) };
  }
  return undefined;
}

/** For a turn, the round that it hears of. For a call, its own round so far. */
export function roundBefore({ group, rank }: Step): Round | undefined {
  return lastRound(group.steps, rank.at(-1));
}

/** What a completed turn chose. */
export function choiceOf(turn: Step): { calls: ChosenCall[]; answer: Json } {
  const output = outputOf(turn);
  const { calls, answer = null } = isJsonObject(output) ? output : {};
  return { calls: Array.isArray(calls) ? calls.map(readCall) : [], answer };
}

function readCall(call: Json, at: number): ChosenCall {
  const { id, tool, plan, args, fault } = isJsonObject(call) ? call : {};
  const { type, message } = isJsonObject(fault) ? fault : {};
  return {
    id: typeof id === 'string' ? id : `call_${at}`,
    ...(typeof plan === 'string' ? { plan } : { tool: typeof tool === 'string' ? tool : '' }),
    args: isJsonObject(args) ? args : {},
    ...(typeof type === 'string' && typeof message === 'string' && { fault: { type, message } }),
  };
}
