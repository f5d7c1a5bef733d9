import type { z } from 'zod';
import type { Host } from '../config/hosts.js';
import type { Effect, JsonObject } from '../protocol.js';

/** A zod 4 schema, or a JSON Schema. */
export type ToolSchema = z.core.$ZodType | Readonly<Record<string, unknown>>;

type ArgsOf<Input> = [Input] extends [never] ? unknown : Input extends z.core.$ZodType ? z.output<Input> : JsonObject;

/** Where the segments of agents' conversations are kept, each under the SHA-256 of its text. A `Map` will do. */
export interface SegmentStore {
  get(id: string): string | undefined | Promise<string | undefined>;
  set(id: string, text: string): unknown;
}

export interface Conversations {
  store: SegmentStore;
  mask: { text(text: string): string; object(object: JsonObject): JsonObject };
}

/** What a call has cost. The fields may also be spelt as in a step's `usage`. */
export interface Spending {
  /** Default: the sum of those that went in and those that came out. */
  tokens?: number;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  model?: string | null;
  input_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
}

export interface ToolContext {
  /** Aborted when the attempt times out or the run is aborted. */
  signal: AbortSignal;
  /** The same for every attempt of a step. Hand it to a service that drops repeats. */
  idempotencyKey: string;
  /** Counts from 1. */
  attempt: number;
  /** Why the previous attempt's output was not accepted. */
  feedback: string | undefined;
  /** The tool's own effect, unless its step or its arguments give the call another. */
  effect?: Effect;
  /** The config's workspace, as an absolute path. */
  workspace: string;
  /** The secrets that were filled into the arguments, and the hosts that the config lists for each. */
  secrets?: readonly { name: string; hosts: readonly Host[] }[];
  /** Adds a line to the step's logs, and to the worker's. */
  log: (message: string, fields?: Record<string, unknown>) => void;
  /** Only tools in the worker's own process have it. It adds a chunk to a stream of the step's logs, such as `stdout`. */
  print?: (stream: string, chunk: string | Buffer, options?: { afterBreak?: boolean }) => void;
  /** Counts tokens and dollars against the run's budget, whatever becomes of the attempt. Reports add up. It never throws. */
  spend: (spending: Spending) => void;
  /** Only tools in the worker's own process have it. What `describe` gives then ends the error of a timeout or an abort. */
  ifCutOff?: (describe: () => string) => void;
  /** Only an agent's turn has it. */
  conversations?: Conversations;
  /** Names the call that reverses this one. The last one named counts. */
  undoWith: (tool: string, args: JsonObject) => void;
}

type Reconciliation = { done: true; output?: unknown } | { done: false };

export interface Tool<Args = unknown> {
  name: string;
  description?: string;
  /** Without it, the tool takes no arguments. */
  input?: ToolSchema;
  output?: ToolSchema;
  /** Decides what may be repeated. The default is `write`. */
  effect?: Effect;
  /** Arguments that may hold no expression. */
  literal?: readonly string[];
  /** Nobody outside the team can put words into its output or its errors. */
  trusted?: boolean;
  /** The arguments that say what a call acts on. An empty list marks a write that does no harm, wherever it is aimed. */
  targets?: readonly string[];
  run(args: Args, ctx: ToolContext): unknown;
  /** Says whether a write that was cut off took place. Throws if it cannot tell. */
  reconcile?(args: Args, ctx: ToolContext): Reconciliation | Promise<Reconciliation>;
}

/**
 * Exists only for the compiler. With the name as an optional key, one tool may still be assigned to another, and yet a
 * list keeps their types apart. As the method of a class, it is lost in a copy like `{ ...tool, name }`.
 */
declare class Signature<Name extends string, Input> {
  // The `as` has the compiler compare the keys themselves, where it would take any two names to be alike.
  '~signature'?(input?: Input | NonNullable<unknown>): { [Key in Name | '~' as Key]?: true };
}

/** A tool whose name and input schema `definePlan` can read. `Input` is `never` if it has none. */
export interface DefinedTool<Args = unknown, Name extends string = string, Input = ToolSchema>
  extends Tool<Args>, Signature<Name, Input> {}

/** Gives `run` and `reconcile` the type of the arguments. It changes nothing, so a plain object works too. */
export function defineTool<const Input extends ToolSchema = never, Name extends string = string>(
  tool: Tool<ArgsOf<Input>> & { name: Name; input?: Input },
): DefinedTool<ArgsOf<Input>, Name, Input> {
  return tool;
}

export interface ToolErrorOptions extends ErrorOptions {
  /** What a plan's `retry.on` matches. The default is `tool_error`. */
  type?: string;
  /** True vouches that nothing happened, so that even a write is tried again. */
  retryable?: boolean;
  retryAfterMs?: number;
}

/** An error that says how a failed attempt is to be treated. */
export class ToolError extends Error {
  override readonly name = 'ToolError';
  readonly type: string;
  readonly retryable: boolean | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ToolErrorOptions = {}) {
    super(message, options);
    this.type = options.type ?? 'tool_error';
    this.retryable = options.retryable;
    this.retryAfterMs = options.retryAfterMs;
  }
}
