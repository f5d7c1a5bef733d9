/** All that a run in memory cannot do for itself. A test and a dry run differ only in this. */
import type { Event, Run, TurnCommand } from '../engine/index.js';
import type {
  Call,
  CallResult,
  Effect,
  FeedbackContext,
  JudgeQuestion,
  JudgeReply,
  PlannerReply,
  Reconciliation,
  Request,
} from '../protocol.js';

export interface Calling extends Call {
  effect: Effect;
  isUndo: boolean;
}

export interface World {
  /** Null passes over the call. */
  call(call: Calling): Promise<CallResult | null>;
  reconcile(call: Calling): Promise<Reconciliation>;
  judge(question: JudgeQuestion): Promise<JudgeReply>;
  plan(context: FeedbackContext, timeoutMs: number, tokensLeft: number): Promise<PlannerReply>;
  /** It is asked again for as long as the request stays open and it has an answer. */
  answer(request: Request, run: Run): Event | undefined;
  /** Whether time is to pass until the request expires. */
  outwaits(request: Request): boolean;
  awaitTurn?(command: TurnCommand): Promise<void>;
  /** Is told how far the clock is about to jump. */
  awaitTime?(ms: number): Promise<void>;
}

/** Stops a run where it stands. */
export class Halt extends Error {
  override readonly name = 'Halt';
}

/** The run would never end, so where its steps stand is worth showing. */
export class Endless extends Halt {}
