import type { Request, RequestKind, WaitingStatus } from '../protocol.js';
import { iso, log, type Run, type Step } from './run.js';
import { setStage, startStep, toolOf } from './steps.js';
import { refuse } from './receipts.js';
import { shorten } from './values.js';

export const waitingStatus = {
  approval: 'awaiting_approval',
  task: 'awaiting_input',
  escalation: 'needs_escalation',
  replan: 'awaiting_input',
} as const satisfies Record<RequestKind, WaitingStatus>;

export type Question = Pick<Request, 'kind' | 'reason' | 'message'> &
  Partial<Pick<Request, 'action' | 'context'>> & { timeoutMs?: number };

export function openRequest(run: Run, step: Step, question: Question): void {
  const { kind, reason, message, action = null, context = null, timeoutMs } = question;
  const expiresAt = timeoutMs === undefined ? undefined : run.state.now + timeoutMs;
  const asked = (run.state.asked[`${step.id}@`] ??= []);
  const first = !asked.includes(kind);
  const id = `${step.id}@${asked.push(kind)}`;
  startStep(run, step);
  setStage(run, step, 'asking', expiresAt);
  step.record.status = waitingStatus[kind];
  step.requestId = id;
  const request: Request = {
    id,
    kind,
    step_id: step.id,
    reason,
    message,
    description: step.spec.description ?? null,
    tool: toolOf(step.spec),
    args: step.record.args ?? null,
    action,
    context,
    opened_at: iso(run.state.now),
    expires_at: expiresAt === undefined ? null : iso(expiresAt),
  };
  run.requests.set(id, { request, first, held: [] });
  if (run.state.environment.notifyOn.includes('request')) run.untold.add(id);
  log(run, { type: 'request_opened', request_id: id, step_id: step.id, kind, reason, message: shorten(message) });
}

export function closeRequest(run: Run, step: Step, reason: string): void {
  if (step.requestId === null) return;
  for (const late of run.requests.get(step.requestId)?.held ?? [])
    refuse(run, late, `The request ${step.requestId} is closed: ${reason}.`);
  run.requests.delete(step.requestId);
  run.untold.delete(step.requestId);
  log(run, { type: 'request_closed', request_id: step.requestId, step_id: step.id, reason });
  step.requestId = null;
  step.record.status = 'in_progress';
}
