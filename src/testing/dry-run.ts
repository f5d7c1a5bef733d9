/** Runs a plan in memory with its reads made for real, and lists the calls that it would make besides. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareRun } from '../activities/checked-plan.js';
import type { Catalog } from '../catalog/index.js';
import { turnQueue } from '../catalog/policy.js';
import type { Event, TurnCommand } from '../engine/index.js';
import { limits } from '../limits.js';
import { PlanError } from '../plan/index.js';
import type { DryRun } from '../protocol/dry-run.js';
import {
  type CallResult,
  type FeedbackContext,
  type GateReason,
  type JsonObject,
  type JudgeQuestion,
  type JudgeReply,
  type PlannerReply,
  type Reconciliation,
  type Request,
  type Spelling,
  takesResult,
} from '../protocol.js';
import { lineOf } from './addresses.js';
import { decisionOn } from './deciding.js';
import { resourcesOf } from './jobs.js';
import { play, type Played } from './play.js';
import { Reads } from './reads.js';
import type { Calling, World } from './world.js';

class DryWorld implements World {
  readonly calls: DryRun['calls'] = [];
  readonly gates = new Map<string, GateReason[]>();
  made = 0;
  private readonly reads: Reads;
  /** By step, or by step and undo: the gates that were asked at. */
  private readonly asked = new Map<string, GateReason[]>();
  private readonly answered = new Set<string>();
  /** By queue: when its next call may be made. */
  private readonly turns = new Map<string, number>();
  private hasCalled = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly signal?: AbortSignal,
  ) {
    this.reads = new Reads(catalog, signal);
  }

  async call(call: Calling): Promise<CallResult | null> {
    const { stepId, tool, args, isUndo, feedback } = call;
    const gates = [...new Set(lineOf(stepId).flatMap((id) => this.asked.get(id) ?? []))];
    if (gates.length > 0 || isUndo || !this.reads.isRead(call)) {
      this.calls.push({ step_id: stepId, tool, args, gated: gates.length > 0, ...(isUndo && { undo: true }) });
      if (gates.length > 0) this.gates.set(stepId, gates);
      return null;
    }
    // What a step polls for may be the effect of a write that was not made.
    if (this.answered.has(stepId) && feedback === undefined) return null;
    const result = await this.reads.call(call);
    if (result.outcome.kind === 'returned') this.answered.add(stepId);
    this.made += result.calls;
    this.hasCalled = true;
    return result;
  }

  reconcile = (): Reconciliation => ({ kind: 'unsure', message: null });
  judge = (question: JudgeQuestion): Promise<JudgeReply> => this.reads.judge(question);
  outwaits = (): boolean => false;

  plan(context: FeedbackContext, timeoutMs: number, tokensLeft: number): Promise<PlannerReply> {
    return this.reads.plan(context, timeoutMs, tokensLeft);
  }

  /** An approval only lets the run go on to the calls, which are then not made. */
  answer(request: Request): Event | undefined {
    const { kind, step_id: stepId, gates = [] } = request;
    if (stepId === null) return undefined;
    if (takesResult(request)) return { type: 'passed_over', stepId };
    if (kind !== 'approval') return undefined;
    this.asked.set(stepId, [...new Set(gates.map(({ reason }) => reason))]);
    return decisionOn(request, { decision: 'approve' }, randomUUID());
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
  const { calls, gates, made } = world;
  const listed = new Set(calls.map(({ step_id }) => step_id));
  const unknown = played.report.steps.filter(({ id }) => {
    const step = played.run.steps.get(id);
    return step?.record.attempt.unknown && !step.inner && !listed.has(id);
  });
  const { tokens, cost_usd } = played.report.metrics;
  return {
    calls,
    gates: Object.fromEntries(gates),
    unknown: unknown.map(({ id }) => id),
    reads: made,
    usage: { tokens, cost_usd },
    stopped: stopOf(played),
  };
}
