import type { CountedStep, ReportWith } from '../../protocol/overview.js';
import type { Metrics, Report, StepReport, StepUsage, Usage } from '../../protocol.js';
import { waitOf } from '../locks/claims.js';
import { outputOf } from '../run/names.js';
import { iso, revisionOf, type Group, type Run, type Step } from '../run/run.js';
import { errorOf } from '../steps/ledger.js';
import { toolOf } from '../steps/moves.js';
import { isSuperseded, skipReasonOf, statusOfStep } from '../steps/record.js';
import { has, Rule } from '../versions/rules.js';
import { openRequests, progressOf, statusOf } from './status.js';

function isoOrNull(time: number | undefined): string | null {
  return time === undefined ? null : iso(time);
}

export function needsOf({ id, spec, index }: Step): string[] {
  return index === undefined ? spec.needs.map((need) => id.slice(0, -spec.id.length) + need) : [];
}

function attemptsBegun(run: Run, { id, record: { phase, attempt } }: Step): number {
  return (attempt.count ?? 0) + (phase.name === 'working' && !run.turns.has(id) ? 1 : 0);
}

function undoOf({ record }: Step): StepReport['undo'] {
  const undo = record.ledger.undo?.record;
  return undo ? { status: statusOfStep(undo), error: errorOf(undo) ?? null } : null;
}

function countedStep(run: Run, step: Step): CountedStep {
  const { id, record } = step;
  const superseded = isSuperseded(record) || undefined;
  return { id, status: statusOfStep(record), attempts: attemptsBegun(run, step), undo: undoOf(step), superseded };
}

export function stepReport(run: Run, step: Step): StepReport {
  const { spec, record } = step;
  const { phase, attempt } = record;
  const undo = record.ledger.undo?.record;
  return {
    id: step.id,
    description: spec.description ?? null,
    kind: spec.action.kind,
    tool: toolOf(spec),
    args: attempt.args ?? spec.args ?? {},
    status: statusOfStep(record),
    output: outputOf(step),
    error:
      errorOf(record) ??
      (phase.name === 'sleeping' && attempt.trouble ? { type: 'storage', message: attempt.trouble } : null),
    skip_reason: skipReasonOf(record),
    attempts: attemptsBegun(run, step),
    judgments: attempt.judgments ?? [],
    undo: undoOf(step),
    started_at: isoOrNull(attempt.startedAt),
    finished_at: isoOrNull('at' in phase ? phase.at : undefined),
    ...(has(run, Rule.originIsReported) && { needs: needsOf(step) }),
    ...(phase.name === 'locking' && waitOf(attempt.lock)),
    ...(undo?.phase.name === 'locking' && waitOf(undo.attempt.lock)),
    ...(isSuperseded(record) && { superseded: true }),
    ...(attempt.usage && { usage: usageOf(attempt.usage) }),
  };
}

function usageOf({ model, tokens, inputTokens = 0, costUsd }: Usage): StepUsage {
  return { model: model ?? null, input_tokens: inputTokens, output_tokens: tokens - inputTokens, cost_usd: costUsd };
}

function rowsOf<Row>(run: Run, group: Group, rowOf: (run: Run, step: Step) => Row, rows: Row[]): Row[] {
  for (const step of group.steps) {
    rows.push(rowOf(run, step));
    if (step.inner) rowsOf(run, step.inner, rowOf, rows);
  }
  return rows;
}

function ratio(part: number, whole: number): number {
  return whole > 0 ? Math.round((100 * part) / whole) / 100 : 0;
}

function metricsOf(run: Run, steps: CountedStep[]): Metrics {
  const completed = steps.filter((step) => step.status === 'completed').length;
  const { replans, formerAttempts } = run.state.spent;
  const { latencyMs, timed } = run.tally;
  return {
    steps_planned: steps.length,
    steps_completed: completed,
    steps_failed: steps.filter((step) => step.status === 'failed').length,
    attempts: steps.reduce((sum, step) => sum + step.attempts, formerAttempts),
    replans,
    tokens: run.state.spent.tokens,
    cost_usd: run.state.spent.costUsd,
    total_latency_ms: Math.round(latencyMs),
    mean_step_ms: Math.round(ratio(latencyMs, timed)),
    success_rate: ratio(completed, steps.length),
    replan_rate: ratio(replans, steps.length),
  };
}

export function reportOf(run: Run, now?: number): Report {
  return reportWith(run, rowsOf(run, run.root, stepReport, []), now);
}

/** Enough for a summary, at a fraction of a report's cost. */
export function countedReportOf(run: Run, now?: number): ReportWith<CountedStep> {
  return reportWith(run, rowsOf(run, run.root, countedStep, []), now);
}

function reportWith<Row extends CountedStep>(run: Run, steps: Row[], now: number | undefined): ReportWith<Row> {
  const { state } = run;
  const { root } = state.plan;
  const status = statusOf(run);
  return {
    run_id: state.runId,
    plan_id: root.id,
    goal: root.goal?.description ?? null,
    revision: revisionOf(run),
    status,
    success: status === 'completed',
    ...(has(run, Rule.inputsAreReported) && { inputs: run.root.scope.inputs }),
    ...(has(run, Rule.originIsReported) && {
      labels: state.labels ?? {},
      started_by: state.startedBy ?? { name: null, verified: false },
    }),
    ...(state.trigger && { trigger: state.trigger }),
    ...waitOf(state.lock),
    output: state.verdict?.output ?? null,
    error: state.verdict?.error ?? state.ending?.error ?? null,
    stopped_at_step: state.ending?.stepId ?? null,
    started_at: iso(state.startedAt),
    finished_at: isoOrNull(state.finishedAt),
    steps,
    requests: openRequests(run),
    decisions: state.decisions,
    revisions: state.revisions,
    criteria: (root.goal?.success_criteria ?? []).map(({ description }, at) => ({
      description,
      met: state.criteria[at] ?? null,
    })),
    progress: progressOf(run, now),
    metrics: metricsOf(run, steps),
  };
}
