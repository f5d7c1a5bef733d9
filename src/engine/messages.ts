/** What goes into the engine, and what comes out. */
import type { Planned, Prepared, Revised } from '../plan/compiled.js';
import type {
  Baseline,
  BatchInput,
  Call,
  CallInput,
  CallResult,
  DecisionCheck,
  Environment,
  FeedbackContext,
  Json,
  JudgeQuestion,
  JudgeReply,
  LockRequest,
  Notice,
  Reconciliation,
  Refusal,
  Signer,
  Spelling,
  Starter,
  Stretch,
  StretchReport,
  Turn,
} from '../protocol.js';

export type SignalName = 'decide' | 'revise' | 'abort' | 'pause' | 'unpause' | 'send' | 'lock';

export type Event =
  /** From here on, the run follows the rules of this version. */
  | { type: 'upgrade'; version: number }
  | { type: 'prepared'; prepared: Prepared; startedBy?: Starter }
  /** Time has passed, or there is capacity to start calls. */
  | { type: 'tick' }
  /** Only a dry run gives null, for a call that it has not made. */
  | { type: 'called'; job: number; result: CallResult | null }
  | { type: 'turned'; job: number; turn: Turn }
  /** The locks have been told. What they say comes as the signal `lock`. */
  | { type: 'told'; job: number }
  | { type: 'checked'; job: number; problem: string | null }
  | { type: 'batched'; job: number; results: (CallResult | null)[] }
  /** What a shared activity says before its end. It is a signal, so anybody may have sent anything. */
  | { type: 'reported'; job: unknown; report: unknown }
  | ({ type: 'stretched'; job: number } & StretchEnd)
  | { type: 'reconciled'; job: number; found: Reconciliation }
  | { type: 'judged'; job: number; reply: JudgeReply }
  | { type: 'planned'; job: number; planned: Planned }
  | { type: 'revised'; job: number; result: Revised | Refusal }
  | { type: 'notified'; job: number; problems: string[] }
  /** A dry run waits for no task and no event. */
  | { type: 'passed_over'; stepId: string }
  | SignalEvent;

/** `lost` stands for each result, if the activity gave none. */
export type StretchEnd = { report: StretchReport } | { lost: CallResult };

export interface SignalEvent {
  type: 'signal';
  name: SignalName;
  /** Whatever somebody sent. */
  payload: unknown;
  /** Stands in where the payload has none. */
  token?: string;
  /** By the sender's clock. */
  sentAt?: number;
  byAgent?: true;
  spelling?: Spelling;
  /** For one that came with a signature: who sent it, or why that is not proved. */
  signer?: Signer | string;
}

export interface CallCommand extends CallInput {
  type: 'call';
  job: number;
}

export interface BatchCommand extends BatchInput {
  type: 'batch';
  job: number;
  maxAttempts: number;
}

export interface StretchCommand {
  type: 'stretch';
  job: number;
  stretch: Stretch;
}

export interface TurnCommand {
  type: 'turn';
  job: number;
  queue: string;
  tool: string;
  stepId: string;
}

export interface PlanCommand {
  type: 'plan';
  job: number;
  context: FeedbackContext;
  basis: Baseline;
  /** Null if nobody is to be asked. */
  planner: Environment['planner'];
}

/** Work that is answered by an event with the same `job`. */
export type JobCommand =
  | CallCommand
  | BatchCommand
  | StretchCommand
  | TurnCommand
  | PlanCommand
  | { type: 'lock'; job: number; requests: LockRequest[] }
  | { type: 'reconcile'; job: number; call: Call }
  | { type: 'judge'; job: number; question: JudgeQuestion }
  | { type: 'revise'; job: number; plan: Json; basis: Baseline }
  | { type: 'check'; job: number; check: DecisionCheck }
  | { type: 'notify'; job: number; notice: Notice };

/** A cancelled job is still answered. */
export type Command = JobCommand | { type: 'cancel'; job: number };
