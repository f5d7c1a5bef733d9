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
export type EndedStatus = (typeof endedStatuses)[number];
export const runStatuses = ['running', ...blockedStatuses, ...endedStatuses] as const;
export type RunStatus = (typeof runStatuses)[number];

export function hasEnded(status: string): status is EndedStatus {
  return endedStatuses.some((ended) => ended === status);
}

export type { StepKind };
export type JudgeAction = 'accept' | 'retry' | 'replan' | 'escalate' | 'fail';

export interface Judgment {
  action: JudgeAction;
  reasoning: string;
  feedback: string | null;
  rule_matched: string | null;
  confidence: number;
  llm_used: boolean;
}

export interface StepReport {
  id: string;
  description: string | null;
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
  /** The ids of the steps that it waits for. The report of a run that ended under release 0.1.0 has none. */
  needs?: string[];
  waiting_for?: LockWait;
  superseded?: true;
  usage?: StepUsage;
}

/** What a step's own calls have spent, over all its attempts. */
export interface StepUsage {
  /** Null if a tool named none. */
  model: string | null;
  input_tokens: number;
  output_tokens: number;
  cost_usd: number;
}

export interface LockWait {
  lock: string;
  /** The id of the run that holds it, once that is known. */
  holder: string | null;
}

/** A question that the run has for a person or an outside agent. */
export interface Request {
  id: string;
  kind: RequestKind;
  step_id: string | null;
  /** Why it opened. For an approval: `plan`, `default` (the tool's own gate), `policy` or `untrusted` (the guard). */
  reason: string;
  message: string;
  description: string | null;
  tool: string | null;
  args: JsonObject | null;
  action: JsonObject | null;
  context: JsonObject | null;
  opened_at: string;
  expires_at: string | null;
  /** For the approval of a call: all that gates it. For a doubt: the gates whose approvers may settle it. */
  gates?: RequestGate[];
  /** These three sum up the gates that say who must approve, or how many. With them, only verified decisions count. */
  approvers?: string[] | null;
  count?: number;
  approved_by?: string[];
}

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

export interface Progress {
  phase: 'planning' | 'executing' | 'draining' | 'rolling_back' | 'ended';
  total: number;
  done: number;
  percent: number;
  elapsed_ms: number;
  /** Null while there is nothing to estimate from. */
  remaining_ms: number | null;
}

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

export interface Report {
  run_id: string;
  plan_id: string;
  goal: string | null;
  revision: number;
  status: RunStatus;
  success: boolean;
  /** With their defaults. The report of a run that ended under release 0.1.0 has none, nor the next two. */
  inputs?: JsonObject;
  labels?: Labels;
  started_by?: Starter;
  /** Set if a trigger started the run. */
  trigger?: TriggerRef;
  /** Set while the run waits for the lock of its plan. */
  waiting_for?: LockWait;
  output: Json;
  error: StepError | null;
  stopped_at_step: string | null;
  started_at: string;
  finished_at: string | null;
  steps: StepReport[];
  requests: Request[];
  decisions: DecisionRecord[];
  revisions: RevisionRecord[];
  criteria: { description: string; met: boolean | null }[];
  progress: Progress;
  metrics: Metrics;
}

/** What one line of the audit log says. */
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

/** `seq` counts from 1, without gaps, over the whole life of the run. */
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
