/** What one part of a plan may change, and where it may stop to ask. */
import { type Effect, effectWith, type ToolFacts } from '../../protocol.js';
import { type Coverage, isGuarded } from '../steering/follow.js';
import type { ToolFinder } from '../steering/offered.js';
import { type ForeseenGate, gateOfGuard, gatesOf, gatesOfOffer, unlessCovered } from './gates.js';
import type { Part } from './unfold.js';

interface Place {
  step_id: string;
  /** Where the step is an agent: the step of a plan that it may run, as `PLAN/STEP`. */
  via?: string;
}

export type ExplainedWrite = Place & { tool: string; effect: Effect; undo: string | null };

/** `undo` says that the gate is on the step's undo call. */
export type ExplainedGate = Place & ForeseenGate & { tool: string | null; undo: boolean };

interface Known {
  factsOf: (tool: string) => ToolFacts;
  toolsOf: ToolFinder;
  coverage: Coverage;
  rollback: boolean;
}

function placeOf({ id, agent }: Part): Place {
  return agent === undefined ? { step_id: id } : { step_id: agent, via: id.slice(agent.length + 1) };
}

export function writesOf(part: Part, { factsOf, toolsOf }: Known): ExplainedWrite[] {
  const { step, action } = part;
  const effectOf = (facts: ToolFacts): Effect => {
    if (action.model !== 'agent') return step.effect ?? effectWith(facts, step.args);
    // An agent may have a read save its result.
    return facts.saving ? 'write' : facts.effect;
  };
  return toolsOf(action).flatMap((tool) => {
    const effect = effectOf(factsOf(tool));
    return effect === 'read' ? [] : [{ ...placeOf(part), tool, effect, undo: step.undo?.tool ?? null }];
  });
}

export function gatesOn(part: Part, { factsOf, toolsOf, coverage, rollback }: Known): ExplainedGate[] {
  const { step, action, scope, flow } = part;
  const guarded = flow?.calls.filter((call) => isGuarded(call, coverage)) ?? [];
  // No other approval answers the guard.
  const on = (tool: string | null, undo: boolean, gates: ForeseenGate[]): ExplainedGate[] => {
    const isSteered = guarded.some((call) => call.tool === tool && call.undo === undo);
    const byGuard = isSteered ? [gateOfGuard(tool === null ? undefined : factsOf(tool).targets)] : [];
    return [...byGuard, ...gates].map((gate) => ({ ...placeOf(part), tool, undo, ...gate }));
  };
  const { callee } = action;
  const gates = gatesOf(step, callee === null ? undefined : factsOf(callee), scope);
  const offered = action.model === 'agent' ? toolsOf(action) : [];
  const onCalls = [
    ...on(callee, false, gates),
    ...offered.flatMap((tool) => on(tool, false, gatesOfOffer(factsOf(tool)))),
  ];
  const { undo } = step;
  if (!undo || !rollback) return onCalls;
  // An approval covers the undo that it showed.
  return [...onCalls, ...on(undo.tool, true, unlessCovered(gatesOf(undo, factsOf(undo.tool), scope), gates))];
}
