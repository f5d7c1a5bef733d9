import { limits } from '../limits.js';
import { answers, commandLine } from '../protocol/command-line.js';
import { describeSteering, steeringIn } from '../protocol/guarded.js';
import { pagePath } from '../protocol/pages.js';
import { safe } from '../protocol/safe-text.js';
import { type Notice, type Request, requestKinds } from '../protocol.js';
import { cut } from './call-error.js';

/** What the arguments of `notify` read as `event`. */
interface NoticeEvent extends Omit<Notice, 'gathered'> {
  requests: Request[];
  message: string;
  command: string;
  answers: string[];
  url: string | null;
}

export function eventOf({ gathered, ...notice }: Notice, serverUrl: string | null): NoticeEvent {
  const { run_id, request } = notice;
  const requests = gathered?.requests ?? (request ? [request] : []);
  const step_id = (requests.length > 1 ? null : (request?.step_id ?? notice.step_id)) ?? null;
  const choices = request && requests.length === 1 ? answers(run_id, request) : [];
  // An escalation has no usual answer: retrying a write in doubt may do it twice.
  const usual = request?.kind === 'escalation' ? undefined : choices[0];
  const what = requests.length > 1 ? askedMany(requests) : request ? asked(request) : ending(notice);
  return {
    ...notice,
    step_id,
    requests,
    message: cut(safe(`Run ${run_id} ${what}`), limits.notify.messageCharacters),
    command: usual ?? commandLine('status', step_id ? [run_id, step_id] : [run_id]),
    answers: choices,
    url: serverUrl && serverUrl + pagePath(run_id, requests.length === 1 ? requests[0]?.id : undefined),
  };
}

function asked(request: Request): string {
  const { kind, step_id, tool, message } = request;
  const steering = steeringIn(request);
  const step = step_id === null ? '' : ` for step ${step_id}`;
  const needs = `${requestKinds[kind].needs}${step}${tool === null ? '' : ` (${tool})`}`;
  // It comes before the plan's own message, which may be long enough to be cut.
  if (steering) return `${needs}, held by the guard. ${describeSteering(steering)} ${message}`;
  return `${needs}${message ? `: ${message}` : '.'}`;
}

function askedMany(requests: Request[]): string {
  const names = requests.slice(0, limits.shownRequests).map(({ id, step_id }) => step_id ?? id);
  const more = requests.length > names.length ? ` and ${requests.length - names.length} more` : '';
  const what = requests.every(({ kind }) => kind === 'approval') ? 'approvals' : 'decisions';
  const guarded = requests.filter(steeringIn).length;
  return `needs ${requests.length} ${what}${guarded > 0 ? `, ${guarded} held by the guard` : ''}: ${names.join(', ')}${more}.`;
}

function ending({ status, error, step_id }: Notice): string {
  const verb = status === 'rejected' || status === 'aborted' ? `was ${status}` : status;
  const how = step_id ? `${verb} at step ${step_id}` : verb;
  return error ? `${how}: ${error.message}` : `${how}.`;
}
