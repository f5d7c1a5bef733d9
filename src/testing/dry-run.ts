/** Runs a plan in memory with its reads made for real, and lists the calls that it would make besides. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareRun } from '../activities/checked-plan.js';
import { checkDecision } from '../activities/decision.js';
import type { Catalog } from '../catalog/index.js';
import { turnQueue } from '../catalog/policy.js';
import type { Event, Run, TurnCommand } from '../engine/index.js';
import { limits } from '../limits.js';
import { PlanError } from '../plan/index.js';
import type { DryRun } from '../protocol/dry-run.js';
import { roleId, undoId } from '../protocol/logs.js';
import {
  allowsRetry,
  type CallResult,
  type FeedbackContext,
  type GateReason,
  isAction,
  type JsonObject,
  type JudgeQuestion,
  type JudgeReply,
  type PlannerReply,
  type Reconciliation,
  type Request,
  type Spelling,
  takesResult,
} from '../protocol.js';
import { decisionOn, wantedBy } from './deciding.js';
import { Gates } from './gates.js';
import { resourcesOf } from './jobs.js';
import { play, type Played } from './play.js';
import { Reads } from './reads.js';
import type { Calling, World } from './world.js';

class DryWorld implements World {
  readonly calls: DryRun['calls'] = [];
  readonly gates = new Map<string, GateReason[]>();
  readonly failedReads: DryRun['failed_reads'] = [];
  made = 0;
  private readonly reads: Reads;
  private readonly asked = new Gates();
  private readonly answered = new Set<string>();
  /** By queue: when its next call may be made. */
  private readonly turns = new Map<string, number>();
  private hasCalled = false;
  private hasPassedOver = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly signal?: AbortSignal,
  ) {
    this.reads = new Reads(catalog, signal);
  }

  async call(call: Calling): Promise<CallResult | null> {
    const { stepId, isUndo, feedback, attempt } = call;
    const gates = this.asked.on(call);
    if (gates.length > 0 || isUndo || !this.reads.isRead(call)) return this.list(call, gates);
    // What a step polls for, or fails to find, may be the effect of a write that was not made.
    if (this.answered.has(stepId) && feedback === undefined) return this.passOver();
    const result = await this.reads.call(call);
    const { outcome } = result;
    if (outcome.kind === 'returned') this.answered.add(stepId);
    this.made += result.calls;
    this.hasCalled = true;
    if (outcome.kind !== 'threw' || !this.followsWrite(call)) return result;
    if (attempt === 1 && allowsRetry(outcome.error, 'read', undefined)) return result;
    this.failedReads.push({ step_id: stepId, message: outcome.error.message });
    return this.passOver();
  }

  private followsWrite({ tool }: Calling): boolean {
    return !isAction(tool) && this.calls.length > 0;
  }

  private async list({ stepId, tool, args, isUndo }: Calling, gates: GateReason[]): Promise<CallResult | null> {
    const message = await checkDecision({ catalog: this.catalog }, { tool, args });
    if (message !== null) return { outcome: { kind: 'refused', error: { type: 'invalid_args', message } }, calls: 0 };
    this.calls.push({ step_id: stepId, tool, args, gated: gates.length > 0, ...(isUndo && { undo: true }) });
    if (gates.length > 0) this.gates.set(isUndo ? undoId(stepId) : stepId, gates);
    return this.passOver();
  }

  private passOver(): null {
    this.hasPassedOver = true;
    return null;
  }

  reconcile = (): Promise<Reconciliation> => Promise.resolve({ kind: 'unsure', message: null });
  judge = (question: JudgeQuestion): Promise<JudgeReply> => this.reads.judge(question);
  outwaits = (): boolean => false;

  plan(context: FeedbackContext, timeoutMs: number, tokensLeft: number): Promise<PlannerReply> {
    if (this.hasPassedOver && context.plan !== null)
      return Promise.resolve({
        answer: { give_up: 'A dry run cannot tell it what came of the calls that were not made.' },
      });
    return this.reads.plan(context, timeoutMs, tokensLeft);
  }

  /** An approval only lets the run go on to the calls, which are then not made. */
  answer(request: Request, run: Run): Event | undefined {
    const { kind, step_id: stepId } = request;
    if (stepId === null) return undefined;
    this.asked.note(request, run);
    if (kind === 'approval') return decisionOn(request, { decision: 'approve' }, randomUUID(), wantedBy(request));
    if (!takesResult(request)) return undefined;
    this.passOver();
    return { type: 'passed_over', stepId };
  }

  /** The policy's rates hold for real calls, within this one run. */
  async awaitTurn({ queue, tool }: TurnCommand): Promise<void> {
    const { config } = this.catalog;
    const rate = config.policy.throttle.find((entry) => turnQueue(config, entry) === queue);
    if (!rate || this.catalog.facts(tool).effect !== 'read') return;
    const wait = Math.min((this.turns.get(queue) ?? 0) - Date.now(), limits.testing.dryRunMs);
    if (wait > 0) await sleep(wait, null, { signal: this.signal });
    this.turns.set(queue, Date.now() + (1000 * rate.seconds) / rate.calls);
  }

  /** A real service gets a moment between retries and between rounds. */
  async awaitTime(ms: number): Promise<void> {
    if (this.hasCalled) await sleep(Math.min(ms, limits.testing.dryWaitMs), null, { signal: this.signal });
    this.hasCalled = false;
  }
}

/** A step with others inside stands for itself only if it may have added more of them. */
function unknownOf({ run, report }: Played, calls: DryRun['calls']): string[] {
  const listed = new Set(calls.map(({ step_id, undo }) => (undo ? undoId(step_id) : step_id)));
  const steps = report.steps.flatMap(({ id }) => run.steps.get(id) ?? []);
  const unknown = steps.filter(({ record, inner, kind }) =>
    inner ? record.attempt.unknown === 'output' && kind.children?.grows : record.attempt.unknown,
  );
  const undos = steps.filter(({ record }) => record.ledger.undo?.record?.attempt.unknown);
  const rounds = run.state.plan.settings.rolling && run.state.hasUnknowns ? [roleId('planner')] : [];
  return [...unknown.map(({ id }) => id), ...undos.map(({ id }) => undoId(id)), ...rounds].filter(
    (id) => !listed.has(id),
  );
}

function stopOf({ report, halt }: Played): DryRun['stopped'] {
  const { status, requests, error, stopped_at_step, steps } = report;
  if (status === 'completed') return null;
  const [request] = requests;
  const failed = stopped_at_step ?? steps.findLast((step) => step.status === 'failed')?.id ?? null;
  return {
    status,
    step_id: request ? request.step_id : failed,
    message: halt ?? request?.message ?? error?.message ?? status,
  };
}

export interface DryRunOptions {
  inputs?: JsonObject;
  spelling?: Spelling;
  by?: string;
  signal?: AbortSignal;
}

/** `plan` may be a name. Throws a PlanError if a run of it would be refused. */
export async function dryRun(catalog: Catalog, plan: unknown, options: DryRunOptions): Promise<DryRun> {
  const { inputs = {}, spelling, by = 'somebody', signal } = options;
  const prepared = prepareRun(resourcesOf(catalog), plan, inputs, spelling);
  if ('diagnostics' in prepared) throw new PlanError(prepared.diagnostics);
  const world = new DryWorld(catalog, signal);
  const runId = `dry-run-${randomUUID()}`;
  const played = await play(
    { catalog, prepared, runId, startedAt: Date.now(), startedBy: by, mostMs: limits.testing.dryRunMs, signal },
    world,
  );
  const { calls, gates, made, failedReads } = world;
  const { tokens, cost_usd } = played.report.metrics;
  return {
    calls,
    gates: Object.fromEntries(gates),
    unknown: unknownOf(played, calls),
    failed_reads: failedReads,
    reads: made,
    usage: { tokens, cost_usd },
    stopped: stopOf(played),
  };
}
