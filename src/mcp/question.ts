/** A request as a form for the person, and the form's answer as a decision. */
import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { limits } from '../limits.js';
import { otherContext, steeringIn } from '../protocol/guarded.js';
import { isAboutTurn, shownRequest } from '../protocol/model-words.js';
import { safe } from '../protocol/safe-text.js';
import type { Decision, DecisionName, Request } from '../protocol.js';

function choicesFor(request: Request): [DecisionName, ...DecisionName[]] {
  const { kind, reason } = request;
  // A form may start on its first choice, so that one must set nothing off.
  if (kind === 'approval') return ['reject', 'approve'];
  if (isAboutTurn(request)) return ['fail', 'retry', 'replan'];
  return reason === 'in_doubt' ? ['fail', 'retry', 'complete'] : ['fail', 'retry', 'complete', 'replan'];
}

/** Values are JSON, so that no text in one can pass for a line of the question. */
function shown(label: string, value: unknown): string[] {
  return value === null ? [] : `${label}: ${JSON.stringify(value, null, 2)}`.split('\n').map(safe);
}

function steeringLines(request: Request): string[] {
  const steering = steeringIn(request);
  if (!steering) return [];
  return [
    'A model aimed this call after it had read outside text, which may have misled it.',
    ...shown('The text came from', steering.sources),
    ...shown('Arguments to check', steering.unvouched.length > 0 ? steering.unvouched : null),
  ];
}

/** Null if the request is too long to show whole. */
export function questionFor(runId: string, request: Request): ElicitRequestFormParams | null {
  const { kind, reason, step_id, args, action } = shownRequest(request);
  const message = [
    `${step_id === null ? "A planner's new plan" : 'A step'} needs your ${kind === 'approval' ? 'approval' : 'decision'}.`,
    ...(reason === 'in_doubt' ? ['The call may have taken effect. Find out before you retry it.'] : []),
    ...steeringLines(request),
    ...shown('Run', runId),
    ...shown('Request', request.id),
    ...shown('Tool', request.tool),
    ...shown('Arguments', args),
    ...shown('Action', action),
    ...shown('Context', otherContext(request)),
    ...shown('Message', request.message),
    ...shown("The plan's description", request.description),
    ...shown('Expires', request.expires_at),
  ].join('\n');
  if (message.length > limits.agent.questionCharacters) return null;
  return {
    message,
    requestedSchema: {
      type: 'object',
      properties: {
        decision: { type: 'string', title: 'Decision', enum: choicesFor(request) },
        reason: { type: 'string', title: 'Reason' },
      },
      required: ['decision'],
    },
  };
}

/** Null if the answer decides nothing, which leaves the request open. */
export function decisionIn(answer: unknown, request: Request): Decision | null {
  const content = z.object({ decision: z.enum(choicesFor(request)), reason: z.string().optional() });
  const { data } = z
    .union([z.object({ action: z.literal('accept'), content }), z.object({ action: z.literal('decline') })])
    .safeParse(answer);
  if (data?.action === 'accept') return { request_id: request.id, ...data.content };
  if (!data || request.kind !== 'approval') return null;
  return { request_id: request.id, decision: 'reject', reason: 'Declined in the MCP client.' };
}
