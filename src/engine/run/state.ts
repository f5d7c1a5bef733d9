/**
 * What a run remembers: plain JSON, changed in place. It is stored between executions, so a change to its shape needs
 * a migration. Whatever can be worked out from it belongs in run.ts.
 */
import type { CheckedPlan, Revised } from '../../plan/compiled.js';
import type {
  Decision,
  DecisionRecord,
  EndedStatus,
  Environment,
  Json,
  JsonObject,
  Labels,
  LockRequest,
  Request,
  Revision,
  RevisionRecord,
  RunEvent,
  Sender,
  SharedCall,
  Signer,
  Starter,
  StepError,
  Taint,
  Throttle,
  TriggerRef,
  Usage,
} from '../../protocol.js';
import type { Claim } from '../locks/claims.js';
import type { QuorumMemory } from '../requests/kept-quorums.js';
import type { StepRecord } from '../steps/record.js';

export interface OpenRequest {
  request: Request;
  /** Only a step's first request of a kind may be answered under the step's id. */
  first: boolean;
  /** Decisions in the order they came. The data of the first is being checked. */
  decisions: Answer[];
}

/** A decision, or an event that has come to a request and stands as the decision to complete its step. */
export type Answer = Decision & Sent & { sent?: SentEvent };

export interface Sent extends Sender {
  /** Set if a server has proved who sent it. */
  signer?: Signer;
  /** An outside agent sent it. */
  byAgent?: true;
}

export interface SentEvent extends Sent {
  event: string;
  data: Json;
  /** When it was sent, and its place among all that the run has had. */
  at: number;
  order: number;
  bytes: number;
  /** It has had to wait for a step, and its sender has been told so. */
  isKept?: true;
}

/** Work that the workflow is doing for the engine. */
export type Job =
  | { kind: 'check'; request: string }
  /** One call, or a batch of them, `lanes` at a time. */
  | { kind: 'calls'; steps: string[]; lanes: number; startedAt: number }
  | StretchJob
  | { kind: 'turn'; step: string }
  | { kind: 'reconcile'; step: string }
  | { kind: 'judge'; step: string }
  | { kind: 'expect'; step: string }
  | { kind: 'sub_plan'; step: string }
  | { kind: 'inputs'; step: string }
  | { kind: 'plan' }
  | { kind: 'criterion'; at: number; revision: number }
  | { kind: 'revise' }
  | { kind: 'lock' }
  | { kind: 'notify' };

/** Reads that share an activity. */
export interface StretchJob {
  kind: 'stretch';
  calls: StretchedCall[];
  lanes: number;
  startedAt: number;
  /** The worker has said which calls it makes. */
  isReported?: true;
  /** Why no result of a call that is ahead may be used any longer. */
  withdrawn?: string;
  isCancelled?: true;
}

export interface StretchedCall extends Pick<SharedCall, 'after'> {
  step: string;
  tool: string;
  /**
   * While it is `ahead` its step has not begun, and is reserved, so that the call is not made twice. One that is
   * `dropped` is still under way, and nobody waits for it.
   */
  state: 'begun' | 'ahead' | 'dropped' | 'over';
  /** Of a call that is ahead, once they are known. */
  args?: JsonObject;
}

export interface Sharing {
  /** By tool: how often it has answered quickly since it last was slow. */
  quick: Record<string, number>;
  /** How many calls the next stretch may make ahead. */
  reach?: number;
  /** By step: how many of its keys may have served a call whose result was not used. */
  spentKeys?: Record<string, number>;
}

export interface Ending {
  /** `lock`: the plan's lock has refused it a place in its queue. */
  cause: 'stop' | 'lock' | 'budget' | 'abort';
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
  /** The planner's answer, while a person is asked to approve it. */
  proposal?: Revised;
}

export interface Verdict {
  status: EndedStatus;
  output: Json;
  error: StepError | null;
}

export interface RunState {
  /** Which rules it follows. See versions/rules.ts. */
  version: number;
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
  revising: (Revision & Sent)[];
  rollingDone: boolean;
  /** A planner or an agent wrote the current revision. */
  machineWritten: boolean;
  /** What has had a gate in any revision, each with the steps whose conditional gate a person wrote. */
  gates: Record<string, Record<string, true>>;
  /** What has stood inside a gated sub-plan in any revision. */
  enclosed: Record<string, true>;
  /** The digests of the steps of the last plan that a person wrote, once a planner or an agent has revised it. */
  personal?: Record<string, true>;
  /** The last of the planner's revisions that a person approved. */
  approvedRevision?: number;
  /** By digest: the steps of the run's own plan that one of them wrote after reading untrusted text. */
  written?: Record<string, Taint>;
  /** By step, and by undo: the taints that they had when a revision came. */
  taints?: Record<string, Taint>;
  /** It is a dry run, and has passed over a step. */
  hasUnknowns?: true;
  quorums?: QuorumMemory;
  /** Who has started, revised or resumed it. Absent once one of them was not verified. */
  authors?: string[];
  /** One of its revisions could meet a gate with `not_starter`. */
  excludesStarter?: true;
  plan: CheckedPlan;
  environment: Environment;
  /** As the caller gave them. */
  inputs: JsonObject;
  /** One for each step of the plan, in its order. */
  steps: StepRecord[];
  /** The kinds of the requests that each step has opened, keyed by the start of their ids. */
  asked: Record<string, Request['kind'][]>;
  lastJob: number;
  /** All of the run's, and those of them that the caller gave. */
  labels?: Labels;
  givenLabels?: Labels;
  startedBy?: Starter;
  trigger?: TriggerRef;
  /** The name of a trigger's plan that was refused, until a resume has given the run a plan. */
  refusedPlan?: string;
  keptEvents?: SentEvent[];
  lastEvent?: number;
  /** The claim on the plan's own lock. */
  lock?: Claim;
  lastClaim?: number;
  /** What the locks have yet to be told. */
  lockRequests?: LockRequest[];
  /** By tool: its rates, where a worker has said that they are no longer those of `environment`. */
  throttles?: Record<string, Throttle[]>;
  sharing?: Sharing;
  /** For each `gather` of the config's `notify`: the requests that are to be one notice. */
  gathering?: { ms: number; until: number; ids: string[] }[];
  decisions: DecisionRecord[];
  revisions: RevisionRecord[];
  events: RunEvent[];
}

/** It has no key `state`, so that a worker of release 0.1.0, which reads no `format`, cannot mistake it for its own. */
export interface SavedRun {
  format: 2;
  run: RunState;
  requests: OpenRequest[];
  jobs: [number, Job][];
  unannounced: string[];
}
