import { type Json, type JsonObject, own } from './json.js';
import type { QuorumRule } from './quorums.js';
import type { JudgeAction, NoticeKind, StepError } from './report.js';

export type Effect = 'read' | 'idempotent' | 'write';

/** Steps of these two kinds are called like tools, under the name of the kind. No tool can have such a name. */
export function isAction(name: string): boolean {
  return name === 'llm' || name === 'code';
}

/** A string of the arguments that the worker rebuilds with secrets in it. Only a plan's own text gives one. */
export interface SecretSlot {
  path: (string | number)[];
  parts: (string | { secret: string })[];
}

export interface RetryRule {
  attempts: number;
  delayMs: number;
  backoff: number;
  maxDelayMs: number;
  on?: string[];
}

export interface CallError extends StepError {
  retryable?: boolean;
  retryAfterMs?: number;
}

/** The call that a tool registered to reverse its work. */
export interface UndoCall {
  tool: string;
  args: JsonObject;
  effect?: Effect;
  throttle?: Throttle[];
  quorums?: QuorumRule[];
}

export interface Usage {
  tokens: number;
  costUsd: number;
  /** Its name under `models`, or whatever a tool calls it. */
  model?: string;
  /** How many of the tokens went in. A result of release 0.1.0 does not say. */
  inputTokens?: number;
  /** What was wrong with a tool's report. More may then have been spent than is counted here. */
  problem?: string;
}

/** The model is the one that was asked last. */
export function addUsage(sum: Usage | undefined, more: Usage): Usage {
  const model = more.model ?? sum?.model;
  const problem = sum?.problem ?? more.problem;
  return {
    tokens: (sum?.tokens ?? 0) + more.tokens,
    costUsd: (sum?.costUsd ?? 0) + more.costUsd,
    ...(model !== undefined && { model }),
    inputTokens: (sum?.inputTokens ?? 0) + (more.inputTokens ?? 0),
    ...(problem !== undefined && { problem }),
  };
}

/** What came of calling a tool once. */
export type Outcome =
  | { kind: 'returned'; output: Json; undo?: UndoCall }
  /** The tool did its work, and what it gave back cannot be used. */
  | { kind: 'unusable'; error: CallError; output: Json; undo?: UndoCall }
  | { kind: 'threw'; error: CallError; undo?: UndoCall }
  /** The tool was not called: its arguments, its name or the policy stood in the way. */
  | { kind: 'refused'; error: CallError }
  /** The call began and nobody saw it end. After its own timeout it may still be alive. */
  | { kind: 'cut_off'; error: CallError; mayBeAlive: boolean };

/** One attempt of a step, as the worker gets it. */
export interface Call {
  stepId: string;
  tool: string;
  args: JsonObject;
  secrets?: SecretSlot[];
  idempotencyKey: string;
  attempt: number;
  feedback?: string;
  timeoutMs: number;
  expect?: JsonObject;
}

export interface CallResult {
  /** `not_begun`: the tool was not called, and may be later. It costs no attempt. */
  outcome: Outcome | { kind: 'not_begun'; trouble?: string };
  /** How many times the tool was really called. */
  calls: number;
  usage?: Usage;
  /** How long the code of a read took. Only a worker says. */
  ms?: number;
}

/** What the engine needs to know of a tool. */
export interface ToolFacts {
  effect: Effect;
  reconciles?: true;
  /** Absent where the policy never gates the tool. */
  gate?: Gate;
  /** `gate` is the policy's say on the tool that the call then also counts as. */
  saving?: Saving & { gate?: Gate };
  /** The policy's rates that name the tool. The first whose `when` holds applies. */
  throttle?: Throttle[];
  /** What the guard needs: whether its output is trusted, and which arguments say what a call acts on. */
  trusted?: true;
  targets?: string[];
}

export interface Throttle {
  when: string;
  /** The task queue that hands out the turns, at that rate. */
  queue: string;
}

/** How the wait for a turn ended. Without the turn, `throttle` is set if the tool's rates are no longer the same. */
export interface Turn {
  granted: boolean;
  throttle?: Throttle[];
}

/** An argument that has a read save its result to a file. The call is then a write, and counts as the tool `as` too. */
export interface Saving {
  argument: string;
  as: string;
}

export function savingIn<Found extends Saving>(
  tool: { saving?: Found } | undefined,
  args: JsonObject | undefined,
): Found | undefined {
  return tool?.saving && args && own(args, tool.saving.argument) !== undefined ? tool.saving : undefined;
}

export function effectWith(tool: Pick<ToolFacts, 'effect' | 'saving'>, args: JsonObject | undefined): Effect {
  return savingIn(tool, args) ? 'write' : tool.effect;
}

/** The arguments that the policy sees of the tool that a saving call also counts as. */
export function savedAs({ argument }: Saving, args: JsonObject): JsonObject {
  return { path: own(args, argument) ?? null };
}

/** The policy's say on one tool. Each entry is an expression over `args`; `True` stands for an entry with no `when`. */
export interface Gate {
  /** Any that holds, or cannot be evaluated, gates the call. */
  approve: string[];
  /** The tool is gated unless one of `trust` holds. */
  byDefault: boolean;
  trust: string[];
  /** Those of `approve` that say who must. */
  quorums?: QuorumRule[];
}

export interface Rule {
  id: string;
  when: string;
  action: JudgeAction;
  feedback?: string;
  priority: number;
}

/** The most that any plan may ask for. */
export interface Ceilings {
  concurrency: number;
  tokens?: number;
  costUsd?: number;
  durationMs?: number;
  replans?: number;
}

/** What the engine needs to know of the worker that checked the plan. The engine reads no config. */
export interface Environment {
  tools: Record<string, ToolFacts>;
  ceilings: Ceilings;
  /** The policy's `guard`, if it has one. */
  guard?: boolean;
  /** The config's rules, and whether it has a model to judge with. */
  judge: { rules: Rule[]; model: boolean };
  /** Bounds on one planning, repairs included. Null if the config names no planner. */
  planner: { timeoutMs: number; maxTokens: number } | null;
  /** The kinds of notice that the config's `notify` wants. */
  notifyOn: NoticeKind[];
  /** The times for which its other entries gather requests. */
  gatherMs?: number[];
  heartbeatTimeoutMs: number;
  /** A tool's reads share activities once it has answered quickly this often. If absent, none do. */
  sharesAfter?: number;
  /** The store that holds the run's write markers. */
  storeId: string;
  /** Whether the namespace has the search attributes. Setting one that it lacks would stall the run. */
  searchable: boolean;
  /** The same for the attribute that holds labels, which came later. */
  labelsSearchable?: boolean;
}

/** The argument of the activity that calls a tool. */
export interface CallInput {
  call: Call;
  effect: Effect;
  /** How many attempts Temporal may make before the engine hears of it. */
  maxAttempts: number;
  retry?: RetryRule;
}

/** Data for the worker to check against a tool's schemas, a step's `expect` or the inputs that a sub-plan declares. */
export type DecisionCheck =
  | { tool: string; args: JsonObject }
  | { tool: string | null; output: Json; expect?: JsonObject }
  | { declared: Json[]; inputs: JsonObject };

/** The marker of one attempt of a write. */
export interface Marking {
  name: string;
  storeId: string;
  stepId: string;
}

/** Instances of one step that share an activity, `lanes` of them at a time. */
export interface BatchInput {
  calls: Call[];
  lanes: number;
  /** Set where the step calls a tool that writes, and says that it may be repeated. */
  effect?: Effect;
}

/** What a tool found out about a write in doubt. */
export type Reconciliation = { usage?: Usage } & (
  | { kind: 'done'; outcome: Extract<Outcome, { kind: 'returned' | 'unusable' }> }
  | { kind: 'not_done' }
  /** `message` is null for a tool that has no `reconcile`. */
  | { kind: 'unsure'; message: string | null }
);
