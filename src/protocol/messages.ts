import type { Spelling } from './inputs.js';
import type { Json, JsonObject } from './json.js';
import type {
  DecisionRecord,
  Diagnostic,
  Labels,
  Progress,
  Request,
  RunEvent,
  RunStatus,
  Starter,
  TriggerRef,
} from './report.js';
import type { Firing } from './signing.js';

export const workflowType = 'runPlan';
export const searchAttributeNames = { planId: 'PlanId', status: 'PlanStatus' } as const;

/** The first argument of `runPlan`. A `Spelling` and a `Signature` may follow it, which release 0.1.0 passes over. */
export interface RunInput {
  /** A plan, or the name of one in the config's `plans` folder. */
  plan?: unknown;
  inputs?: JsonObject;
  /** Laid over the plan's own. */
  labels?: Labels;
  /** With this, `plan` is the corrected plan, if there is one, and `inputs` are those that change. */
  resume?: Resume;
  trigger?: Firing;
}

export interface Resume extends Sender {
  /** The Temporal execution that ended last. */
  execution: string;
  /** A step to redo, with all that needs it. */
  from?: string;
  /** Limits the corrected plan as a planner's is limited. Set it for a plan that a model wrote. */
  agent?: boolean;
  /** The worker fills these in, from the arguments of `runPlan`. */
  inputs?: JsonObject;
  /** @internal */
  spelling?: Spelling;
  verified?: true;
}

export interface Revision extends Sender {
  plan: Json;
  /** The revision that it was written against. It is refused if the run has moved on to another. */
  base_revision?: number;
  /** Limits the revision as a planner's is limited. Set it for a plan that a model wrote. */
  agent?: boolean;
  /** @internal A signal has it in its second argument. */
  spelling?: Spelling;
}

/** The failure type of an execution whose plan was refused. No step ran in it, and it is not a run. */
export const refusedFailureType = 'refused';

/** The details of that failure. */
export interface Refusal {
  diagnostics: Diagnostic[];
}

/** Who sends a decision or a signal, and why. */
export interface Sender {
  /** Recorded, and not verified. A client's default is the OS user. */
  by?: string;
  reason?: string;
  /** Makes it safe to repeat: the run counts a token once, gives the same answer again, and echoes it in the record. */
  token?: string;
}

export type DecisionName = 'approve' | 'modify' | 'reject' | 'abort' | 'complete' | 'fail' | 'retry' | 'replan';

/**
 * An answer to a request, which `request_id` or `step_id` names. Any other field makes it malformed.
 *
 * It is also what Temporal's signal and update `decide` take. The signal has an optional second argument, `{sent_at}`.
 * Without it, the decision counts from when a worker takes it up, which may be after the request's deadline.
 */
export interface Decision extends Sender {
  request_id?: string;
  /** A step's id, or a request's. */
  step_id?: string;
  decision: DecisionName;
  /** With `modify`. Each top-level key replaces the step's, and the result must fit the tool's schema. */
  args?: JsonObject;
  /** With `modify`, for a model step. */
  prompt?: string;
  /** With `complete`. Without it, the step keeps the output that it has, or null. */
  output?: Json;
}

/** The run's answer to a decision, an event or a revision. A refusal throws nothing, even after the run has ended. */
export interface Receipt {
  accepted: boolean;
  /** Why it was refused. */
  reason: string | null;
  /** For a revision whose plan fails its checks. */
  diagnostics?: Diagnostic[];
  /** For an event: no step could take it yet, and it waits for one. */
  kept?: true;
}

export function receiptFrom({ accepted, reason, diagnostics, event, request_id }: DecisionRecord): Receipt {
  const isKept = accepted && event !== undefined && request_id === null;
  return {
    accepted,
    reason: accepted ? null : reason,
    ...(diagnostics && { diagnostics }),
    ...(isKept && { kept: true }),
  };
}

/** An item of `watch`, and the answer of that query. Its cost does not grow with the plan. */
export interface Watch {
  status: RunStatus;
  /** False until the worker has checked the plan. */
  prepared: boolean;
  progress: Progress;
  /** The oldest 50 open requests. `open_requests` counts them all. */
  requests: Request[];
  open_requests: number;
  /** One page of the events since the item before, or above the query's argument. None if `after` is null. */
  events: RunEvent[];
  last_seq: number;
}

/** The workflow's memo, which listing reads without a worker. */
export interface RunMemo {
  /** Of the plan and inputs, set by the client that starts the run, so that another can attach. */
  digest?: string;
  /** Set by that client too. */
  started_by?: Starter;
  /** Written when the plan has been checked, and whenever it changes. */
  run?: {
    plan_id: string;
    goal: string | null;
    status: RunStatus | typeof refusedFailureType;
    started_at: string;
    labels?: Labels;
    started_by?: Starter;
    trigger?: TriggerRef;
    /** Null if they are too large to stand here: ask the `requests` query. */
    requests: Request[] | null;
  };
}

/** An ending run passes this through a local activity, so its last marker event holds it and no worker is needed to read it. */
export interface Archive {
  plan: JsonObject;
  events: RunEvent[];
}

/** The marker before that one. `saved` is the engine's own, less its log, which is the first `events` of the archive's. */
export interface ArchivedState {
  saved: object;
  events: number;
}

export function isRefusedMemo(memo: RunMemo | undefined): boolean {
  return memo?.run?.status === refusedFailureType;
}

/** A string in one of Temporal's list filters. */
export function filterText(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

/** Why a closed execution takes no query, when Temporal says that its precondition failed. */
export const terminatedWhileStuck =
  'It was terminated while its workflow task kept failing, and Temporal answers no query about such a run. Start it again under another id.';
