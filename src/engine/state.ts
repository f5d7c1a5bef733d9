/**
 * What a run remembers: plain JSON, changed in place. It is stored between executions, so a field may be added and
 * never changed. Whatever can be worked out from it belongs in run.ts.
 */
import type { CheckedPlan, CompiledPlan } from '../plan/compiled.js';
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
  UndoCall,
  Usage,
} from '../protocol.js';

/** Where a step that has begun and not ended stands. */
export type Stage =
  /** It waits for a slot of `concurrency`. */
  | 'queued'
  | 'working'
  /** It waits for `wakeAt`. */
  | 'sleeping'
  /** A request is open for it. */
  | 'asking'
  /** Its instances or sub-steps are under way. */
  | 'open';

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
  /** A call that changes something has returned, so a rollback undoes it however the step ends. */
  tookEffect?: true;
  /** Set by a person's `retry`, in place of the step's own limit. */
  attemptLimit?: number;
  /** A person approved the call, and with it its retries and its undo. */
  approved?: true;
  /** The arguments as the plan gave them, if a decision changed them. */
  plannedArgs?: JsonObject;
  /** Neither `optional` nor `tolerate` excuses its failure. */
  fatal?: true;
  /** For an instance that fails or is rejected: whether it fell within `tolerate`. */
  loss?: 'tolerated' | 'counted';
  /** When `until` gives up. */
  pollUntil?: number;
  /** The list of a `for_each`. */
  items?: Json[];
  /** One for each item, or for each step of the sub-plan. */
  children?: StepRecord[];
  /** The sub-plan, where it is not the one that the step names. */
  plan?: CompiledPlan;
  /** Higher for work that finished later, which a clock cannot always tell. */
  finishOrder?: number;
  registeredUndo?: UndoCall;
  undo?: StepRecord;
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
  cause: 'stop' | 'budget' | 'abort';
  error: StepError;
  stepId: string | null;
}

export interface Verdict {
  status: EndedStatus;
  output: Json;
  error: StepError | null;
}

export interface RunState {
  runId: string;
  /** Differs between runs of one id, and so makes their idempotency keys differ. */
  seed: string;
  startedAt: number;
  now: number;
  /** In `cleanup`, after the drain, the `run_if: always` steps run. */
  phase: 'preparing' | 'executing' | 'draining' | 'cleanup' | 'rolling_back' | 'ended';
  paused: boolean;
  /** Why the run is ending early, if it is. */
  ending?: Ending;
  /** How the run ends. It is settled before the rollback, which cannot change it. */
  verdict?: Verdict;
  rollbackAborted?: true;
  finishedAt?: number;
  /** Whether each of the goal's criteria was met, once they have been checked. */
  criteria: (boolean | null)[];
  spent: Usage;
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
