/**
 * No planner or agent moves a call out from under a gate: what had one in any revision keeps it in what they write.
 *
 * Once one of them has revised the plan, any step "may be machine-written", and the run's memory of gates applies:
 *
 *   its tool or named plan   is gated unless
 *   had a gate of its own    a person made that gate conditional, and the step is still as that person wrote it
 *   stood inside a gate      the step is still as a person wrote it, is still inside a person's gate, or was shown
 *                            in an approval
 */
import type { CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import { own } from '../../protocol.js';
import { actionKindOf, revisionOf, type Run, type Step } from '../run/run.js';
import { isLeftOut, withAncestors } from '../run/tree.js';
import { has, Rule } from '../versions/rules.js';

/** The name of the gate on a sub-plan that the planner writes. */
export const goalGate = 'goal';

/** Notes the gates of a plan that has come into effect, and of the named plans. */
export function rememberPlans(run: Run, root: CompiledPlan): void {
  remember(run, root, !run.state.machineWritten);
  for (const { plan } of Object.values(run.state.plan.named)) remember(run, plan, true);
}

/** Notes the gates in and around the sub-plan that the planner has written for a step, if it has. */
export function rememberWritten(run: Run, step: Step): void {
  const { written, plan } = step.record.inside ?? {};
  if (!written || !plan) return;
  remember(run, plan, false);
  if (withAncestors(step).some(({ spec, record }) => spec.approval ?? record.attempt.approved))
    enclose(run, plan, new Set());
}

/** Notes which steps are a person's, before a planner or an agent revises that person's plan. */
export function rememberPersonal({ state, root }: Run): void {
  if (state.machineWritten) return;
  const listed = root.steps.filter(({ record }) => !record.leftOut);
  state.personal = Object.fromEntries(listed.map(({ spec }) => [spec.digest, true]));
}

function remember(run: Run, plan: CompiledPlan, isPersonal: boolean): void {
  for (const step of plan.steps) {
    const kind = actionKindOf(run, step);
    // With no named plans to look in, this finds only an inline one.
    const inline = kind.children?.planOf?.(step.action, {});
    if (inline) remember(run, inline, isPersonal);
    if (!step.approval) continue;
    encloseChildren(run, step, new Set());
    const name = kind.gateName(step.action);
    if (name === undefined) continue;
    const conditional = (run.state.gates[name] ??= {});
    if (isPersonal && step.approval.when !== undefined) conditional[`step ${step.digest}`] = true;
  }
}

/** The plan that a step holds or names, or for an agent one of all that it could do. */
export function planInside(run: Run, step: CompiledStep): CompiledPlan | undefined {
  const { children } = actionKindOf(run, step);
  return children?.planOf?.(step.action, run.state.plan.named) ?? children?.mayHold?.(run.state, step.action);
}

function encloseChildren(run: Run, step: CompiledStep, seen: Set<CompiledPlan>): void {
  const plan = planInside(run, step);
  if (plan && !seen.has(plan)) enclose(run, plan, seen.add(plan));
}

function enclose(run: Run, plan: CompiledPlan, seen: Set<CompiledPlan>): void {
  for (const step of plan.steps) {
    const name = actionKindOf(run, step).gateName(step.action);
    if (name !== undefined) run.state.enclosed[name] = true;
    encloseChildren(run, step, seen);
  }
}

/** The steps around a step, the nearest first. An undo stands where its step does. */
export function ownersOf(step: Step): Step[] {
  return withAncestors(step.undoes ?? step).slice(1);
}

function authorInside(owner: Step): 'person' | 'planner' | undefined {
  return owner.kind.children?.authorOf?.(owner);
}

export function isPlannersWork(step: Step): boolean {
  const { owner } = (step.undoes ?? step).group;
  return owner !== null && (authorInside(owner) === 'planner' || isPlannersWork(owner));
}

/** A planner or an agent may have written it. A step that a person's revision leaves unlisted is not that person's. */
function mayBeMachineWritten(run: Run, step: Step): boolean {
  const { machineWritten, personal } = run.state;
  const isLeftOver = personal !== undefined && has(run, Rule.gatesFollowCalls) && isLeftOut(step.undoes ?? step);
  return machineWritten || isLeftOver || isPlannersWork(step);
}

/** It stands where and as a person last wrote it. */
function isAsPersonWroteIt(run: Run, step: Step): boolean {
  if (!mayBeMachineWritten(run, step)) return true;
  const line = withAncestors(step.undoes ?? step);
  const top = line.pop()?.spec.digest ?? '';
  const isListedInside = line.every(({ record }) => !record.leftOut);
  return isListedInside && !isPlannersWork(step) && own(run.state.personal ?? {}, top) === true;
}

/** A person's condition on a gate stands while a planner has changed neither the step nor what is around it. */
function keepsCondition(run: Run, step: Step, conditional: Record<string, true>): boolean {
  if (!conditional[`step ${step.spec.digest}`]) return false;
  if (!has(run, Rule.gatesFollowCalls)) return true;
  // A named plan is written for whatever inputs it is given.
  return isAsPersonWroteIt(run, step) || ownersOf(step).map(authorInside).find(Boolean) === 'person';
}

/** It is still inside a gate that a person wrote, or an approval has shown it. */
function isCovered(run: Run, step: Step): boolean {
  const owners = ownersOf(step);
  if (owners.some((owner) => owner.spec.approval && isAsPersonWroteIt(run, owner))) return true;
  for (const owner of owners) {
    const { approved, outgrown } = owner.record.attempt;
    if (approved && !outgrown) return true;
    // An approval further out was given before the planner wrote this.
    if (authorInside(owner) === 'planner') return false;
  }
  return run.state.approvedRevision === revisionOf(run);
}

/** Whether a step is gated for what stood in an earlier plan, whatever it says itself. */
export function keepsGate(run: Run, step: Step): boolean {
  const { gates, enclosed } = run.state;
  if (!mayBeMachineWritten(run, step)) return false;
  const name = step.kind.gateName(step.spec.action);
  if (name === undefined || (name === goalGate && !has(run, Rule.plansNeedApproval))) return false;
  const conditional = own(gates, name);
  if (conditional) return !keepsCondition(run, step, conditional);
  const wasEnclosed = own(enclosed, name) === true && has(run, Rule.gatesFollowCalls);
  return wasEnclosed && !isAsPersonWroteIt(run, step) && !isCovered(run, step);
}

export function plansNeedApproval(run: Run): boolean {
  if (run.state.plan.settings.rolling?.approval) return true;
  return has(run, Rule.plansNeedApproval) && own(run.state.gates, goalGate) !== undefined;
}
