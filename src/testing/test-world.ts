/** The world of one test: its mocks, its people, and the few calls that it makes for real. */
import { requireConfidence } from '../calls/judge.js';
import type { Catalog } from '../catalog/index.js';
import type { Event, Run } from '../engine/index.js';
import { readJudgment } from '../models/judge-prompt.js';
import { nameHint, quote } from '../plan/wording.js';
import { roleId, undoId } from '../protocol/logs.js';
import {
  type CallResult,
  escalation,
  type FeedbackContext,
  isAction,
  isJsonObject,
  type Json,
  type JsonObject,
  type JudgeQuestion,
  type JudgeReply,
  matches,
  type PlannerReply,
  type Reconciliation,
  type Request,
} from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import { lineOf } from './addresses.js';
import { Gates } from './gates.js';
import { errorOf, mockedCall, type Mocking } from './mocked-call.js';
import { People, type Prompter } from './people.js';
import type { Mock, PlanTest, TestCall } from './plan-test.js';
import { Reads } from './reads.js';
import type { MockEntry } from './schema.js';
import { Script, type Slot } from './script.js';
import { type Calling, Halt, type World } from './world.js';

/** How a run differs from its test as that is written. */
export interface Variation extends Prompter {
  /** Goes before any mock. */
  fault?(call: Calling): MockEntry | undefined;
  /** For what has no mock. */
  mock?(slot: Slot): MockEntry | undefined;
  /** The plain run of the test. Each step gets the mocks that it got there, and no real call is made again. */
  earlier?: TestWorld;
}

function slotOf({ stepId, tool, args, isUndo }: Calling): Slot {
  if (isUndo) return { address: undoId(stepId), tool };
  return { address: stepId, tool, aliases: tool === 'llm' && args.agent ? lineOf(stepId).slice(1, 2) : [] };
}

export class TestWorld implements World {
  readonly made: Calling[] = [];
  readonly people: People;
  private readonly mocks: Script<Mock>;
  private readonly reads: Reads;
  /** By idempotency key: the entry that cut the call off. */
  private readonly crashes = new Map<string, MockEntry>();
  private readonly gates = new Gates();
  /** By address: the mocks that it has taken. */
  private readonly taken = new Map<string, Mock[]>();
  /** By call: what came of making it for real, each time. */
  private readonly results = new Map<string, CallResult[]>();

  constructor(
    private readonly catalog: Catalog,
    private readonly test: PlanTest,
    private readonly variation: Variation = {},
  ) {
    this.mocks = new Script(test.mocks);
    this.people = new People(catalog.config, test, variation);
    this.reads = new Reads(catalog);
  }

  /** Those of tools, in the order in which they began. */
  get calls(): TestCall[] {
    return this.made
      .filter(({ tool }) => !isAction(tool))
      .map(({ stepId, tool, args, isUndo }) => ({ step_id: stepId, tool, args, ...(isUndo && { undo: true }) }));
  }

  /** What the test gives, and the run had no use for. */
  unused(): string[] {
    const names = [...this.catalog.tools.keys(), ...this.catalog.actions.keys()];
    const idle = [this.test.real ?? []].flat().filter((glob) => !names.some((name) => matches(glob, name)));
    return [
      ...this.mocks.unused().map(({ key, at }) => {
        const hint = this.catalog.config.notify.some(({ tool }) => tool === key) ? ' A test sends no notices.' : '';
        return `No call used ${at === null ? 'the mock' : `entry ${at + 1} of the mock`} ${quote(key)}.${hint}`;
      }),
      ...idle.map((glob) => `No tool matches ${quote(glob)} under "real". ${nameHint(glob, names) ?? ''}`.trim()),
      ...this.people.unused(),
    ];
  }

  answer(request: Request, run: Run): Event | undefined {
    this.gates.note(request, run);
    return this.people.answer(request, run);
  }

  outwaits = (request: Request): boolean => this.people.outwaits(request);

  async call(call: Calling): Promise<CallResult> {
    const mocking = this.mockingOf(call);
    const take = (mock: Mock | Halt): Mock | Halt => {
      if ('crash' in mock && mock.crash) this.crashes.set(call.idempotencyKey, mock);
      return mock;
    };
    const result = mocking
      ? await mockedCall(this.catalog, call, { ...mocking, take: () => take(mocking.take()) })
      : await this.callForReal(call);
    if (result.calls > 0) this.made.push(call);
    return result;
  }

  async reconcile(call: Calling): Promise<Reconciliation> {
    const { reconcile, undo } = this.crashes.get(call.idempotencyKey) ?? {};
    if (!reconcile) return { kind: 'unsure', message: 'Its mock has no "reconcile".' };
    if (!reconcile.done) return { kind: 'not_done' };
    const { outcome } = await mockedCall(this.catalog, call, { take: () => ({ output: reconcile.output, undo }) });
    return outcome.kind === 'returned' || outcome.kind === 'unusable'
      ? { kind: 'done', outcome }
      : { kind: 'unsure', message: null };
  }

  async judge(question: JudgeQuestion): Promise<JudgeReply> {
    const address = roleId('judge', question.step?.id);
    // With no model to ask, no call is made.
    const entry = await this.replyOf(
      { address, aliases: [roleId('judge')] },
      question,
      !this.catalog.judge || this.isReal('llm'),
    );
    if (!entry) return this.reads.judge(question);
    if (entry.output === undefined)
      return { judgment: escalation(`The judge gave no judgment: ${errorOf(entry).message}`, false) };
    const judgment = readJudgment({
      confidence: 1,
      ...(isJsonObject(entry.output) ? entry.output : { action: entry.output }),
    });
    if (!judgment)
      throw new Halt(`The mock of ${address} is no judgment. Give accept, retry, replan, escalate or fail.`);
    return { judgment: requireConfidence(this.catalog.config.judge.minConfidence, judgment) };
  }

  async plan(context: FeedbackContext, timeoutMs: number, tokensLeft: number): Promise<PlannerReply> {
    const { tool } = this.catalog.config.planner ?? {};
    const address = roleId('planner', context.plan === null ? context.plan_id : undefined);
    const entry = await this.replyOf(
      { address, aliases: [roleId('planner')], tool },
      context,
      this.isReal(tool ?? 'llm'),
    );
    if (!entry) return this.reads.plan(context, timeoutMs, tokensLeft);
    const { type, message } = errorOf(entry);
    return entry.output === undefined ? { error: { type, message } } : { answer: entry.output };
  }

  private isReal(tool: string): boolean {
    return [this.test.real ?? []].flat().some((glob) => matches(glob, tool));
  }

  /** Undefined for a call that is to be made for real. */
  private mockingOf(call: Calling): Mocking | undefined {
    const { stepId, tool, isUndo } = call;
    const fault = this.variation.fault?.(call);
    if (fault) return { take: () => fault };
    const slot = slotOf(call);
    const key = tool === 'code' ? this.mocks.namedKey(slot) : this.mocks.keyFor(slot);
    if (key !== undefined) return { take: () => this.nextMock(key, slot) };
    const isGated = isUndo || this.gates.on(call).length > 0;
    if (tool === 'code' || (this.isReal(tool) && this.reads.isRead(call) && !isGated)) return undefined;
    const assumed = this.variation.mock?.(slot) ?? (this.catalog.undoTools.has(tool) ? { output: null } : undefined);
    if (assumed) return { take: () => assumed, isAssumed: true };
    const why = this.isReal(tool) ? ' "real" covers no write, no undo and no gated call.' : '';
    const example = isUndo || tool !== 'llm' ? tool : (slot.aliases?.[0] ?? stepId);
    const message = `The ${isUndo ? 'undo of' : 'step'} ${stepId} calls ${tool}, and has no mock.${why}`;
    return { take: () => new Halt(`${message} Under "mocks", add ${example}: { output: … }.`) };
  }

  private nextMock(key: string, { address }: Slot): Mock {
    const taken = this.taken.get(address) ?? [];
    const before = this.variation.earlier?.taken.get(address);
    const mock = before?.[taken.length] ?? before?.at(-1) ?? this.mocks.next(key) ?? {};
    taken.push(mock);
    this.taken.set(address, taken);
    return mock;
  }

  private async callForReal(call: Calling): Promise<CallResult> {
    const text = JSON.stringify([call.stepId, call.tool, call.args]);
    const results = this.results.get(text) ?? [];
    const result = this.variation.earlier?.results.get(text)?.[results.length] ?? (await this.reads.call(call));
    results.push(result);
    this.results.set(text, results);
    return result;
  }

  /** What the judge or the planner says. Undefined if it is to be asked for real. */
  private async replyOf(
    slot: Slot,
    told: FeedbackContext | JudgeQuestion,
    isReal: boolean,
  ): Promise<MockEntry | undefined> {
    const found = this.mocks.keyFor(slot);
    const mock = found === undefined || found === '*' ? undefined : this.mocks.next(found);
    if (typeof mock === 'function') return { output: await answerOf(mock, told) };
    if (mock ?? isReal) return mock;
    const assumed = this.variation.mock?.(slot);
    if (assumed) return assumed;
    throw new Halt(
      `A model is asked as ${slot.address}, and has no mock. Under "mocks", add '${slot.address}': { output: … }.`,
    );
  }
}

async function answerOf(mock: Exclude<Mock, MockEntry>, told: object): Promise<Json> {
  // Both sides are JSON, and neither a judge nor a planner has a use for a tool's context.
  return (await mock(told as JsonObject, {} as ToolContext)) as Json;
}
