/** The one path of every call: the policy, the secrets, the tool's code under its timeout, and the mask. */
import type { Job, JobContext } from '../catalog/catalog-tool.js';
import type { Catalog, CatalogTool } from '../catalog/index.js';
import { nearest } from '../expression/index.js';
import { limits } from '../limits.js';
import {
  addUsage,
  type Call,
  type Effect,
  isAction,
  type Json,
  type JsonObject,
  type Outcome,
  type Reconciliation,
  savingIn,
  type Usage,
} from '../protocol.js';
import type { SegmentStore, ToolContext } from '../tools/tool.js';
import { callError } from './call-error.js';
import { CallLog, type LogSink } from './call-log.js';
import { fillSecrets } from './fill-secrets.js';
import { startJob } from './job.js';
import { Mask } from './mask.js';
import { supervise, type Supervised } from './supervise.js';

/** A call that is no step's, such as a notice, has no step id. */
export type ToolCall = Omit<Call, 'stepId'> & {
  /** As the run treats the call. Default: the tool's own. */
  effect?: Effect;
};

export interface CallOptions extends Pick<JobContext, 'logFields'>, Pick<ToolContext, 'signal' | 'log'> {
  /** From this time on, a call that other tools have delayed is no longer waited for, and ends as `delayed`. */
  waitUntil?: number;
  /** Opens the call's own log, when it first has something to say. */
  openLog?: () => LogSink;
  /** For an agent's turn. */
  segments?: SegmentStore;
  watch?: CallWatcher;
}

interface Made extends Supervised {
  usage?: Usage;
}

/** Is told that a call begins, and gives the function that is told how it ended. */
export type CallWatcher = (call: ToolCall) => (made: Made) => void;

/** It never throws: whatever a tool does becomes an outcome. */
export async function callTool(catalog: Catalog, call: ToolCall, options: CallOptions): Promise<Outcome> {
  return (await makeCall('run', catalog, call, options)).outcome;
}

/** Like `callTool`, and tells what the call has spent, and how long a tool took to read. */
export async function callWithUsage(
  catalog: Catalog,
  call: ToolCall,
  options: CallOptions,
): Promise<Omit<Made, 'done'>> {
  const { outcome, delayed, usage, ms } = await makeCall('run', catalog, call, options);
  const isTimed = ms !== undefined && call.effect === 'read' && !isAction(call.tool);
  return { outcome, ...(delayed && { delayed }), ...(usage && { usage }), ...(isTimed && { ms: Math.ceil(ms) }) };
}

/** Asks a tool whether a write took effect. It takes the path of any call, so its answer is checked like a result. */
export async function reconcileTool(catalog: Catalog, call: ToolCall, options: CallOptions): Promise<Reconciliation> {
  if (!catalog.tools.get(call.tool)?.reconciles) return { kind: 'unsure', message: null };
  const { outcome, done, usage } = await makeCall('reconcile', catalog, call, options);
  const spent = usage && { usage };
  if (outcome.kind === 'returned' || outcome.kind === 'unusable')
    return done === true ? { kind: 'done', outcome, ...spent } : { kind: 'not_done', ...spent };
  return { kind: 'unsure', message: outcome.error.message, ...spent };
}

/** The engine knows only the tools that its plan names, and an undo may be any other. */
export function noteUndoEffect(catalog: Catalog, outcome: Outcome): void {
  if (!('undo' in outcome) || !outcome.undo) return;
  const { effect, throttle, gate } = catalog.facts(outcome.undo.tool);
  Object.assign(outcome.undo, { effect }, throttle && { throttle }, gate?.quorums && { quorums: gate.quorums });
}

/** What a tool's schemas find wrong with arguments or an output that a person gave, or null. */
export async function checkWithTool(
  catalog: Catalog,
  tool: CatalogTool,
  data: { args: JsonObject } | { output: Json },
): Promise<string | null> {
  const job: Job =
    'args' in data
      ? { kind: 'check_args', tool: tool.name, args: data.args }
      : { kind: 'check_output', tool: tool.name, output: data.output };
  const options = { signal: new AbortController().signal, log: () => undefined };
  const { outcome } = await runJob(tool, job, limits.schemaCheckMs, options, Mask.of(catalog.config));
  return outcome.kind === 'returned' ? null : outcome.error.message;
}

async function makeCall(
  kind: 'run' | 'reconcile',
  catalog: Catalog,
  call: ToolCall,
  options: CallOptions,
): Promise<Made> {
  const onEnd = options.watch?.(call);
  const made = await admitAndRun(kind, catalog, call, options);
  onEnd?.(made);
  return made;
}

async function admitAndRun(
  kind: 'run' | 'reconcile',
  catalog: Catalog,
  call: ToolCall,
  options: CallOptions,
): Promise<Made> {
  const mask = Mask.of(catalog.config);
  const admitted = admit(catalog, call);
  if ('kind' in admitted) return { outcome: mask.outcome(admitted) };
  const { tool, args, secrets } = admitted;
  const { idempotencyKey, attempt, feedback, expect, effect = tool.effect } = call;
  const { workspace } = catalog.config;
  const context = { idempotencyKey, attempt, feedback, effect, workspace, secrets, logFields: options.logFields };
  const result = await runJob(tool, { kind, tool: call.tool, args, expect, context }, call.timeoutMs, options, mask);
  return { ...result, outcome: mask.outcome(result.outcome) };
}

export function toolNamed({ actions, tools, undoTools }: Catalog, name: string): CatalogTool | undefined {
  return actions.get(name) ?? tools.get(name) ?? undoTools.get(name);
}

/** Gives the outcome instead, if the call cannot be made. */
function admit(
  catalog: Catalog,
  call: ToolCall,
): { tool: CatalogTool; args: JsonObject; secrets: JobContext['secrets'] } | Outcome {
  const tool = toolNamed(catalog, call.tool);
  if (tool === undefined) return missingTool(call.tool, catalog);
  const saving = savingIn(tool, call.args);
  const forbidden = [call.tool, ...(saving ? [saving.as] : [])].find((name) => catalog.denies(name));
  if (forbidden !== undefined) {
    const message = `The policy forbids ${JSON.stringify(forbidden)}. See "policy" in the worker's config.`;
    return { kind: 'refused', error: callError('denied', message) };
  }
  if (saving && call.effect !== 'write') {
    const message = `"${saving.argument}" makes this call a write, and it was not planned as one. Give the argument in a step's "args".`;
    return { kind: 'refused', error: callError('denied', message) };
  }
  const filled = fillSecrets(catalog.config, call);
  if ('error' in filled) return { kind: 'refused', error: filled.error };
  return { tool, args: filled.args, secrets: filled.used };
}

async function runJob(tool: CatalogTool, job: Job, timeoutMs: number, options: CallOptions, mask: Mask): Promise<Made> {
  const { logFields, openLog, signal, waitUntil } = options;
  let own: CallLog | undefined;
  let endedAt = Infinity;
  const ownLog = (): CallLog | undefined => (own ??= openLog && new CallLog(openLog(), mask));
  const log: ToolContext['log'] = (message, fields) => {
    // A tool that was told to stop may still say why, but one that never stops must not write for ever.
    if (Date.now() - endedAt < limits.cancelGraceMs) ownLog()?.log(message, fields);
    options.log(message, logFields ? { ...fields, ...logFields } : fields);
  };
  const print: ToolContext['print'] = (...given) => {
    if (endedAt === Infinity) ownLog()?.print(...given);
  };
  let usage: Usage | undefined;
  const spend = (more: Usage): void => void (usage = addUsage(usage, more));
  const running =
    'code' in tool
      ? startJob(tool.code, job, { log, print, spend, mask, segments: options.segments })
      : tool.runner.start(tool, job, { log: mask.log(log), spend });
  const result = await supervise(running, { tool: tool.name, timeoutMs, cancel: signal, waitUntil });
  endedAt = Date.now();
  own?.close(result.outcome.kind === 'returned');
  return usage ? { ...result, usage } : result;
}

function missingTool(name: string, catalog: Catalog): Outcome {
  // The tool was there when its plan was checked, so a later attempt may find its server up again.
  const trouble = catalog.checkContext.unavailable?.(name);
  if (trouble) return { kind: 'threw', error: { ...callError('connection_error', trouble), retryable: true } };
  const guess = nearest(name, [...catalog.tools.keys()]);
  const hint = guess ? `Did you mean "${guess}"?` : "Name its module under `tools` in the worker's config.";
  return { kind: 'refused', error: callError('unknown_tool', `No tool is named ${JSON.stringify(name)}. ${hint}`) };
}
