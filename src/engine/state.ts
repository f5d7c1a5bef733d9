/**
 * What a run remembers: plain JSON, changed in place. It is stored between executions, so a field may be added and
 * never changed. Whatever can be worked out from it belongs in run.ts.
 */
import type { Action, CheckedPlan, CompiledPlan, CompiledStep, Goal } from '../plan/compiled.js';
import type {
  Decision,
  DecisionRecord,
  EndedStatus,
  Environment,
  Json,
  JsonObject,
  Request,
  Judgment,
  Revision,
  RevisionRecord,
  SecretSlot,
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
  /** Its call is over, and it waits for a slot for what follows from that. */
  | 'following'
  /** Its sub-plan has been written, and it is to begin again. */
  | 'turn'
  /** It waits for `wakeAt`. */
  | 'sleeping'
  /** A request is open for it. */
  | 'asking'
  /** Its instances or sub-steps are under way. */
  | 'open';

export type FollowUp = 'judge' | 'expect' | 'reconcile';

/** Why a skipped step's work was left undone. A step that its plan chose to skip has no blame. */
export type Blame = 'failed' | 'rejected' | 'cancelled';

export interface StepRecord {
  status: StepStatus;
  stage?: Stage;
  followUp?: FollowUp;
  startedAt?: number;
  finishedAt?: number;
  /** When its timer fires, or its request expires. */
  wakeAt?: number;
  args?: JsonObject;
  /** Where the worker puts secrets into `args`. */
  secrets?: SecretSlot[];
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
  /** A step that makes the same call has taken the question over. */
  passedOn?: true;
  mayBeAlive?: boolean;
  /** Why its last call could not begin, once that has been logged. */
  trouble?: string;
  /** A call that changes something has returned, so a rollback undoes it however the step ends. */
  tookEffect?: true;
  /** Set by a person's `retry`, in place of the step's own limit. */
  attemptLimit?: number;
  /** A person approved the call, and with it its retries and its undo. */
  approved?: true;
  /** It was rejected at its own gate, and not for a step inside it. */
  declined?: true;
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
  /** The arguments of its own `undo`, fixed before a revision could change what they read. */
  undoArgs?: { args: JsonObject; secrets: SecretSlot[] };
  /** What its sub-plan was given. */
  inputs?: JsonObject;
  /** For a sub-plan that the planner writes: the goal with its expressions expanded, and the plan as written. */
  goal?: Goal;
  written?: JsonObject;
  judgments?: Judgment[];
  /** A write took effect, and nobody has said whether its result will do. */
  unsettled?: true;
  /** Somebody who knows has allowed another call despite `doubt` or `unsettled`. */
  mayRepeat?: true;
  /** The revision in which its idempotency key last changed. */
  generation?: number;
  /** The call that it made before a revision started it afresh. */
  former?: { action: Action; args: JsonObject };
  /** The arguments that this call was really made with, if a decision changed them. */
  formerEdit?: JsonObject;
  /** For an instance that finished before its step was changed: the step as it was. */
  spec?: CompiledStep;
  /** It had instances, sub-steps or an undo before a revision started it afresh. */
  hadWork?: true;
  superseded?: true;
  /** The current revision does not list it, though it may still be under way. */
  unlisted?: true;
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
  | { kind: 'call'; step: string; startedAt: number }
  | { kind: 'check'; request: string }
  | { kind: 'batch'; steps: string[]; lanes: number; startedAt: number }
  | { kind: 'reconcile'; step: string }
  | { kind: 'judge'; step: string }
  | { kind: 'expect'; step: string }
  /** For a step's sub-plan, or with no step for a revision. */
  | { kind: 'plan'; step: string | null }
  | { kind: 'criterion'; at: number; revision: number }
  | { kind: 'revise' }
  | { kind: 'notify' };

export interface Ending {
  cause: 'stop' | 'budget' | 'abort';
  error: StepError;
  stepId: string | null;
}

/** The run needs a revision, and starts nothing until it has one. */
export interface Replan {
  reason: 'initial' | 'failure' | 'rolling';
  feedback: string | null;
  stepId: string | null;
  /** Set once the planner has been asked, and then once a person has. */
  job?: number;
  requestId?: string;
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
  /** What the judge's model said of those that have no `check`, by position. */
  judgedCriteria: Record<number, boolean | null>;
  /** `idleMs` is the time between endings and resumes; `formerAttempts` are those of steps that started afresh. */
  spent: Usage & { replans: number; rounds: number; idleMs: number; formerAttempts: number };
  replan?: Replan;
  /** Revisions in the order they came. The first is being checked. */
  revising: Revision[];
  rollingDone: boolean;
  /** A planner or an agent wrote the current revision. */
  bound: boolean;
  /** What has had a gate in any revision, each with the steps whose conditional gate a person wrote. */
  gates: Record<string, Record<string, true>>;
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

export interface SavedRun {
  format: 1;
  state: RunState;
  requests: OpenRequest[];
  jobs: [number, Job][];
  untold: string[];
}
