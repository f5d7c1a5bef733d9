/** A tool of the catalog: what is known of it, and either its code or the way to another process that has it. */
import type { ToolSignature } from '../plan/index.js';
import type { Json, JsonObject, Outcome, Usage } from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';

/** Plain JSON, whichever kind of schema the tool was written with. */
export interface ToolDescription extends ToolSignature {
  description: string;
  /** It needs approval unless the policy trusts it. */
  gatedByDefault: boolean;
  reconciles: boolean;
  trusted?: true;
  targets?: string[];
  /** The module that exported it, if one did. */
  file: string | null;
}

/** Schemas count as code, since a zod schema may refine and transform. */
export interface ToolCode {
  parseArgs(args: JsonObject): Promise<{ ok: true; args: unknown } | { ok: false; message: string }>;
  outputProblem(output: Json): Promise<string | null>;
  run(args: unknown, ctx: ToolContext): Promise<unknown>;
  reconcile(args: unknown, ctx: ToolContext): Promise<unknown>;
}

export type LoadedTool = ToolDescription & { code: ToolCode };

export type CatalogTool = LoadedTool | (ToolDescription & { runner: ToolRunner });

/** One use of a tool's code. It is plain JSON, so another process can do it. */
export type Job = { tool: string } & (
  | { kind: 'run' | 'reconcile'; args: JsonObject; expect?: JsonObject; context: JobContext }
  | { kind: 'check_args'; args: JsonObject }
  | { kind: 'check_output'; output: Json }
);

export type JobContext = Pick<
  ToolContext,
  'idempotencyKey' | 'attempt' | 'feedback' | 'effect' | 'workspace' | 'secrets'
> & {
  /** Added to each of the tool's lines in the worker's log. */
  logFields?: Record<string, string | undefined>;
};

export interface JobResult {
  outcome: Outcome;
  /** What `reconcile` answered. */
  done?: boolean;
  /** How long the tool's code took, by the clock of the process that ran it. */
  ms?: number;
}

export interface RunningJob {
  /** Never rejects. */
  result: Promise<JobResult>;
  /** Aborts the tool's signal. */
  stop(reason: unknown): void;
  /** Says that nobody waits for the result any longer: the tool has overrun, or other tools have delayed it too long. */
  abandon?(why: 'overran' | 'delayed'): void;
  /** How much of its timeout it has used, if that can be less than the time since it started. */
  usedMs?(): number;
  /** What the tool has to show for a call that is cut off, such as a command's output. */
  soFar?(): string;
}

/** What a job tells while it runs. */
export interface JobListener extends Pick<ToolContext, 'log'> {
  spend: (usage: Usage) => void;
}

export interface ToolRunner {
  start(tool: ToolDescription, job: Job, listener: JobListener): RunningJob;
}
