import type { Sender } from '../protocol.js';
import { endEarly } from './ending.js';
import { accept, refuse } from './receipts.js';
import { closeRequest } from './requests.js';
import { stepAt, type Run } from './run.js';
import { readDecision, readSender } from './signals.js';
import { endStep, setStage } from './steps.js';

export function decide(run: Run, payload: unknown): void {
  const decision = readDecision(payload);
  if (typeof decision === 'string') return refuse(run, readSender(payload), decision);
  const name = decision.request_id ?? decision.step_id ?? '';
  const open = run.requests.get(run.steps.get(name)?.requestId ?? name);
  if (!open?.request.step_id) return refuse(run, decision, `No request is open for "${name}".`);
  if (decision.decision !== 'approve' && decision.decision !== 'reject')
    return refuse(run, decision, 'An approval takes approve or reject.');
  const step = stepAt(run, open.request.step_id);
  accept(run, { ...decision, request_id: open.request.id, step_id: step.id });
  closeRequest(run, step, decision.decision);
  if (decision.decision === 'approve') setStage(run, step, 'queued');
  else endStep(run, step, 'rejected');
}

export function abort(run: Run, sender: Sender): void {
  if (run.state.phase === 'ended') return refuse(run, { ...sender, decision: 'abort' }, 'The run has ended.');
  accept(run, { ...sender, decision: 'abort' });
  endEarly(run, {
    cause: 'abort',
    error: { type: 'aborted', message: sender.reason ?? 'The run was aborted.' },
    stepId: null,
  });
}
