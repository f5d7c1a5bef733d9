import { duration } from '../../protocol/amounts.js';
import type { RunEvent, StepError } from '../../protocol.js';
import { deedOf } from '../inbox/outcome.js';
import { statuses } from '../parts/status.js';

function because(cause: StepError | string | null | undefined): string {
  if (!cause) return '';
  return `: ${typeof cause === 'string' ? cause : cause.message}`;
}

function by({ by, verified }: { by: string | null; verified?: boolean }): string {
  return by === null ? '' : ` by ${by}${verified ? '' : ' (unverified)'}`;
}

/** What happened, without the step that it happened to. */
export function sentenceOf(event: RunEvent): string {
  switch (event.type) {
    case 'run_started':
      return 'The run started';
    case 'run_resumed':
      return `Resumed${event.from ? ` from ${event.from}` : ''}${by(event)}`;
    case 'run_draining':
      return `Stopping${because(event.reason)}`;
    case 'run_ended':
      return `The run ended as ${event.status}${because(event.error)}`;
    case 'step_started':
      return 'Started';
    case 'step_retrying':
      return `Attempt ${event.attempts} failed, and the next is in ${duration(event.delay_ms)}${because(event.error)}`;
    case 'step_ended':
      return statuses[event.status].word + because(event.error ?? event.skip_reason);
    case 'undo_started':
      return 'Its undo started';
    case 'undo_ended':
      return `Its undo ended as ${event.status}${because(event.error ?? event.skip_reason)}`;
    case 'request_opened':
      return `Asked${because(event.message)}`;
    case 'request_closed':
      return `The request ${event.request_id} closed${because(event.reason)}`;
    case 'lock_waiting':
      return `Waits for the lock ${event.lock}${event.holder ? `, which ${event.holder} holds` : ''}`;
    case 'lock_taken':
      return `Took the lock ${event.lock}`;
    case 'lock_released':
      return `Released the lock ${event.lock}`;
    case 'results_dropped':
      return `Dropped ${event.count} read ahead from here on, since ${event.reason}`;
    case 'reconciled':
      return `The tool says that the write ${event.done ? 'took effect' : 'did not take effect'}`;
    case 'decision':
      return `${event.accepted ? deedOf(event.decision) : 'Refused an answer'}${by(event)}${because(event.reason)}`;
    case 'judgment':
      return `Judged "${event.action}"${because(event.feedback ?? event.reasoning)}`;
    case 'revision':
      return `Revision ${event.revision}${by(event)}${because(event.feedback)}`;
    case 'warning':
      return `Warning${because(event.message)}`;
  }
}
