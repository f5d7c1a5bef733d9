import { limits } from '../limits.js';
import { shorten } from '../protocol/safe-text.js';
import { type Request, waitingStatus } from '../protocol.js';
import { refuse } from './receipts.js';
import { invariant, iso, log, type Run, type Step } from './run.js';
import type { Replan } from './state.js';
import { setStage, startStep, toolOf } from './steps.js';

export type Question = Pick<Request, 'kind' | 'reason' | 'message'> &
  Partial<Pick<Request, 'action' | 'context'>> & { timeoutMs?: number };

type About = Pick<Request, 'step_id' | 'description' | 'tool' | 'args'>;

function register(run: Run, name: string, about: About, question: Question): string {
  const { kind, reason, message, action = null, context = null, timeoutMs } = question;
  const { now, environment } = run.state;
  const asked = (run.state.asked[`${name}@`] ??= []);
  const first = !asked.includes(kind);
  const id = `${name}@${asked.push(kind)}`;
  const { step_id, description, tool, args } = about;
  const request: Request = {
    id,
    kind,
    step_id,
    reason,
    message,
    description,
    tool,
    args,
    action,
    context,
    opened_at: iso(now),
    expires_at: timeoutMs === undefined ? null : iso(now + timeoutMs),
  };
  run.requests.set(id, { request, first, held: [] });
  if (environment.notifyOn.includes('request')) run.untold.add(id);
  log(run, {
    type: 'request_opened',
    request_id: id,
    step_id,
    kind,
    reason,
    message: shorten(message, limits.errorMessageCharacters),
  });
  return id;
}

export function openRequest(run: Run, step: Step, question: Question): void {
  const { id, spec, record } = step;
  const { kind, timeoutMs } = question;
  startStep(run, step);
  setStage(run, step, 'asking', timeoutMs === undefined ? undefined : run.state.now + timeoutMs);
  record.status = waitingStatus[kind];
  const about = { step_id: id, description: spec.description ?? null, tool: toolOf(spec), args: record.args ?? null };
  step.requestId = register(run, id, about, question);
}

export function openReplanRequest(run: Run, replan: Replan, question: Question): void {
  replan.requestId = register(run, 'replan', { step_id: null, description: null, tool: null, args: null }, question);
}

function close(run: Run, id: string, reason: string): void {
  const { request, held } = invariant(run.requests.get(id), `request ${id}`);
  for (const late of held) refuse(run, late, `The request ${id} is closed: ${reason}.`);
  run.requests.delete(id);
  run.untold.delete(id);
  run.unchecked.delete(id);
  log(run, { type: 'request_closed', request_id: id, step_id: request.step_id, reason });
}

export function closeRequest(run: Run, step: Step, reason: string): void {
  if (step.requestId === null) return;
  close(run, step.requestId, reason);
  step.requestId = null;
  step.record.status = 'in_progress';
}

/** The run no longer waits for a revision, from the planner or from anyone. */
export function endReplan(run: Run, reason: string): void {
  const { job, requestId } = run.state.replan ?? {};
  if (requestId !== undefined) close(run, requestId, reason);
  if (job !== undefined && run.jobs.has(job)) run.commands.push({ type: 'cancel', job });
  run.state.replan = undefined;
}
