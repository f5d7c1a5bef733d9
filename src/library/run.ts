import type { PlanSource } from '../client/plan-source.js';
import { RunReader } from '../client/reader.js';
import type { ResumeOptions } from '../client/resume.js';
import type { Deleted } from '../client/upkeep/index.js';
import { withClaims } from '../operations/actor.js';
import type { Answered } from '../operations/answering.js';
import { operations } from '../operations/index.js';
import { ForbiddenError, perform, type RunCaller } from '../operations/operation.js';
import type { Trial } from '../protocol/trial.js';
import type { Decision, Json, JsonObject, Receipt, Revision, Sender } from '../protocol.js';
import { decisionOf, type Resolution } from './resolution.js';

/** An approval with changes. They are plain data, so `${{ }}` in them stays text. */
export interface Modification extends Sender {
  /** Merged over the step's arguments, key by key. */
  args?: JsonObject;
  /** Replaces a model step's prompt. */
  prompt?: string;
}

/** Who revises a run, and from what. */
export type ReviseOptions = Omit<Revision, 'plan'>;

function unlessForbidden(trial: Trial): Trial {
  if (trial.forbidden) throw new ForbiddenError(trial.forbidden.code, trial.forbidden.message);
  return trial;
}

/**
 * A run, addressed by its id, through every resume. `start` and `get` give one.
 *
 * A worker answers for an open run, and an ended one is read with no worker. A run that was terminated or timed out in
 * Temporal left no report: a worker rebuilds its last state, which is shown as `aborted`. While a worker has yet to
 * rule on a resume, a reading waits for that.
 */
export class Run extends RunReader {
  constructor(
    private readonly caller: RunCaller,
    id: string,
    /** True if `start` found the run already there, or `resume` an equal resume. */
    readonly attached = false,
    /** For a run that `resume` gave: the `seq` of the last event from before. */
    readonly resumedAfter = 0,
    /** For a run that `start` or `resume` gave: what the worker warned of. */
    readonly warnings: readonly string[] = [],
  ) {
    super(caller.runs.temporal, id);
  }

  /** The run's page in Temporal's Web UI. On a cluster it is null without `temporal.ui_url`. */
  get url(): string | null {
    const { runsUrl } = this.temporal;
    return runsUrl && runsUrl + encodeURIComponent(this.id);
  }

  /** Answers a request. `approve`, `modify`, `reject` and `resolve` are short for it. */
  async decide(decision: Decision): Promise<Receipt> {
    return perform(operations.decide, { run_id: this.id, decision }, this.as({ by: decision.by }));
  }

  /** `step` is a step's id or a request's. */
  approve(step: string, sender?: Sender): Promise<Receipt> {
    return this.decide({ ...sender, step_id: step, decision: 'approve' });
  }

  /** Approves the call with changes. */
  modify(step: string, modification: Modification): Promise<Receipt> {
    return this.decide({ ...modification, step_id: step, decision: 'modify' });
  }

  /** The step ends `rejected`, and those that need it are skipped. */
  reject(step: string, sender?: Sender): Promise<Receipt> {
    return this.decide({ ...sender, step_id: step, decision: 'reject' });
  }

  /** Approves each open approval whose step matches, with changes if any are given. `*` is any run of characters. */
  approveAll(pattern: string, { by, reason, args, prompt }: Omit<Modification, 'token'> = {}): Promise<Answered> {
    const decision = args === undefined && prompt === undefined ? 'approve' : 'modify';
    return perform(operations.decideAll, { run_id: this.id, pattern, decision, args, prompt, reason }, this.as({ by }));
  }

  /** Rejects each of them. */
  rejectAll(pattern: string, { by, reason }: Omit<Sender, 'token'> = {}): Promise<Answered> {
    return perform(operations.decideAll, { run_id: this.id, pattern, decision: 'reject', reason }, this.as({ by }));
  }

  /** Answers a task or an escalation. */
  async resolve(step: string, resolution: Resolution & Sender): Promise<Receipt> {
    const { by, reason, token } = resolution;
    const decision = decisionOf(resolution);
    if (decision) return this.decide({ ...decision, step_id: step, by, reason, token });
    return { accepted: false, reason: 'Give exactly one of output, accept, retry, fail and replan.' };
  }

  /** Gives an event to a step with `receive`, or keeps it in the run until one waits for it. */
  send(event: string, data?: Json, { by, reason, token }: Sender = {}): Promise<Receipt> {
    return perform(operations.send, { run_id: this.id, event, data, reason, token }, this.as({ by }));
  }

  /** Replaces the plan of an open run. Only the run can check it, since it may read steps that it does not list. */
  revise(plan: PlanSource, { by, agent, ...options }: ReviseOptions = {}): Promise<Receipt> {
    return perform(operations.revise, { ...options, run_id: this.id, plan }, this.as({ by, agent }));
  }

  /**
   * Opens a run that has ended, and resolves once a worker has accepted that. Otherwise it rejects with a `PlanError`,
   * and the run stays as it was. The diagnostic `resume` means that the run is open, or cannot be resumed as asked. Of
   * two equal resumes at once, the second is `attached`.
   */
  async resume({ plan, inputs, spelling, from, reason, askedAt, by, agent }: ResumeOptions = {}): Promise<Run> {
    const input = { run_id: this.id, plan, inputs, spelling, from, reason, asked_at: askedAt?.toISOString() };
    const { attached, after, warnings } = await perform(operations.resume, input, this.as({ by, agent }));
    return new Run(this.caller, this.id, attached, after, warnings);
  }

  /**
   * What `revise` would keep, run afresh, add and drop, or its `refusal`. It loads the config's tools, and changes
   * nothing.
   */
  async tryRevise(plan: PlanSource, { base_revision, spelling, by, agent }: ReviseOptions = {}): Promise<Trial> {
    const input = { run_id: this.id, plan, base_revision, spelling };
    return unlessForbidden(await perform(operations.revision, input, this.as({ by, agent })));
  }

  /** The same for `resume`. */
  async tryResume({ plan, inputs, spelling, from, by, agent }: ResumeOptions = {}): Promise<Trial> {
    const input = { run_id: this.id, plan, inputs, spelling, from };
    return unlessForbidden(await perform(operations.resumption, input, this.as({ by, agent })));
  }

  /** Ends the run as `aborted`, and tells the calls in flight to stop. */
  abort({ by, reason, token }: Sender = {}): Promise<Receipt> {
    return perform(operations.abort, { run_id: this.id, reason, token }, this.as({ by }));
  }

  /** Lets the calls in flight finish, and starts no more. */
  pause({ by, reason, token }: Sender = {}): Promise<Receipt> {
    return perform(operations.pause, { run_id: this.id, reason, token }, this.as({ by }));
  }

  /** Lets a paused run go on. */
  unpause({ by, reason, token }: Sender = {}): Promise<Receipt> {
    return perform(operations.unpause, { run_id: this.id, reason, token }, this.as({ by }));
  }

  /** Removes a run that has ended, for good. Rejects with a `UsageError` if it is open or unknown. */
  delete(): Promise<Deleted> {
    return perform(operations.delete, { run_id: this.id }, this.caller);
  }

  private as(claims: Pick<Revision, 'by' | 'agent'>): RunCaller {
    return { ...this.caller, actor: withClaims(this.caller.actor, claims) };
  }
}
