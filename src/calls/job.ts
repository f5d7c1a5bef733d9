/** Runs a tool's code, in whichever process has it, and turns what comes of that into an outcome. */
import type { Job, JobListener, JobResult, RunningJob, ToolCode } from '../catalog/catalog-tool.js';
import { thrownMessage } from '../catalog/thrown-message.js';
import { jsonSchemaProblem } from '../catalog/tool-schema.js';
import { isAction, isJsonObject, type Json, type JsonObject, type Outcome } from '../protocol.js';
import type { SegmentStore, ToolContext } from '../tools/tool.js';
import { UnusableOutput } from '../tools/unusable-output.js';
import { callError, returnedError, thrownError } from './call-error.js';
import type { Mask } from './mask.js';
import { startTiming } from './own-time.js';
import { readSpending } from './spending.js';
import { toJson } from './to-json.js';

/** The parts of a job that are not data. */
export interface JobHooks extends JobListener, Pick<ToolContext, 'print'> {
  mask: Mask;
  segments?: SegmentStore;
}

type Attempt = Extract<Job, { kind: 'run' | 'reconcile' }>;

type Ended = Extract<Outcome, { kind: 'returned' | 'unusable' | 'threw' }>;

/** A signal costs more to make than a quick call does, and the controller makes none until it is read. */
interface Stop {
  controller: AbortController;
  aborted: boolean;
  describe?: () => string;
}

export function startJob(code: ToolCode, job: Job, hooks: JobHooks): RunningJob {
  const stop: Stop = { controller: new AbortController(), aborted: false };
  return {
    result: perform(code, job, hooks, stop),
    stop(reason) {
      stop.aborted = true;
      stop.controller.abort(reason);
    },
    soFar() {
      try {
        return hooks.mask.text(stop.describe?.() ?? '');
      } catch {
        // It runs in a timer, where a tool's error would end the worker.
        return '';
      }
    },
  };
}

async function perform(code: ToolCode, job: Job, hooks: JobHooks, stop: Stop): Promise<JobResult> {
  if (job.kind === 'check_output') return { outcome: await checkOutput(code, job.output) };
  // A zod schema runs the user's code, which may throw.
  const parsed = await code
    .parseArgs(job.args)
    .catch((error: unknown) => ({ ok: false as const, message: thrownMessage(error) }));
  if (!parsed.ok) return { outcome: { kind: 'refused', error: callError('invalid_args', parsed.message) } };
  if (job.kind === 'check_args') return { outcome: { kind: 'returned', output: null } };
  return attempt(code, job, parsed.args, hooks, stop);
}

async function attempt(code: ToolCode, job: Attempt, args: unknown, hooks: JobHooks, stop: Stop): Promise<JobResult> {
  const { mask } = hooks;
  let undo: ReturnType<typeof toJson> | undefined;
  const context = contextOf(job, hooks, stop, (tool, undoArgs) => {
    undo = toJson({ tool, args: undoArgs }, 'undo');
  });
  let done: boolean | undefined;
  let ended: Ended;
  const endTiming = startTiming();
  try {
    if (stop.aborted) throw stop.controller.signal.reason;
    let result = await code[job.kind](args, context);
    if (job.kind === 'reconcile') ({ done, output: result } = readReconciliation(result));
    ended = await readResult(result, code, job, mask);
  } catch (thrown) {
    const error = thrownError(thrown, mask.text);
    ended =
      isAction(job.tool) && thrown instanceof UnusableOutput
        ? { kind: 'unusable', error: { ...error, type: 'invalid_output' }, output: thrown.output }
        : { kind: 'threw', error };
  }
  return { outcome: undo === undefined ? ended : withUndo(ended, undo), done, ms: endTiming() };
}

function contextOf({ context }: Attempt, hooks: JobHooks, stop: Stop, undoWith: ToolContext['undoWith']): ToolContext {
  return {
    get signal() {
      return stop.controller.signal;
    },
    idempotencyKey: context.idempotencyKey,
    attempt: context.attempt,
    feedback: context.feedback,
    effect: context.effect,
    workspace: context.workspace,
    secrets: context.secrets,
    spend: (given) => hooks.spend(readSpending(given, hooks.mask.text)),
    log: hooks.mask.log(hooks.log),
    print: hooks.print,
    ifCutOff: (describe) => void (stop.describe = describe),
    conversations: hooks.segments && { store: hooks.segments, mask: hooks.mask },
    undoWith,
  };
}

function readReconciliation(answer: unknown): { done: boolean; output: unknown } {
  if (isJsonObject(answer) && typeof answer.done === 'boolean') return { done: answer.done, output: answer.output };
  throw new Error('`reconcile` must return {done: true, output} or {done: false}.');
}

async function readResult(result: unknown, code: ToolCode, { tool, expect }: Attempt, mask: Mask): Promise<Ended> {
  // What a model or code gives is its answer, whatever its shape.
  const error = isAction(tool) ? undefined : returnedError(result, mask.text);
  if (error) return { kind: 'threw', error };
  const copied = toJson(result, 'output');
  if ('error' in copied) return { kind: 'unusable', error: copied.error, output: null };
  return checkOutput(code, copied.json, expect);
}

async function checkOutput(code: ToolCode, output: Json, expect?: JsonObject): Promise<Ended> {
  const problem = await outputProblem(code, output, expect).catch(thrownMessage);
  return problem === null
    ? { kind: 'returned', output }
    : { kind: 'unusable', error: callError('invalid_output', problem), output };
}

async function outputProblem(code: ToolCode, output: Json, expect: JsonObject | undefined): Promise<string | null> {
  const own = await code.outputProblem(output);
  if (own !== null) return `The output misses the tool's schema. ${own}`;
  const miss = expect ? jsonSchemaProblem(expect, output) : null;
  return miss === null ? null : `The output misses \`expect\`. ${miss}`;
}

/** A bad undo call is reported once the tool ends. Thrown from `undoWith`, it would make a finished write look failed. */
function withUndo(ended: Ended, undo: ReturnType<typeof toJson>): Ended {
  if ('json' in undo && isJsonObject(undo.json)) {
    const { tool, args = {} } = undo.json;
    if (typeof tool === 'string' && isJsonObject(args)) return { ...ended, undo: { tool, args } };
  }
  if (ended.kind !== 'returned') return ended;
  const error =
    'error' in undo
      ? undo.error
      : callError('invalid_output', "undoWith takes a tool's name and an object of arguments.");
  return { kind: 'unusable', error, output: ended.output };
}
