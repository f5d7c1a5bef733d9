import type { Request, RequestKind, WaitingStatus } from '../protocol.js';
import { iso, log, type Run, type Step } from './run.js';
import { setStage, startStep, toolOf } from './steps.js';

export const waitingStatus = {
  approval: 'awaiting_approval',
  task: 'awaiting_input',
  escalation: 'needs_escalation',
  replan: 'awaiting_input',
} as const satisfies Record<RequestKind, WaitingStatus>;

export type Question = Pick<Request, 'kind' | 'reason' | 'message'> & Partial<Pick<Request, 'action' | 'context'>>;

export function openRequest(run: Run, step: Step, question: Question): void {
  const { kind, reason, message, action = null, context = null } = question;
  const asked = (run.state.asked[`${step.id}@`] ??= []);
  const first = !asked.includes(kind);
  const id = `${step.id}@${asked.push(kind)}`;
  startStep(run, step);
  setStage(run, step, 'asking');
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
    expires_at: null,
  };
  run.requests.set(id, { request, first });
  log(run, { type: 'request_opened', request_id: id, step_id: step.id, kind, reason, message });
}

export function closeRequest(run: Run, step: Step, reason: string): void {
  if (step.requestId === null) return;
  run.requests.delete(step.requestId);
  log(run, { type: 'request_closed', request_id: step.requestId, step_id: step.id, reason });
  step.requestId = null;
  step.record.status = 'in_progress';
}
