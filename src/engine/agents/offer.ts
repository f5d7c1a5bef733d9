/** What an agent may call, and the steps that it makes. */
import { escapeText } from '../../expression/index.js';
import type { Action, CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import { shorten } from '../../protocol/safe-text.js';
import {
  type ChosenCall,
  effectWith,
  isAction,
  isJsonObject,
  type Json,
  type JsonObject,
  matches,
  type Offer,
  own,
  type StepError,
  type Taint,
} from '../../protocol.js';
import type { ActionOf } from '../kinds/kind.js';
import type { RunState } from '../run/state.js';

type Agent = ActionOf<'agent'>;

function offersTool({ tools }: Agent, name: string): boolean {
  return !isAction(name) && tools.some((glob) => matches(glob, name));
}

/** Only tools that the run has the policy's word on. */
function toolsOf({ environment }: RunState, agent: Agent): string[] {
  return Object.keys(environment.tools).filter((name) => offersTool(agent, name));
}

export function offerOf(state: RunState, agent: Agent): Offer {
  return {
    tools: toolsOf(state, agent).sort(),
    plans: agent.plans.flatMap((name) => {
      const { plan } = own(state.plan.named, name) ?? {};
      return plan ? { name, description: plan.goal?.description ?? null, inputs: plan.declared ?? plan.inputs } : [];
    }),
  };
}

/** Why the agent may not do this, if it may not. */
export function refusalOf(state: RunState, agent: Agent, action: Action): StepError | undefined {
  const name = 'tool' in action ? action.tool : 'name' in action ? action.name : '';
  const isOffered =
    'tool' in action
      ? offersTool(agent, name) && own(state.environment.tools, name) !== undefined
      : agent.plans.includes(name);
  if (isOffered) return undefined;
  return { type: 'unknown_tool', message: `${JSON.stringify(shorten(name))} is not one of the tools on offer.` };
}

function stepFor(id: string, action: Action, needs: string[] = []): CompiledStep {
  return { id, action, needs, digest: id, callDigest: id };
}

export function planOf(steps: CompiledStep[]): CompiledPlan {
  return { id: 'agent', goal: null, inputs: {}, order: 'graph', steps, output: null, digest: '' };
}

/** One step for each thing that the agent could do, for the run's memory of gates. */
export function planOfOffer(state: RunState, agent: Agent): CompiledPlan {
  return planOf([
    ...toolsOf(state, agent).map((tool) => stepFor(tool, { kind: 'tool', tool })),
    ...agent.plans.map((name) => stepFor(name, { kind: 'plan', name })),
  ]);
}

/** The agent's `retry` and `timeout` are those of each turn. */
export function underAgent(turn: CompiledStep, { retry, timeoutMs, digest }: CompiledStep): CompiledStep {
  return { ...turn, retry, timeoutMs, digest };
}

export function turnSpec(number: number, needs: string[], feedback?: string, taint?: Taint): CompiledStep {
  const action: Action = { kind: 'llm', ...(feedback !== undefined && { prompt: escapeText(feedback) }) };
  return { ...stepFor(`turn[${number}]`, action, needs), role: 'turn', runIf: 'after', ...(taint && { taint }) };
}

/** What a model gives is data: it holds no expression, and so names no secret. */
function asData(value: Json): Json {
  if (typeof value === 'string') return escapeText(value);
  if (Array.isArray(value)) return value.map(asData);
  return isJsonObject(value) ? dictAsData(value) : value;
}

function dictAsData(dict: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(dict).map(([key, value]) => [key, asData(value)]));
}

/** All run side by side, but each write follows the one before it. A plan may write. */
export function callSpecs(
  state: RunState,
  agent: Agent,
  turn: string,
  first: number,
  calls: ChosenCall[],
): CompiledStep[] {
  let lastWrite: string[] = [];
  return calls.map((call, at) => {
    const id = `call[${first + at}]`;
    const action: Action = 'plan' in call ? { kind: 'plan', name: call.plan } : { kind: 'tool', tool: call.tool };
    const fault = call.fault ?? refusalOf(state, agent, action);
    const facts = 'tool' in call ? own(state.environment.tools, call.tool) : undefined;
    const writes = !fault && (!facts || effectWith(facts, call.args) !== 'read');
    const spec = stepFor(id, action, [turn, ...(writes ? lastWrite : [])]);
    if (writes) lastWrite = [id];
    return {
      ...spec,
      args: dictAsData(call.args),
      role: 'call',
      runIf: 'after',
      optional: true,
      ...(fault && { fault }),
    };
  });
}
