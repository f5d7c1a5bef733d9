/** What a span says. It is built from names and numbers only, since messages may quote arguments and outputs. */
import type { ToolCall } from '../calls/call.js';
import { defaultModel, type ModelConfig } from '../config/models.js';
import { fnv1a } from '../protocol/fnv1a.js';
import type { Call, CallResult, Usage } from '../protocol.js';

export interface SpanFacts {
  name: string;
  attributes: Record<string, string | number | boolean | undefined>;
  /** It is a request to another service. */
  isClient?: boolean;
}

/** Why a call is made, and for which step. */
export interface Purpose {
  role: 'step' | 'undo' | 'reconcile' | 'judge' | 'planner' | 'notify';
  stepId?: string;
}

export type Ending = Pick<CallResult, 'outcome' | 'usage'> & { done?: boolean };

/** An undo has the id of its step, and only its key tells them apart. See engine/run/keys.ts. */
export function purposeOf({ stepId, idempotencyKey }: Call): Purpose {
  return { role: idempotencyKey.includes(fnv1a(`undo ${stepId}`)) ? 'undo' : 'step', stepId };
}

export function attemptSpan(purpose: Purpose, call: ToolCall, ending: Ending, models: ModelConfig[]): SpanFacts {
  const { role, stepId } = purpose;
  const { tool, attempt } = call;
  const genAi = tool === 'llm' ? modelCall(purpose, call, ending.usage, models) : agentCall(purpose, call);
  return {
    name: role === 'step' ? tool : `${role} ${tool}`,
    ...genAi,
    attributes: {
      'dplan.role': role,
      'dplan.step.id': stepId,
      'dplan.tool': tool,
      'dplan.attempt': attempt,
      ...endingAttributes(ending),
      ...usageAttributes(ending.usage),
      ...genAi?.attributes,
    },
  };
}

/** The usage is left out, since the attempt may have reported it already. */
export function settlementSpan(stepId: string, ending: Ending): SpanFacts {
  return {
    name: 'settle',
    attributes: { 'dplan.role': 'settle', 'dplan.step.id': stepId, ...endingAttributes(ending) },
  };
}

function endingAttributes({ outcome, done }: Ending): SpanFacts['attributes'] {
  return {
    'dplan.outcome': outcome.kind,
    'dplan.done': done,
    'error.type': 'error' in outcome ? outcome.error.type : undefined,
  };
}

function usageAttributes(usage: Usage | undefined): SpanFacts['attributes'] {
  if (!usage) return {};
  const { model, tokens, inputTokens = 0, costUsd } = usage;
  return {
    'dplan.model': model,
    'dplan.cost_usd': costUsd,
    ...(tokens > 0 && { 'gen_ai.usage.input_tokens': inputTokens, 'gen_ai.usage.output_tokens': tokens - inputTokens }),
  };
}

function agentOf({ role, stepId = '' }: Purpose, part: 'turn' | 'call'): string | undefined {
  const [, agent, found] = /^(.+)\/(turn|call)\[\d+\]$/.exec(stepId) ?? [];
  return role === 'step' && found === part ? agent : undefined;
}

function agentCall(purpose: Purpose, { tool }: ToolCall): SpanFacts | undefined {
  const agent = agentOf(purpose, 'call');
  if (agent === undefined) return undefined;
  return {
    name: `execute_tool ${tool}`,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.agent.name': agent,
      'gen_ai.tool.name': tool,
      'gen_ai.tool.type': 'function',
    },
  };
}

/** After a fallback, the usage names the model that answered. */
function modelCall(purpose: Purpose, { args }: ToolCall, usage: Usage | undefined, models: ModelConfig[]): SpanFacts {
  const asked = usage?.model ?? args.model ?? defaultModel;
  const model = models.find(({ name }) => name === asked);
  return {
    name: model ? `chat ${model.model}` : 'chat',
    isClient: true,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.agent.name': agentOf(purpose, 'turn'),
      ...(model && {
        'dplan.model': model.name,
        // The conventions name the API that is spoken, and leave it to the address to say who serves it.
        'gen_ai.provider.name': model.provider === 'openai-compatible' ? 'openai' : model.provider,
        'gen_ai.request.model': model.model,
        'server.address': new URL(model.baseUrl).hostname,
      }),
    },
  };
}
