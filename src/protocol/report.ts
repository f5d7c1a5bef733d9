import type { StepKind } from '../plan/kinds/index.js';
import type { Json, JsonObject } from './json.js';
import type { RequestGate } from './quorums.js';
import type { RequestKind } from './request-kinds.js';

export type DiagnosticCode =
  | 'syntax'
  | 'schema'
  | 'duplicate_id'
  | 'unknown_step'
  | 'cycle'
  | 'expression'
  | 'unknown_input'
  | 'missing_input'
  | 'invalid_input'
  | 'unknown_tool'
  | 'unknown_plan'
  | 'unknown_model'
  | 'unknown_secret'
  | 'invalid_args'
  | 'unknown_output'
  | 'type_mismatch'
  | 'unsafe_template'
  | 'denied'
  | 'limit'
  | 'unordered_writes'
  | 'no_approver'
  | 'unreachable_handler'
  | 'unused_field'
  | 'saved_state'
  | 'looks_declared'
  | 'changed_number'
  | 'wrong_braces'
  | 'changed_step'
  | 'nested_lock'
  | 'untrusted_flow'
  | 'resume';

/** Something wrong with a plan, found before it runs. */
export interface Diagnostic {
  /** One of the [diagnostics](diagnostics.md). */
  code: DiagnosticCode;
  severity: 'error' | 'warning';
  message: string;
  /** Like `steps[2].args.limit`; empty for the whole document. */
  path: string;
  file: string | null;
  line: number | null;
  column: number | null;
  hint: string | null;
  /** Present where exactly one repair is likely. */
  fix?: Fix;
}

/** Puts another value at `path`, or gives the key there another name. */
export type Fix = { path: string; value: Json } | { path: string; rename: string };

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

/** An error that has no place in a file. */
export function errorAt(code: DiagnosticCode, path: string, message: string, hint: string | null = null): Diagnostic {
  return { code, severity: 'error', message, path, file: null, line: null, column: null, hint };
}

/** A revision changes a step that must stay as it is. */
export function changedStep(path: string, message: string): Diagnostic {
  return errorAt(
    'changed_step',
    path,
    message,
    'Leave the step out or list it as it was, and put new work under a new id.',
  );
}

export interface StepError {
  type: string;
  message: string;
}

export type WaitingStatus = 'awaiting_approval' | 'awaiting_input' | 'needs_escalation';
export type EndedStepStatus = 'completed' | 'failed' | 'rejected' | 'skipped' | 'cancelled';
/**
 * Where a step stands.
 *
 * - `pending`: not started.
 * - `in_progress`: in a call, on a timer, or running the steps inside it.
 * - `awaiting_approval`, `awaiting_input`, `needs_escalation`: an approval, a task or an event, or an escalation is
 *   open for it.
 * - `completed`, `failed`: ended, with an `output` or an `error`.
 * - `rejected`: its approval was rejected, or expired.
 * - `skipped`: never started, for the reason in `skip_reason`.
 * - `cancelled`: started, and the run ended early.
 */
export type StepStatus = 'pending' | 'in_progress' | WaitingStatus | EndedStepStatus;

export const stepStatuses = [
  'pending',
  'in_progress',
  'awaiting_approval',
  'awaiting_input',
  'needs_escalation',
  'completed',
  'failed',
  'rejected',
  'skipped',
  'cancelled',
] as const satisfies readonly StepStatus[];

export const endedStatuses = ['completed', 'failed', 'rejected', 'aborted'] as const;
const blockedStatuses = ['awaiting_approval', 'awaiting_input', 'needs_escalation', 'needs_replan', 'paused'] as const;
/** `completed`, `failed`, `rejected` or `aborted`. */
export type EndedStatus = (typeof endedStatuses)[number];
export const runStatuses = ['running', ...blockedStatuses, ...endedStatuses] as const;
/**
 * Where a run stands. The last four are endings, and all between the first and those mean that it is blocked.
 *
 * - `running`: something can happen without a person, such as a call or a timer.
 * - `awaiting_approval`, `awaiting_input`, `needs_escalation`, `needs_replan`: only an answer can move it. The oldest
 *   request gives the name.
 * - `paused`: it was paused, and its last call has ended. Decisions and deadlines still apply.
 * - `completed`: no required step failed or was rejected, and no check of the goal is unmet.
 * - `rejected`: a required step was rejected, and none failed.
 * - `failed`: a required step failed, the budget was spent, the goal is unmet, or `output` could not be evaluated.
 * - `aborted`: it was aborted, or its workflow was cancelled in Temporal.
 *
 * A required step that is skipped because of a failure or a rejection, even an optional step's, counts as that failure
 * or rejection.
 */
export type RunStatus = (typeof runStatuses)[number];

export function hasEnded(status: string): status is EndedStatus {
  return endedStatuses.some((ended) => ended === status);
}

export type { StepKind };
export type JudgeAction = 'accept' | 'retry' | 'replan' | 'escalate' | 'fail';

/** What the judge made of an attempt. */
export interface Judgment {
  action: JudgeAction;
  reasoning: string;
  feedback: string | null;
  rule_matched: string | null;
  confidence: number;
  llm_used: boolean;
}

/** One step of a report, or one instance or sub-step. */
export interface StepReport {
  /** Such as `ship`, `ship[1]` or `deploy/push`. */
  id: string;
  description: string | null;
  /** The name of the step's action, such as `tool` or `llm`. */
  kind: StepKind;
  tool: string | null;
  args: JsonObject;
  status: StepStatus;
  output: Json;
  error: StepError | null;
  skip_reason: string | null;
  attempts: number;
  judgments: Judgment[];
  undo: { status: StepStatus; error: StepError | null } | null;
  started_at: string | null;
  finished_at: string | null;
  /**
   * The ids of the steps that it waits for, as written or read. It is empty for an instance, and absent from a run that
   * ended under release 0.1.0.
   */
  needs?: string[];
  /** Set while it waits for a lock. */
  waiting_for?: LockWait;
  superseded?: true;
  /** Set once its model has replied, or its tool has reported a cost. */
  usage?: StepUsage;
}

/**
 * What a step's own calls have spent, over all its attempts. The judge and the planner count only in the run's
 * `metrics`.
 */
export interface StepUsage {
  /** The name in the config's `models`, or the one that a tool gave, or null. */
  model: string | null;
  input_tokens: number;
  output_tokens: number;
  cost_usd: number;
}

/** A wait for a lock. */
export interface LockWait {
  lock: string;
  /** The id of the run that holds it, once that is known. */
  holder: string | null;
}

/** A question that the run has for a person or an outside agent. */
export interface Request {
  /** The step's id with a count: `publish@1`, then `publish@2`. None is used twice. */
  id: string;
  kind: RequestKind;
  /** Null for a request about the run's own plan. */
  step_id: string | null;
  /** Why it opened. For an approval: `plan`, `default` (the tool's own gate), `policy` or `untrusted` (the guard). */
  reason: string;
  /** The question. */
  message: string;
  /** The step's. */
  description: string | null;
  tool: string | null;
  /** With their expressions evaluated. */
  args: JsonObject | null;
  /**
   * The call's `effect`, `retry`, `expect` and `undo`. For a planner's new plan: the `plan`, and the steps that are
   * `added`, `changed` and `dropped`.
   */
  action: JsonObject | null;
  /**
   * For a call that a decision has changed: `planned_args`. For an escalation: `error`, `judgment`, `attempts` and
   * `output`. For a replan: the feedback that a planner would get.
   */
  context: JsonObject | null;
  opened_at: string;
  /** Null without a timeout. */
  expires_at: string | null;
  /** For the approval of a call: all that gates it. For a doubt: the gates whose approvers may settle it. */
  gates?: RequestGate[];
  /**
   * All the names of the gates that say who must approve, or how many. This and the next two are absent without such a
   * gate. With one, only verified decisions count.
   */
  approvers?: string[] | null;
  /** The largest of their counts. */
  count?: number;
  /** All who have approved. */
  approved_by?: string[];
}

/** A decision that reached the run, whether it was accepted or refused. */
export interface DecisionRecord {
  request_id: string | null;
  step_id: string | null;
  /** A request's decision, or `send`, `revise`, `abort`, `pause` or `unpause`; null if it could not be read. */
  decision: string | null;
  by: string | null;
  /** Whether a server proved that name. Release 0.1.0 did not say. */
  verified?: boolean;
  /** The sender's reason if it was accepted, else why it was refused. */
  reason: string | null;
  at: string;
  accepted: boolean;
  token?: string;
  /** The sender's reason for a decision that was refused. */
  given_reason?: string;
  /** The name of the event that was sent. */
  event?: string;
  args?: JsonObject;
  prompt?: string;
  diagnostics?: Diagnostic[];
}

/** A change of the run's plan. */
export interface RevisionRecord {
  revision: number;
  by: string | null;
  /** Set if a server proved that name. */
  verified?: true;
  feedback: string | null;
  at: string;
  added: string[];
  changed: string[];
  dropped: string[];
}

/** How far a run has come. */
export interface Progress {
  /** `planning` lasts while the plan is checked. `draining` covers the `always` steps. */
  phase: 'planning' | 'executing' | 'draining' | 'rolling_back' | 'ended';
  /** It grows as loops and sub-plans open. */
  total: number;
  done: number;
  percent: number;
  /** It goes on while the run is blocked, and stops at its end. */
  elapsed_ms: number;
  /** Null while there is nothing to estimate from. */
  remaining_ms: number | null;
}

/** A run's counts, its cost, and the time that it spent in calls. */
export interface Metrics {
  steps_planned: number;
  steps_completed: number;
  steps_failed: number;
  attempts: number;
  replans: number;
  tokens: number;
  cost_usd: number;
  total_latency_ms: number;
  mean_step_ms: number;
  success_rate: number;
  replan_rate: number;
}

export type Labels = Record<string, string>;

/** Who started a run. `verified` says that the name was proved, and not only claimed. */
export interface Starter {
  name: string | null;
  verified: boolean;
}

export interface TriggerRef {
  name: string;
  kind: 'schedule' | 'webhook';
}

/** A run, open or ended. `dplan status RUN --json`, the client and the workflow's result all give it. */
export interface Report {
  run_id: string;
  plan_id: string;
  goal: string | null;
  revision: number;
  status: RunStatus;
  /** True only for `completed`. */
  success: boolean;
  /** With their defaults. The report of a run that ended under release 0.1.0 has none, nor the next two. */
  inputs?: JsonObject;
  labels?: Labels;
  started_by?: Starter;
  /** Set if a trigger started the run. */
  trigger?: TriggerRef;
  /** Set while the run waits for the lock of its plan. */
  waiting_for?: LockWait;
  /** The plan's `output` if the run completed, and otherwise null. */
  output: Json;
  error: StepError | null;
  /** The step whose failure stopped the run. */
  stopped_at_step: string | null;
  started_at: string;
  /** Null while the run is open. */
  finished_at: string | null;
  /** In listed order, each followed by its instances or sub-steps. */
  steps: StepReport[];
  /** Those that are open. */
  requests: Request[];
  decisions: DecisionRecord[];
  revisions: RevisionRecord[];
  /** Those of the goal. */
  criteria: { description: string; met: boolean | null }[];
  progress: Progress;
  metrics: Metrics;
}

/**
 * What one line of the audit log says. `results_dropped` tells of reads that were made ahead of their steps, and are
 * not used. A lock's `step_id` is null if it is the plan's.
 */
export type RunEventBody =
  | { type: 'run_started'; plan_id: string }
  | { type: 'run_resumed'; by: string | null; verified?: true; from: string | null; inputs?: string[] }
  | { type: 'run_draining'; reason: string }
  | { type: 'run_ended'; status: EndedStatus; error: StepError | null }
  | { type: 'step_started' | 'undo_started'; step_id: string }
  | { type: 'step_retrying'; step_id: string; attempts: number; delay_ms: number; error: StepError | null }
  | {
      type: 'step_ended' | 'undo_ended';
      step_id: string;
      status: EndedStepStatus;
      error?: StepError;
      skip_reason?: string;
    }
  | {
      type: 'request_opened';
      request_id: string;
      step_id: string | null;
      kind: RequestKind;
      reason: string;
      message: string;
    }
  /** `step_id` is null for the lock of the run's plan. */
  | { type: 'lock_waiting'; step_id: string | null; lock: string; holder: string | null }
  | { type: 'lock_taken' | 'lock_released'; step_id: string | null; lock: string }
  /** Reads were made ahead of their steps, from this one on, and their results are not used. */
  | { type: 'results_dropped'; step_id: string; count: number; reason: string }
  | { type: 'reconciled'; step_id: string; done: boolean }
  | { type: 'request_closed'; request_id: string; step_id: string | null; reason: string }
  | ({ type: 'decision' } & Omit<DecisionRecord, 'at'>)
  | ({ type: 'judgment'; step_id: string } & Judgment)
  | ({ type: 'revision' } & Omit<RevisionRecord, 'at'>)
  | { type: 'warning'; step_id: string | null; message: string };

/** One line of the audit log. `seq` counts from 1, without gaps, over the whole life of the run. */
export type RunEvent = { seq: number; at: string } & RunEventBody;

/** `failed` stands for every ending but `completed`. */
export type NoticeKind = 'request' | 'completed' | 'failed';

/** What a run tells the config's `notify`. */
export interface Notice {
  type: NoticeKind;
  run_id: string;
  plan_id: string;
  status: RunStatus;
  at: string;
  request: Request | null;
  error: StepError | null;
  /** For an ending: the step that caused it. */
  step_id?: string | null;
  /** For the entries with this `gather`: the requests that opened within it. `request` is the first. */
  gathered?: { ms: number; requests: Request[] };
}

/** Ends the message of an error that the same plan would meet again. A report's error has no field to say so. */
export const correctAndResume = 'resume with that plan.';
