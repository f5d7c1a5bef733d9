/**
 * What a run remembers: plain JSON, changed in place. It is stored between executions, so a field may be added and
 * never changed. Whatever can be worked out from it belongs in run.ts.
 */
import type { CheckedPlan } from '../plan/compiled.js';
import type {
  Decision,
  DecisionRecord,
  EndedStatus,
  Environment,
  Json,
  JsonObject,
  Request,
  RevisionRecord,
  RunEvent,
  StepError,
  StepStatus,
} from '../protocol.js';

/** Where a step that has begun and not ended stands. */
export type Stage =
  /** It waits for a slot of `concurrency`. */
  | 'queued'
  | 'working'
  /** It waits for `wakeAt`. */
  | 'sleeping'
  /** A request is open for it. */
  | 'asking';

/** Why a skipped step's work was left undone. A step that its plan chose to skip has no blame. */
export type Blame = 'failed' | 'rejected' | 'cancelled';

export interface StepRecord {
  status: StepStatus;
  stage?: Stage;
  startedAt?: number;
  finishedAt?: number;
  /** When its timer fires, or its request expires. */
  wakeAt?: number;
  args?: JsonObject;
  output?: Json;
  /** The size of the values that it holds. */
  bytes?: number;
  error?: StepError;
  skipReason?: string;
  blame?: Blame;
  attempts?: number;
  /** What the next attempt is told about the last one. */
  feedback?: string;
  /** Time spent in calls. */
  latencyMs?: number;
  /** A write of this step began, and nobody knows whether it took effect. */
  doubt?: true;
  /** A write of this step returned, though the step has not completed. */
  tookEffect?: true;
  /** Set by a person's `retry`, in place of the step's own limit. */
  attemptLimit?: number;
  /** A person approved the call, and with it its retries and its undo. */
  approved?: true;
  /** The arguments as the plan gave them, if a decision changed them. */
  plannedArgs?: JsonObject;
}

export interface OpenRequest {
  request: Request;
  /** Only a step's first request of a kind may be answered under the step's id. */
  first: boolean;
  /** Decisions in the order they came. The data of the first is being checked. */
  held: Decision[];
}

/** Work that the workflow is doing for the engine. */
export type Job =
  { kind: 'call'; step: string; startedAt: number } | { kind: 'check'; request: string } | { kind: 'notify' };

export interface Ending {
  cause: 'stop' | 'abort';
  error: StepError;
  stepId: string | null;
}

export interface RunState {
  runId: string;
  /** Differs between runs of one id, and so makes their idempotency keys differ. */
  seed: string;
  startedAt: number;
  now: number;
  /** In `cleanup`, after the drain, the `run_if: always` steps run. */
  phase: 'preparing' | 'executing' | 'draining' | 'cleanup' | 'ended';
  paused: boolean;
  /** Why the run is ending early, if it is. */
  ending?: Ending;
  result?: { status: EndedStatus; output: Json; error: StepError | null; at: number };
  plan: CheckedPlan;
  environment: Environment;
  /** As the caller gave them. */
  inputs: JsonObject;
  /** One for each step of the plan, in its order. */
  steps: StepRecord[];
  /** The kinds of the requests that each step has opened, keyed by the start of their ids. */
  asked: Record<string, Request['kind'][]>;
  lastJob: number;
  decisions: DecisionRecord[];
  revisions: RevisionRecord[];
  events: RunEvent[];
}
