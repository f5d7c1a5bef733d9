/** A tool that had a gate in any revision keeps it in whatever a planner or an agent writes. */
import type { CompiledPlan, CompiledStep } from '../plan/compiled.js';
import { isAction, own } from '../protocol.js';
import type { Run, Step } from './run.js';
import type { RunState } from './state.js';

/** The prefix keeps every name an ordinary key. */
function gateName({ action }: CompiledStep): string | undefined {
  if (action.kind === 'tool') return `tool ${action.tool}`;
  if (action.kind === 'plan') return 'name' in action ? `plan ${action.name}` : undefined;
  return isAction(action.kind) ? `kind ${action.kind}` : undefined;
}

/** `trusted` plans are a person's: their conditional gates stay conditional for as long as the step is unchanged. */
export function rememberGates(state: RunState, plan: CompiledPlan, trusted: boolean): void {
  for (const step of plan.steps) {
    if ('inline' in step.action) rememberGates(state, step.action.inline, trusted);
    const name = step.approval && gateName(step);
    if (name === undefined) continue;
    const conditional = (state.gates[name] ??= {});
    if (trusted && step.approval?.when !== undefined) conditional[`step ${step.digest}`] = true;
  }
}

function isBound(run: Run, step: Step): boolean {
  const { owner } = (step.undoes ?? step).group;
  return owner ? owner.record.written !== undefined || isBound(run, owner) : run.state.bound;
}

export function keepsGate(run: Run, step: Step): boolean {
  const name = gateName(step.spec);
  const conditional = name === undefined ? undefined : own(run.state.gates, name);
  return conditional !== undefined && !conditional[`step ${step.spec.digest}`] && isBound(run, step);
}
