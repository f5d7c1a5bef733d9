/** Puts a checked revision into effect. */
import { expandArgs } from '../../expression/index.js';
import { limits } from '../../limits/versioned.js';
import type { CompiledPlan, Revised } from '../../plan/compiled.js';
import { labelsProblem } from '../../protocol/labels.js';
import {
  canonicalJson,
  changedStep,
  type Diagnostic,
  isJsonObject,
  type JsonObject,
  type Labels,
} from '../../protocol.js';
import { noteWritten, pinTaints } from '../guard/revising.js';
import { planLockConflicts, releaseLostClaims } from '../locks/revising.js';
import { rememberPersonal, rememberPlans } from '../requests/kept-gates.js';
import { rememberQuorums } from '../requests/kept-quorums.js';
import { closeRequest, endReplan } from '../requests/requests.js';
import { stepNames, tryField } from '../run/names.js';
import { findStep, iso, log, revisionOf, type Run, type Step } from '../run/run.js';
import type { RunState } from '../run/state.js';
import { buildIndexes } from '../run/tree.js';
import { withdrawStretches } from '../sharing/withdrawal.js';
import { fixUndo, resultOf } from '../steps/ledger.js';
import { hasCompleted, isUnderWay, type StepRecord } from '../steps/record.js';
import { attemptsOf } from '../steps/retry.js';
import { has, Rule } from '../versions/rules.js';
import { type Author, noteAuthor, objectionsToAuthor } from './authors.js';
import { defaultWarnings } from './changed-inputs.js';
import { mergePlan, type Merge } from './merge.js';

export interface Authorship extends Author {
  feedback: string | null;
  /** The author is a planner or an agent. */
  machineWritten: boolean;
  redo?: ReadonlySet<Step>;
  stale?: ReadonlySet<Step>;
  samePlan?: boolean;
  /** All of the run's, where a resume changes some. */
  inputs?: JsonObject;
}

/** A revision as it would lie over the run. */
export interface Draft extends Authorship {
  revised: Revised;
  merge: Merge;
  root: CompiledPlan;
  records: StepRecord[];
  /** What stands in its way. */
  diagnostics: Diagnostic[];
}

export function draftRevision(run: Run, revised: Revised, authorship: Authorship): Draft {
  const { state } = run;
  const { machineWritten, redo = new Set<Step>(), stale = new Set<Step>(), samePlan = false } = authorship;
  const named = { ...state.plan.named, ...revised.plan.named };
  const additive = revised.done || (machineWritten && state.replan !== undefined && state.replan.reason !== 'failure');
  const merge: Merge = {
    ...{ run, revision: revisionOf(run) + 1, named, redo, stale, additive, samePlan },
    ...{ added: [], changed: [], dropped: [], unlisted: [], keptStale: [], dropsFailure: false },
    ...{ conflicts: [], warnings: [] },
  };
  for (const step of run.steps.values()) pin(run, step, named);
  if (run.models.size > 0 || state.written || (machineWritten && !samePlan)) pinTaints(run);
  const { plan: root, records } = mergePlan(merge, run.root, revised.plan.root);
  if (has(run, Rule.keptWorkIsTold))
    merge.warnings.push(...defaultWarnings(run, { ...root.inputs, ...(authorship.inputs ?? state.inputs) }, redo));
  merge.conflicts.push(...planLockConflicts(run, revised.plan));
  const conflicts = has(run, Rule.finishedWorkByField) ? [...new Set(merge.conflicts)] : merge.conflicts;
  const diagnostics = [
    ...objectionsToAuthor(run, authorship, revised),
    ...conflicts.map((message) => changedStep('steps', message)),
  ];
  return { ...authorship, revised, merge, root, records, diagnostics };
}

/** Puts a draft into effect, unless something stands in its way. */
export function applyRevision(run: Run, draft: Draft): Diagnostic[] {
  const { state } = run;
  const { by, feedback, machineWritten, revised, merge, root, records, diagnostics } = draft;
  const { named, additive, samePlan } = merge;
  if (diagnostics.length > 0) return diagnostics;
  withdrawStretches(run, 'the plan was revised');
  if (machineWritten) rememberPersonal(run);
  if (machineWritten && !samePlan) noteWritten(run, revised.plan.root);
  if (state.replan?.reason === 'failure') state.spent.replans++;
  endReplan(run, 'the plan was revised');
  const inputsBefore = canonicalJson(run.root.scope.inputs);
  const attemptsBefore = attemptsIn(run);
  const asking = [...run.requests.values()].flatMap(({ request }) => findStep(run, request.step_id ?? '') ?? []);
  const source = additive ? withEarlierSteps(revised.plan.source, state.plan.source) : revised.plan.source;
  // Only a person turns the guard off.
  const guard = (machineWritten || samePlan) && state.plan.settings.guard;
  const settings = { ...revised.plan.settings, ...(guard && { guard }) };
  state.plan = { ...revised.plan, source, root, settings, named };
  state.environment = {
    ...revised.environment,
    storeId: state.environment.storeId,
    tools: { ...state.environment.tools, ...revised.environment.tools },
  };
  state.throttles &&= undefined;
  relabel(state, revised.plan.labels);
  state.steps = records;
  state.inputs = draft.inputs ?? state.inputs;
  for (const { record } of run.steps.values()) if (record.leftOut === 'unlisted') record.leftOut = undefined;
  for (const record of merge.unlisted) record.leftOut ??= 'unlisted';
  state.machineWritten = machineWritten;
  state.criteria = [];
  state.judgedCriteria = {};
  state.rollingDone = revised.done || (samePlan && state.rollingDone);
  rememberPlans(run, revised.plan.root);
  const { claims } = run;
  Object.assign(run, buildIndexes(state, run.kindOf));
  releaseLostClaims(run, claims);
  state.spent.formerAttempts += attemptsBefore - attemptsIn(run);
  for (const old of asking) {
    const step = run.steps.get(old.id);
    if (step?.record === old.record) step.requestId = old.requestId;
    else closeRequest(run, old, 'the plan was revised');
  }
  const { revision, added, changed, dropped } = merge;
  const body = {
    revision,
    by,
    ...(draft.proof === 'verified' && { verified: true as const }),
    feedback,
    added,
    changed,
    dropped,
  };
  state.revisions.push({ ...body, at: iso(state.now) });
  rememberQuorums(run, canonicalJson(run.root.scope.inputs) !== inputsBefore);
  noteAuthor(run, draft, revised);
  log(run, { type: 'revision', ...body });
  for (const message of revised.warnings ?? []) log(run, { type: 'warning', step_id: null, message });
  for (const warning of merge.warnings.slice(0, limits.staleWarnings)) log(run, { type: 'warning', ...warning });
  return [];
}

/** A rolling round adds to the plan, so the plan that is shown keeps the rounds before it. */
function withEarlierSteps(source: JsonObject, earlier: JsonObject): JsonObject {
  const steps = [earlier.steps, source.steps].flat().filter(isJsonObject);
  return { ...source, steps: [...new Map(steps.map((step) => [step.id, step])).values()] };
}

/** A label that a revision leaves out stays, and so does one that the caller gave. */
function relabel(state: RunState, labels: Labels | undefined): void {
  const merged = labels && { ...state.labels, ...labels, ...state.givenLabels };
  if (merged && !labelsProblem(merged)) state.labels = merged;
}

function attemptsIn(run: Run): number {
  let attempts = 0;
  for (const step of run.steps.values()) attempts += attemptsOf(step);
  return attempts;
}

/** Pins down what finished work depends on, before the revision changes it under that work. */
function pin(run: Run, step: Step, named: Merge['named']): void {
  const { spec, kind, record, inner } = step;
  const { undo } = spec;
  kind.children?.pin?.(step, named);
  const hasRun = record.attempt.count ?? hasCompleted(record);
  if (!undo || inner || !hasRun || isUnderWay(record)) return;
  const resolved = tryField('undo', () =>
    expandArgs(undo.args, { ...stepNames(run, step), output: resultOf(record).output ?? null }),
  );
  if (resolved.error) return;
  const call = has(run, Rule.undosKeepTheirTool) && { tool: undo.tool, approved: record.attempt.approved };
  fixUndo(record, { ...resolved.value, ...call });
}
