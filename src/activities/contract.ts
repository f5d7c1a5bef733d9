/** The activities, as workflows call them and the worker implements them. */
import type { Prepared, Revised } from '../plan/compiled.js';
import type {
  Archive,
  ArchivedState,
  Baseline,
  BatchInput,
  Call,
  CallInput,
  CallResult,
  Chain,
  Claimant,
  DecisionCheck,
  FeedbackContext,
  Json,
  JsonObject,
  JudgeQuestion,
  JudgeReply,
  LockRequest,
  Marking,
  Notice,
  Origin,
  PlannerReply,
  Reconciliation,
  Refusal,
  Resume,
  SignedSignal,
  Signer,
  Stretch,
  StretchReport,
  Throttle,
} from '../protocol.js';

export interface Activities {
  preparePlan: (input: Json, spelling?: Json, origin?: Origin) => Promise<Prepared | Refusal | { resume: Resume }>;
  /** Gives who sent each signal, or why that is not proved. */
  checkSignatures: (execution: string, signals: SignedSignal[]) => Promise<(Signer | string)[]>;
  /** Gives the saved state of an ended execution, or why it cannot be resumed. */
  loadRun: (execution: string) => Promise<object | string>;
  checkRevision: (answer: Json, baseline: Baseline, author?: 'planner') => Promise<Revised | Refusal>;
  askPlanner: (context: FeedbackContext, timeoutMs: number, tokensLeft?: number) => Promise<PlannerReply>;
  listTools: () => Promise<JsonObject[]>;
  askJudge: (question: JudgeQuestion) => Promise<JudgeReply>;
  /** Says whether this execution is the one to resume that one. */
  claimResume: (execution: string) => Promise<boolean>;
  callWrite: (call: Call, marking: Marking) => Promise<CallResult>;
  settleWrite: (marking: Marking, wait: boolean) => Promise<CallResult>;
  reconcile: (call: Call) => Promise<Reconciliation>;
  callBatch: (input: BatchInput) => Promise<CallResult[]>;
  callStretch: (job: number, stretch: Stretch) => Promise<StretchReport>;
  callTool: (input: CallInput) => Promise<CallResult>;
  /** Gives what is wrong with the data, or null. */
  checkDecision: (check: DecisionCheck) => Promise<string | null>;
  /** Gives a message for each notice that could not be delivered. */
  notify: (notice: Notice) => Promise<string[]>;
  tellLocks: (from: Chain, requests: LockRequest[]) => Promise<void>;
  /** These two are tried again until what they wait for is so. */
  outliveHolder: (holder: Claimant) => Promise<void>;
  outliveThrottle: (tool: string, queue: string) => Promise<Throttle[]>;
  archiveState: (state: ArchivedState) => Promise<ArchivedState>;
  archive: (archive: Archive) => Promise<Archive>;
}

/** What the workers of a throttle's task queue do: nothing, at the rate that Temporal lets them. */
export interface TurnActivities {
  takeTurn: () => Promise<void>;
}
