/** Makes a call with a mock in the place of the tool's code, and all else as on a worker. */
import { checkDecision } from '../activities/decision.js';
import { callWithUsage, noteUndoEffect, toolNamed } from '../calls/call.js';
import type { ToolCode } from '../catalog/catalog-tool.js';
import type { Catalog } from '../catalog/index.js';
import { jsonSchemaProblem } from '../catalog/tool-schema.js';
import { readCall } from '../models/agent/calls.js';
import { offeredIn } from '../models/agent/offer.js';
import { modelArguments } from '../models/arguments.js';
import { type CallResult, isJsonObject, type Json, type JsonObject, savingIn, type TurnOutput } from '../protocol.js';
import { type ToolContext, ToolError } from '../tools/tool.js';
import { undoToolOf } from '../tools/undo.js';
import type { Mock } from './plan-test.js';
import type { MockEntry } from './schema.js';
import { type Calling, Halt } from './world.js';

const neverAborted = new AbortController().signal;

function isTurn({ tool, args }: Calling): boolean {
  return tool === 'llm' && args.agent !== undefined;
}

/** The calls are read as a model's would be, so a wrong one goes back to it. */
function turnOf(catalog: Catalog, { stepId, args }: Calling, { calls, output = null }: MockEntry): TurnOutput {
  const { agent } = modelArguments.parse(args);
  if (!calls || !agent) return { answer: output, stored: stepId };
  const offer = offeredIn(agent, { tools: catalog.tools, denies: (tool) => catalog.denies(tool) });
  const shownAs = (name: string): string =>
    [...offer].find(([, { callee }]) => Object.values(callee).includes(name))?.[0] ?? name;
  return {
    stored: stepId,
    calls: calls.map(({ tool, args: given = {} }, at) =>
      readCall({ type: 'call', id: '', name: shownAs(tool), input: JSON.stringify(given) }, `${stepId}#${at}`, offer),
    ),
  };
}

export function errorOf({ error }: MockEntry): ToolError {
  const { message = 'The mock has failed.', ...options } =
    typeof error === 'string' ? { message: error } : (error ?? {});
  return new ToolError(message, options);
}

async function act(catalog: Catalog, call: Calling, mock: Mock, ctx: ToolContext): Promise<unknown> {
  // Only the tool itself knows the arguments of a built-in undo.
  const twin = undoToolOf(savingIn(catalog.facts(call.tool), call.args)?.as ?? call.tool);
  if (catalog.undoTools.has(twin)) ctx.undoWith(twin, {});
  if (typeof mock === 'function') {
    const given = await mock(call.args, ctx);
    return isTurn(call) ? turnOf(catalog, call, isJsonObject(given) ? given : {}) : given;
  }
  const { undo, usage } = mock;
  if (undo) ctx.undoWith(undo.tool, undo.args ?? {});
  if (usage) ctx.spend(usage);
  if (mock.error !== undefined) throw errorOf(mock);
  return isTurn(call) ? turnOf(catalog, call, mock) : mock.output;
}

function misfitOf(catalog: Catalog, call: Calling, { calls, reconcile, undo }: MockEntry): string | undefined {
  if (calls && !isTurn(call)) return 'has "calls", which only an agent\'s turn makes.';
  if (reconcile && !catalog.facts(call.tool).reconciles) return `has "reconcile", and ${call.tool} has none.`;
  if (undo && !catalog.tools.has(undo.tool)) return `is undone by ${undo.tool}, and no tool has that name.`;
  return undefined;
}

function replyProblem(call: Calling, output: Json): string | null {
  const { schema } = call.args;
  const reply = isTurn(call) && isJsonObject(output) ? output.answer : output;
  if (reply === undefined) return null;
  if (isJsonObject(schema)) return jsonSchemaProblem(schema, reply);
  return typeof reply === 'string' ? null : 'A model with no "schema" gives text.';
}

/** No secret is filled in, so the text that waits for one is not judged. */
async function parseArgs(
  catalog: Catalog,
  code: ToolCode,
  { tool, secrets }: Calling,
  args: JsonObject,
): ReturnType<ToolCode['parseArgs']> {
  if (catalog.undoTools.has(tool)) return { ok: true, args };
  if (!secrets?.length) return code.parseArgs(args);
  const message = await checkDecision({ catalog }, { tool, args });
  return message === null ? { ok: true, args } : { ok: false, message };
}

export interface Mocking {
  /** It is asked only once the call has passed its checks. */
  take: () => Mock | Halt;
  /** The output was made up for a call that the test does not know, and is held to no schema. */
  isAssumed?: boolean;
}

export async function mockedCall(catalog: Catalog, call: Calling, { take, isAssumed }: Mocking): Promise<CallResult> {
  const tool = toolNamed(catalog, call.tool);
  let mock: Mock | undefined;
  let halt: Halt | undefined;
  const standIn = (code: ToolCode): ToolCode => ({
    parseArgs: (args) => parseArgs(catalog, code, call, args),
    reconcile: () => Promise.resolve(null),
    run(_, ctx) {
      const taken = take();
      if (taken instanceof Halt) throw (halt = taken);
      mock = taken;
      const problem = typeof mock === 'function' ? undefined : misfitOf(catalog, call, mock);
      if (problem) throw (halt = new Halt(`The mock of ${call.stepId} ${problem}`));
      return act(catalog, call, mock, ctx);
    },
    async outputProblem(output) {
      if (isAssumed || (typeof mock === 'object' && mock.crash)) return null;
      const problem = call.tool === 'llm' ? replyProblem(call, output) : await code.outputProblem(output);
      if (problem !== null)
        halt ??= new Halt(`The mock of ${call.stepId} gives what ${call.tool} never would. ${problem}`);
      return problem;
    },
  });
  // Whatever is found under the name, only the stand-in can be called.
  const actions = new Map(tool && 'code' in tool ? [[call.tool, { ...tool, code: standIn(tool.code) }]] : []);
  const mocked = { ...catalog, actions, tools: new Map(), undoTools: new Map() };
  const given = { ...call, secrets: undefined, expect: isAssumed ? undefined : call.expect };
  const { outcome, usage } = await callWithUsage(mocked, given, { signal: neverAborted, log: () => undefined });
  if (halt) throw halt;
  if (typeof mock === 'object' && mock.crash) {
    const error = { type: 'timeout', message: 'The worker stopped answering during the call.' };
    return { outcome: { kind: 'cut_off', error, mayBeAlive: false }, calls: 1 };
  }
  noteUndoEffect(catalog, outcome);
  return { outcome, usage, calls: outcome.kind === 'refused' ? 0 : 1 };
}
