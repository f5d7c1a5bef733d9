import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { WorkflowNotFoundError } from '@temporalio/client';
import { limits } from '../limits.js';
import {
  type Decision,
  hasEnded,
  type JsonObject,
  type Receipt,
  receiptFrom,
  type Report,
  type Request,
  type Revision,
  type RunEvent,
  type Sender,
  type StepReport,
  type Watch,
} from '../protocol.js';
import { startTimer } from '../timer.js';
import type { Temporal } from './connection.js';
import { EndedRun } from './ended-run.js';
import { noteKept, UsageError } from './errors.js';
import { findRun, isOpen, isUnchecked, type Execution } from './executions.js';
import { Pacer } from './pacer.js';
import type { PlanSource } from './plan-source.js';
import { closed, queryOpen, type Answers, type Query } from './queries.js';
import { decisionOf, type Resolution } from './resolution.js';
import { awaitRuling, resumeRun, type ResumeOptions } from './resume.js';
import { finalWatch, hasChanged } from './watching.js';

export interface WaitOptions {
  /** `blocked`, the default, returns when the run is blocked or has ended; `done` only when it has ended. */
  until?: 'blocked' | 'done';
  /** When this time has passed, the report so far is returned. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface WatchOptions {
  /** Give the events whose `seq` is above this: all by default, none if null. */
  after?: number | null;
  signal?: AbortSignal;
}

export interface Modification extends Sender {
  /** Merged over the step's arguments, key by key. */
  args?: JsonObject;
  /** Replaces a model step's prompt. */
  prompt?: string;
}

export type ReviseOptions = Omit<Revision, 'plan'>;

function osUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no name.
    return process.env.USER;
  }
}

/** A run, addressed by its id: it follows the run through every Temporal execution that carries it. */
export class Run {
  private lastEnding: EndedRun | null = null;

  constructor(
    private readonly temporal: Temporal,
    readonly id: string,
    /** True if `start` found the run already there, or `resume` an equal resume. */
    readonly attached = false,
    /** For a run that `resume` gave: the `seq` of the last event from before. */
    readonly resumedAfter = 0,
  ) {}

  /** The run's page in the Web UI of the local stack; null on a cluster. */
  get url(): string | null {
    const { uiUrl, namespace } = this.temporal;
    if (uiUrl === null) return null;
    return new URL(`/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(this.id)}`, uiUrl).href;
  }

  async status(): Promise<Report> {
    const answer = await this.read({ name: 'status' });
    return answer instanceof EndedRun ? answer.report() : answer;
  }

  async step(id: string): Promise<StepReport> {
    const answer = await this.read({ name: 'step', args: [id] });
    const step =
      answer instanceof EndedRun
        ? (await answer.report()).steps.find((each) => each.id === id && !each.superseded)
        : answer;
    if (step) return step;
    throw new UsageError(
      'unknown_step',
      `The run ${JSON.stringify(this.id)} has no step ${JSON.stringify(id)}. \`dplan status\` shows its steps.`,
    );
  }

  async requests(): Promise<Request[]> {
    const answer = await this.read({ name: 'requests' });
    return answer instanceof EndedRun ? [] : answer;
  }

  async plan(): Promise<JsonObject> {
    const answer = await this.read({ name: 'plan' });
    return answer instanceof EndedRun ? answer.plan() : answer;
  }

  /** Waits for the end, and gives the report whatever the ending. */
  result(): Promise<Report> {
    return this.wait({ until: 'done' });
  }

  async wait({ until = 'blocked', timeoutMs, signal }: WaitOptions = {}): Promise<Report> {
    const timeout = new AbortController();
    const clearTimer = timeoutMs === undefined ? undefined : startTimer(timeoutMs, () => timeout.abort());
    const either = signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal;
    try {
      for await (const { status } of this.poll({ after: null, signal: either }, until === 'done')) {
        if (hasEnded(status) && this.lastEnding) return await this.lastEnding.report();
        if (until === 'done' || status === 'running') continue;
        // Someone may have answered since that poll.
        const report = await this.status();
        if (report.status !== 'running') return report;
      }
    } catch (error) {
      if (!timeout.signal.aborted || error !== timeout.signal.reason) throw error;
    } finally {
      clearTimer?.();
    }
    return this.status();
  }

  /** Gives the run's state now and after each change. The last item, and only that, has an ended status. */
  watch(options: WatchOptions = {}): AsyncIterable<Watch> {
    return this.poll(options, false);
  }

  private async *poll({ after = 0, signal }: WatchOptions, onlyForEnd: boolean): AsyncIterable<Watch> {
    const pacer = new Pacer(this.temporal, this.id);
    let seq = after;
    let last: Watch | null = null;
    try {
      for (;;) {
        const query: Query<'watch'> = {
          name: 'watch',
          args: [seq],
          signal,
          patienceMs: limits.client.followPatienceMs,
        };
        const now: Watch | EndedRun = await (last ? this.ask(query) : this.read(query));
        if (now instanceof EndedRun) {
          pacer.stop();
          yield await finalWatch(now, seq, last);
          return;
        }
        // An ending counts once Temporal has closed the execution, so that what the caller does next finds it closed.
        if (!hasEnded(now.status) && hasChanged(last, now)) {
          last = now;
          seq = now.events.at(-1)?.seq ?? seq;
          pacer.quicken();
          yield now;
          if (seq !== null && seq < now.last_seq) continue;
        }
        await (onlyForEnd ? pacer.pauseForEnd(signal) : pacer.pause(signal));
      }
    } finally {
      pacer.stop();
    }
  }

  /** The audit log from its start: to the end of the run, or without `follow` to the present. */
  async *events({ follow = true }: { follow?: boolean } = {}): AsyncIterable<RunEvent> {
    let present: number | undefined;
    for await (const { events, last_seq } of this.watch()) {
      yield* events;
      present ??= last_seq;
      if (!follow && (events.at(-1)?.seq ?? present) >= present) return;
    }
  }

  decide(decision: Decision): Promise<Receipt> {
    return this.send('decide', decision);
  }

  /** `step` is a step's id or a request's. */
  approve(step: string, sender?: Sender): Promise<Receipt> {
    return this.decide({ ...sender, step_id: step, decision: 'approve' });
  }

  /** Approves the call with changes. */
  modify(step: string, modification: Modification): Promise<Receipt> {
    return this.decide({ ...modification, step_id: step, decision: 'modify' });
  }

  reject(step: string, sender?: Sender): Promise<Receipt> {
    return this.decide({ ...sender, step_id: step, decision: 'reject' });
  }

  /** Answers a task or an escalation. */
  async resolve(step: string, resolution: Resolution & Sender): Promise<Receipt> {
    const { by, reason, token } = resolution;
    const decision = decisionOf(resolution);
    if (decision) return this.decide({ ...decision, step_id: step, by, reason, token });
    return { accepted: false, reason: 'Give exactly one of output, accept, retry, fail and replan.' };
  }

  /** Replaces the plan of an open run. Only the run can check it, since it may read steps that it does not list. */
  revise(plan: PlanSource, options: ReviseOptions = {}): Promise<Receipt> {
    const revision = { ...options, plan };
    return this.send('revise', revision, ' Resume it with the corrected plan.');
  }

  /** Opens a run that has ended. Resolves once a worker has accepted that, and rejects with a `PlanError` if not. */
  async resume(options: ResumeOptions = {}): Promise<Run> {
    const { attached, after } = await resumeRun(this.temporal, this.id, { ...options, by: options.by ?? osUser() });
    return new Run(this.temporal, this.id, attached, after);
  }

  abort(sender: Sender = {}): Promise<Receipt> {
    return this.send('abort', sender);
  }

  pause(sender: Sender = {}): Promise<Receipt> {
    return this.send('pause', sender);
  }

  unpause(sender: Sender = {}): Promise<Receipt> {
    return this.send('unpause', sender);
  }

  /** Like `ask`, but waits out a resume on which no worker has ruled, since that answers for an empty run. */
  private async read<Name extends keyof Answers>(query: Query<Name>): Promise<Answers[Name] | EndedRun> {
    const options = { signal: query.signal, patienceMs: query.patienceMs };
    for (;;) {
      const execution = await findRun(this.temporal, this.id, options);
      if (!isOpen(execution)) return this.endingOf(execution);
      if (!isUnchecked(execution)) return this.ask(query);
      await awaitRuling(this.temporal, execution, options);
    }
  }

  /** A query's answer while the run is open, and its ending afterwards. */
  private async ask<Name extends keyof Answers>(query: Query<Name>): Promise<Answers[Name] | EndedRun> {
    const answer = await queryOpen(this.temporal, this.id, query);
    // It may also have continued as new, or been resumed, since the query.
    return answer === closed ? this.read(query) : answer;
  }

  private async endingOf(execution: Execution): Promise<EndedRun> {
    if (this.lastEnding?.execution.executionId !== execution.executionId) {
      this.lastEnding = await EndedRun.read(this.temporal, execution);
    }
    return this.lastEnding;
  }

  private async send(signalName: string, message: Sender, ifEnded = ''): Promise<Receipt> {
    const tooLate = { accepted: false, reason: `The run ${JSON.stringify(this.id)} has ended.${ifEnded}` };
    const token = message.token ?? randomUUID();
    const payload = { ...message, by: message.by ?? osUser(), token };
    // Looking first keeps the signal from a workflow of another kind that has this id.
    const execution = await findRun(this.temporal, this.id);
    if (isOpen(execution)) {
      try {
        await this.temporal.call(({ workflows }) => workflows.getHandle(this.id).signal(signalName, payload));
      } catch (error) {
        // The run has ended meanwhile. A first try whose reply was lost may still have reached it.
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      }
    } else if (message.token === undefined) {
      return tooLate;
    }
    try {
      await awaitRuling(this.temporal, execution);
      return (await this.receipt(token)) ?? tooLate;
    } catch (error) {
      throw noteKept(error, 'The decision was sent and is kept: the run takes it up when a worker is back.');
    }
  }

  /** Null if the run ended without hearing of the token. */
  private async receipt(token: string): Promise<Receipt | null> {
    const pacer = new Pacer(this.temporal, this.id);
    try {
      for (;;) {
        const answer = await this.ask({ name: 'receipt', args: [token] });
        if (answer instanceof EndedRun) {
          const record = (await answer.report()).decisions.find((each) => each.token === token);
          return record ? receiptFrom(record) : null;
        }
        if (answer) return answer;
        await pacer.pause();
      }
    } finally {
      pacer.stop();
    }
  }
}
