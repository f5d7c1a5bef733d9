import { limits } from '../../limits.js';
import { asksNobody, type RunEvent } from '../../protocol.js';
import type { View } from '../follow.js';
import { paint, statusStyles, type Style } from '../terminal/color.js';
import { print } from '../terminal/output.js';
import { duration } from '../terminal/text.js';
import { fit, fitMiddle } from '../terminal/width.js';
import { waitText } from './locks.js';
import { errorText, judgeText } from './value.js';

interface Entry {
  word: string;
  style: Style;
  step?: string | null;
  detail?: string | null;
}

/** A line for each event, as it comes. */
export const plainView: View = {
  showsEvents: true,
  update({ events }) {
    print(events.flatMap(eventLines));
  },
};

export function eventLines(event: RunEvent): string[] {
  const entry = describe(event);
  if (!entry) return [];
  const time = new Date(event.at).toTimeString().slice(0, 8);
  // A long failure ends with its cause.
  const text = ('error' in event ? fitMiddle : fit)(
    [entry.step, entry.detail].filter(Boolean).join('  '),
    limits.shownEventCharacters,
  );
  return [`${paint('dim', time)} ${paint(entry.style, entry.word.padEnd(9))} ${text}`];
}

function describe(event: RunEvent): Entry | null {
  switch (event.type) {
    case 'run_started':
    case 'run_ended':
      return null;
    case 'run_resumed': {
      const detail = [
        event.from && `from ${event.from}`,
        event.inputs && `with another ${event.inputs.join(', ')}`,
        event.by && `by ${event.by}`,
      ]
        .filter(Boolean)
        .join(' ');
      return { word: 'resumed', style: 'cyan', detail };
    }
    case 'request_closed':
      // Any other closing shows in a decision, or in the step's own ending.
      return event.reason.includes('expired') ? { word: 'expired', style: 'yellow', step: event.request_id } : null;
    case 'run_draining':
      return { word: 'stopping', style: 'yellow', detail: event.reason };
    case 'step_started':
      return { word: 'started', style: 'cyan', step: event.step_id };
    case 'step_retrying': {
      const cause = event.error ? ` after ${errorText(event.error)}` : '';
      const detail = `attempt ${event.attempts + 1} in ${duration(event.delay_ms)}${cause}`;
      return { word: 'retrying', style: 'yellow', step: event.step_id, detail };
    }
    case 'step_ended': {
      const detail = event.error ? errorText(event.error) : event.skip_reason;
      return { word: event.status, style: statusStyles[event.status], step: event.step_id, detail };
    }
    case 'lock_waiting':
      return { word: 'waiting', style: 'yellow', step: event.step_id, detail: `for ${waitText(event)}` };
    case 'lock_taken':
      return { word: 'locked', style: 'cyan', step: event.step_id, detail: event.lock };
    case 'lock_released':
      // It shows in the holder's own ending.
      return null;
    case 'results_dropped': {
      const detail = `${event.count} read ahead, since ${event.reason}`;
      return { word: 'dropped', style: 'dim', step: event.step_id, detail };
    }
    case 'reconciled': {
      const detail = `the tool says that the write ${event.done ? 'took effect' : 'did not take effect'}`;
      return { word: 'checked', style: 'cyan', step: event.step_id, detail };
    }
    case 'undo_started':
      return { word: 'undoing', style: 'yellow', step: event.step_id };
    case 'undo_ended': {
      if (event.status === 'completed') return { word: 'undone', style: 'yellow', step: event.step_id };
      const detail = event.error ? errorText(event.error) : event.skip_reason;
      return { word: `undo ${event.status}`, style: 'red', step: event.step_id, detail };
    }
    case 'request_opened':
      return {
        word: asksNobody(event) ? 'waiting' : 'asking',
        style: 'yellow',
        step: event.request_id,
        detail: event.message,
      };
    case 'decision': {
      const detail = [
        event.event ?? event.decision,
        event.by && `by ${event.by}${event.verified ? ' (verified)' : ''}`,
        event.reason && `(${event.reason})`,
      ]
        .filter(Boolean)
        .join(' ');
      const step = event.request_id ?? event.step_id;
      return event.accepted
        ? { word: event.event === undefined ? 'decided' : 'received', style: 'cyan', step, detail }
        : { word: 'refused', style: 'red', step, detail };
    }
    case 'judgment': {
      // An acceptance shows in the step's own ending.
      if (event.action === 'accept') return null;
      const detail = `${event.action}${judgeText(event)}: ${event.feedback ?? event.reasoning}`;
      return { word: 'judged', style: 'yellow', step: event.step_id, detail };
    }
    case 'revision': {
      const changes = (['added', 'changed', 'dropped'] as const)
        .filter((change) => event[change].length > 0)
        .map((change) => `; ${change} ${event[change].join(', ')}`);
      const detail = `revision ${event.revision}${event.by ? ` by ${event.by}` : ''}${changes.join('')}`;
      return { word: 'revised', style: 'cyan', detail };
    }
    case 'warning':
      return { word: 'warning', style: 'yellow', step: event.step_id, detail: event.message };
  }
}
