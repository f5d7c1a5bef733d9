/** The one way by which a test or a dry run makes a real call. It makes no write. */
import { randomUUID } from 'node:crypto';
import { callWithUsage } from '../calls/call.js';
import { callJudge } from '../calls/judge.js';
import { callPlanner } from '../calls/planner.js';
import type { QuestionOptions } from '../calls/question.js';
import type { Catalog } from '../catalog/index.js';
import { limits } from '../limits.js';
import {
  type CallResult,
  effectWith,
  type FeedbackContext,
  type JudgeQuestion,
  type JudgeReply,
  type PlannerReply,
} from '../protocol.js';
import type { Calling } from './world.js';

export class Reads {
  private readonly segments = new Map<string, string>();
  private readonly conversation = randomUUID();

  constructor(
    private readonly catalog: Catalog,
    private readonly signal: AbortSignal = new AbortController().signal,
  ) {}

  /** A step's `effect` is only its author's word, so the tool must be a read too. */
  isRead({ tool, args, effect }: Pick<Calling, 'tool' | 'args' | 'effect'>): boolean {
    return effect === 'read' && effectWith(this.catalog.facts(tool), args) === 'read';
  }

  async call(call: Calling): Promise<CallResult> {
    if (!this.isRead(call)) throw new Error(`${call.tool} is no read, and was to be called for real.`);
    const { signal, segments } = this;
    const { outcome, usage } = await callWithUsage(this.catalog, call, { signal, segments, log: () => undefined });
    return { outcome, usage, calls: outcome.kind === 'refused' ? 0 : 1 };
  }

  judge(question: JudgeQuestion): Promise<JudgeReply> {
    return callJudge(this.catalog, question, this.options(limits.judgmentMs));
  }

  async plan(context: FeedbackContext, timeoutMs: number, tokensLeft: number): Promise<PlannerReply> {
    const { planner } = this.catalog.config;
    if (!planner || !this.isRead({ tool: planner.tool ?? 'llm', args: {}, effect: 'read' }))
      return { answer: { give_up: "The planner's tool is not a read, so it was not called." } };
    return callPlanner(this.catalog, planner, context, { ...this.options(timeoutMs), tokensLeft });
  }

  private options(timeoutMs: number): QuestionOptions {
    const { signal, conversation } = this;
    return { signal, conversation, timeoutMs, key: randomUUID(), log: () => undefined };
  }
}
