import { nearest } from '../expression/index.js';
import {
  type Call,
  isAction,
  isJsonObject,
  type Json,
  type JsonObject,
  type Outcome,
  type Reconciliation,
  type Usage,
} from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import { UnusableOutput } from '../tools/unusable-output.js';
import { callError, thrownMessage, returnedError, thrownError } from './call-error.js';
import { Mask } from './mask.js';
import { fillSecrets } from './secrets.js';
import { type Stop, supervise } from './supervise.js';
import { toJson } from './to-json.js';
import { jsonSchemaMiss } from './tool-schema.js';
import type { Catalog, CatalogTool } from './index.js';

/** A call that is no step's, such as a notice, has no step id. */
export type ToolCall = Omit<Call, 'stepId'>;

export interface Runtime {
  signal: AbortSignal;
  log: ToolContext['log'];
  spend?: ToolContext['spend'];
}

type ContextFor = (stop: Stop, undoWith: ToolContext['undoWith']) => ToolContext;

type Ended = Extract<Outcome, { kind: 'returned' | 'unusable' | 'threw' }>;

/** The one path of every call. It never throws: whatever a tool does becomes an outcome. */
export async function callTool(catalog: Catalog, call: ToolCall, runtime: Runtime): Promise<Outcome> {
  const mask = Mask.of(catalog.config);
  return mask.outcome(await outcomeOf(catalog, call, runtime, mask));
}

/** Like `callTool`, and tells what the call has used of a model. */
export async function callMetered(
  catalog: Catalog,
  call: ToolCall,
  runtime: Runtime,
): Promise<{ outcome: Outcome; usage?: Usage }> {
  let usage: Usage | undefined;
  const spend = ({ tokens, costUsd }: Usage): void => {
    usage = { tokens: (usage?.tokens ?? 0) + tokens, costUsd: (usage?.costUsd ?? 0) + costUsd };
  };
  const outcome = await callTool(catalog, call, catalog.actions.has(call.tool) ? { ...runtime, spend } : runtime);
  return usage ? { outcome, usage } : { outcome };
}

async function outcomeOf(catalog: Catalog, call: ToolCall, runtime: Runtime, mask: Mask): Promise<Outcome> {
  const tool = catalog.actions.get(call.tool) ?? catalog.tools.get(call.tool) ?? catalog.undoTools.get(call.tool);
  if (tool === undefined) return missingTool(call.tool, catalog);
  if (catalog.denies(call.tool)) {
    const message = `The policy forbids ${JSON.stringify(call.tool)}. See "policy" in the worker's config.`;
    return { kind: 'refused', error: callError('denied', message) };
  }
  const filled = fillSecrets(catalog.config, call);
  if ('error' in filled) return { kind: 'refused', error: filled.error };
  const contextFor: ContextFor = (stop, undoWith) => ({
    get signal() {
      return stop.signal;
    },
    idempotencyKey: call.idempotencyKey,
    attempt: call.attempt,
    feedback: call.feedback,
    workspace: catalog.config.workspace,
    secrets: filled.used,
    spend: runtime.spend,
    log: mask.log(runtime.log),
    undoWith,
  });
  const attempt = { args: filled.args, expect: call.expect, contextFor };
  return supervise((stop) => makeAttempt(tool, attempt, stop, mask), call.timeoutMs, runtime.signal);
}

/** Asks a tool whether a write took effect. It takes the path of any call, so its answer is checked like a result. */
export async function reconcileTool(catalog: Catalog, call: ToolCall, runtime: Runtime): Promise<Reconciliation> {
  const tool = catalog.tools.get(call.tool);
  if (!tool?.reconcile) return { kind: 'unsure', message: null };
  let done: unknown;
  const run: CatalogTool['run'] = async (args, context) => {
    const answer = await tool.reconcile?.(args, context);
    done = isJsonObject(answer) ? answer.done : undefined;
    if (typeof done !== 'boolean') throw new Error('`reconcile` must return {done: true, output} or {done: false}.');
    return isJsonObject(answer) ? answer.output : undefined;
  };
  const outcome = await callTool({ ...catalog, tools: new Map([[call.tool, { ...tool, run }]]) }, call, runtime);
  if (outcome.kind === 'returned' || outcome.kind === 'unusable')
    return done === true ? { kind: 'done', outcome } : { kind: 'not_done' };
  return { kind: 'unsure', message: outcome.error.message };
}

function missingTool(name: string, catalog: Catalog): Outcome {
  // The tool was there when its plan was checked, so a later attempt may find its server up again.
  const trouble = catalog.checkContext.unavailable?.(name);
  if (trouble) return { kind: 'threw', error: { ...callError('connection_error', trouble), retryable: true } };
  const guess = nearest(name, [...catalog.tools.keys()]);
  const hint = guess ? `Did you mean "${guess}"?` : "Name its module under `tools` in the worker's config.";
  return { kind: 'refused', error: callError('unknown_tool', `No tool is named ${JSON.stringify(name)}. ${hint}`) };
}

async function makeAttempt(
  tool: CatalogTool,
  { args, expect, contextFor }: Pick<ToolCall, 'args' | 'expect'> & { contextFor: ContextFor },
  stop: Stop,
  mask: Mask,
): Promise<Outcome> {
  // A zod schema runs the user's code, which may throw.
  const parsed = await tool
    .parseArgs(args)
    .catch((error: unknown) => ({ ok: false as const, message: thrownMessage(error) }));
  if (!parsed.ok) return { kind: 'refused', error: callError('invalid_args', parsed.message) };

  let undo: ReturnType<typeof toJson> | undefined;
  const undoWith: ToolContext['undoWith'] = (name, undoArgs) => {
    undo = toJson({ tool: name, args: undoArgs }, 'undo');
  };
  let ended: Ended;
  try {
    if (stop.aborted) throw stop.signal.reason;
    ended = await readResult(await tool.run(parsed.args, contextFor(stop, undoWith)), tool, expect, mask);
  } catch (thrown) {
    const error = thrownError(thrown, mask.text);
    ended =
      isAction(tool.name) && thrown instanceof UnusableOutput
        ? { kind: 'unusable', error: { ...error, type: 'invalid_output' }, output: thrown.output }
        : { kind: 'threw', error };
  }
  return undo === undefined ? ended : withUndo(ended, undo);
}

async function readResult(
  result: unknown,
  tool: CatalogTool,
  expect: JsonObject | undefined,
  mask: Mask,
): Promise<Ended> {
  // What a model or code gives is its answer, whatever its shape.
  const error = isAction(tool.name) ? undefined : returnedError(result, mask.text);
  if (error) return { kind: 'threw', error };
  const copied = toJson(result, 'output');
  if ('error' in copied) return { kind: 'unusable', error: copied.error, output: null };
  const output = copied.json;
  const problem = await outputProblem(output, tool, expect).catch(thrownMessage);
  return problem === null
    ? { kind: 'returned', output }
    : { kind: 'unusable', error: callError('invalid_output', problem), output };
}

async function outputProblem(output: Json, tool: CatalogTool, expect: JsonObject | undefined): Promise<string | null> {
  const own = await tool.outputProblem(output);
  if (own !== null) return `The output misses the tool's schema. ${own}`;
  const miss = expect ? jsonSchemaMiss(expect, output) : null;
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
