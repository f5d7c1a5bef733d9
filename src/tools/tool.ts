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

/**
 * What a call has cost. The fields may also be spelt as in a step's `usage`.
 *
 * It counts in the step's `usage`, and the run's `metrics` and `budget`, when the attempt ends in any way. So does what
 * `reconcile` spends. What an undo or a planner tool spends counts for the run only, and a `notify` tool's not at all.
 * Report as soon as you know: a report is lost if it comes after the attempt has ended, or if the worker dies first.
 *
 * If an amount is negative or not finite, or a field is unknown, the other fields count, the step keeps its result, and
 * the run gets a warning. With a budget of tokens or dollars, the run then ends as `budget_exceeded`, since it cannot
 * tell what is left. A planner tool that makes such a report has given up.
 */
export interface Spending {
  /** At least the sum of the next two. Those that neither covers show as output. */
  tokens?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** Dollars. They are never worked out from a model's `price`. */
  costUsd?: number;
  /** Any name. */
  model?: string | null;
  input_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
}

/** What `run` and `reconcile` get beside the arguments. */
export interface ToolContext {
  /**
   * Aborted when the attempt times out or is cancelled. At a timeout the attempt fails at once, and a tool that ignores
   * the signal goes on unobserved. A cancelled tool has 5 s to stop, and an output that it returns by then counts.
   */
  signal: AbortSignal;
  /**
   * The same for every attempt of a step, and different for each step and run. Hand it to a service that drops repeats.
   */
  idempotencyKey: string;
  /** Counts from 1. */
  attempt: number;
  /** Why the previous attempt's output was not accepted. */
  feedback: string | undefined;
  /** The tool's own effect, unless its step or its arguments give the call another. */
  effect?: Effect;
  /** The config's workspace, as an absolute path. */
  workspace: string;
  /**
   * The secrets that were filled into the arguments, without their values. A host is `{name, wildcard, port}`, as the
   * config lists it. Only `http.*` enforces them for you.
   */
  secrets?: readonly { name: string; hosts: readonly Host[] }[];
  /** Adds a line to the step's logs, and to the worker's. */
  log: (message: string, fields?: Record<string, unknown>) => void;
  /** Only tools in the worker's own process have it. It adds a chunk to a stream of the step's logs, such as `stdout`. */
  print?: (stream: string, chunk: string | Buffer, options?: { afterBreak?: boolean }) => void;
  /** Counts tokens and dollars against the run's budget, whatever becomes of the attempt. Reports add up. It never throws. */
  spend: (spending: Spending) => void;
  /** Only tools in the worker's own process have it. What `describe` gives then ends the error of a timeout or an abort. */
  ifCutOff?: (describe: () => string) => void;
  /** @internal Only an agent's turn has it. */
  conversations?: Conversations;
  /**
   * Names the call that reverses this one. The last one named counts, once the tool has returned, even if the output
   * then misses `expect`. The step's own `undo` replaces it. The arguments are stored with the run, and `${{ }}` in
   * them stays text. A name that is not text, or arguments that are not a JSON object, make the result
   * `invalid_output`.
   */
  undoWith: (tool: string, args: JsonObject) => void;
}

type Reconciliation = { done: true; output?: unknown } | { done: false };

/**
 * A function with a name and a schema. Any other field is refused.
 *
 * **Modules.** A module of tools may be ESM, CommonJS or TypeScript. An installed `durable-plan` or `zod` is preferred
 * to the command's own. Imports follow the `paths` and `baseUrl` of the nearest `tsconfig.json` above the module, with
 * what it `extends`. That one file holds for all that the module imports. Its `references`, and targets that end in
 * `.d.ts`, are passed over.
 *
 * **The tools' process.** It prints to the worker's output, and gets Node's options from it, such as
 * `--max-old-space-size`. Below, what goes for a read goes for an `idempotent` call too, and a write that fails is in
 * doubt.
 *
 * - While a tool blocks the event loop, other calls wait, and that does not count against their timeouts. Past its own
 *   timeout it fails, and reads move to a new process. The old one is ended once no write is in it. A write waits there
 *   for a minute and the rest of its timeout. Code of no call may block for 30 s.
 * - A planner, a `reconcile` and a notice are also bounded by the wall clock, so such a wait can time them out.
 * - A tool that exits, crashes or runs out of memory fails as `tool_error`. Other reads are made again in a new
 *   process, which loads the modules from disk, and spend no attempt. Other writes that had begun are in doubt.
 * - A throw from a timer or an event handler fails only its own call. An unhandled rejection is only logged.
 * - A suspect gets a process to itself, which ends with the call: the later attempts of a step that ended a process,
 *   and a read that has lost its work twice. If nothing shows who ended it, reads are made again in ever smaller
 *   groups, and only one that dies alone fails.
 * - The worker sees what a module sets in `process.env` as it loads, and later changes to the variables of secrets and
 *   API keys. `process.chdir` or a patched `fetch` does not reach the built-in tools. Temporal's activity `Context` is
 *   not available.
 * - It ignores Ctrl-C and SIGTERM. Once the worker has drained, `SIGTERM` listeners are called, and have half a second.
 *   If it or the worker dies, the programs that its tools started are killed, unless they were detached.
 */
export interface Tool<Args = unknown> {
  /** Letters, digits, `_`, `-` and `.`. It is unique over all modules. */
  name: string;
  /** For people, and for the models that choose tools. */
  description?: string;
  /**
   * Of an object. Without it, the tool takes no arguments. With zod, `run` gets them parsed, with defaults and
   * transforms. `z.object` refuses unknown ones, and `z.looseObject` passes them on. With JSON Schema, it gets them as
   * given.
   */
  input?: ToolSchema;
  /**
   * Checks the output, and never changes it. Plans that read the output are checked against it before they run. Schemas
   * see JSON, so describe a date as `z.iso.datetime()`, and no output as `z.null()`.
   */
  output?: ToolSchema;
  /** Decides what may be repeated. The default is `write`. */
  effect?: Effect;
  /** Arguments in which a plan may put no expression, such as a command line. */
  literal?: readonly string[];
  /** No outsider can put words into its output or its errors, so the guard does not count them as outside text. */
  trusted?: boolean;
  /** The arguments that say what a call acts on. An empty list marks a write that does no harm, wherever it is aimed. */
  targets?: readonly string[];
  /**
   * Does the work, and returns JSON, nested up to 64 deep. Over 16 MiB, it fails as `limit`. `undefined` becomes null,
   * or is left out as a property, and `toJSON` is heeded. A cycle, `BigInt`, `NaN`, `Infinity`, function, `Map`, `Set`,
   * `Buffer`, invalid `Date`, or instance with only private fields fails as `invalid_output`, as does a miss of
   * `output`. To return `{success: false, error, error_type}` is to throw.
   */
  run(args: Args, ctx: ToolContext): unknown;
  /**
   * Says whether a write in doubt took place, and throws if it cannot tell. It gets the call's arguments and key, and
   * the step's timeout. With `done: true`, its `output` and its `ctx.undoWith` count as those of `run`. With
   * `done: false`, the write is tried again if an attempt is left. But after the step's own timeout, or a resume, a
   * person is asked, since the first call may still take effect. An error, or any other answer, is shown to a person.
   */
  reconcile?(args: Args, ctx: ToolContext): Reconciliation | Promise<Reconciliation>;
}

/**
 * Exists only for the compiler. With the name as an optional key, one tool may still be assigned to another, and yet a
 * list keeps their types apart. As the method of a class, it is lost in a copy like `{ ...tool, name }`.
 */
declare class Signature<Name extends string, Input> {
  // The `as` has the compiler compare the keys themselves, where it would take any two names to be alike.
  /** @internal */
  '~signature'?(input?: Input | NonNullable<unknown>): { [Key in Name | '~' as Key]?: true };
}

/** What `defineTool` gives: a `Tool` that keeps its name and input schema for `definePlan` to read. */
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

/**
 * An error that says how a failed attempt is to be treated:
 * `new ToolError(message, {type, retryable, retryAfterMs, cause})`. The same fields are read from anything else that a
 * tool throws. A message is cut at 8,192 characters.
 */
export class ToolError extends Error {
  override readonly name = 'ToolError';
  /** What a plan's `retry.on` matches. The default is `tool_error`. */
  readonly type: string;
  /** True vouches that nothing happened, so that even a write is tried again. */
  readonly retryable: boolean | undefined;
  /** Replaces the next delay. Over an hour counts as an hour, as does a server's `Retry-After`. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ToolErrorOptions = {}) {
    super(message, options);
    this.type = options.type ?? 'tool_error';
    this.retryable = options.retryable;
    this.retryAfterMs = options.retryAfterMs;
  }
}
