import { limits } from '../../limits.js';
import { answers, commandLine } from '../../protocol/command-line.js';
import { otherContext, steeringIn } from '../../protocol/guarded.js';
import { shownRequest } from '../../protocol/model-words.js';
import type { Summary } from '../../protocol/overview.js';
import {
  describeQuorum,
  isInDoubt,
  isJsonObject,
  type Json,
  type JsonObject,
  type QuorumGate,
  quorumsIn,
  type Request,
  signInHint,
  type Steering,
} from '../../protocol.js';
import { paint } from '../terminal/color.js';
import { counted, duration, indented, safe } from '../terminal/text.js';
import { ownToken } from '../token.js';
import { entries, field } from './value.js';

/** The oldest open requests, each after an empty line. */
export function openRequestLines({ run_id: runId, requests, totals }: Summary): string[] {
  const lines = requests.slice(0, limits.shownRequests).flatMap((request) => ['', ...requestLines(runId, request)]);
  const hidden = totals.requests - limits.shownRequests;
  if (hidden <= 0) return lines;
  return [...lines, '', `… and ${counted(hidden, 'more request')}: ${commandLine('status', [runId], ['--all'])}`];
}

/** What is asked, and the commands that answer it. With `whole`, nothing is cut. */
export function requestLines(runId: string, request: Request, { whole = false } = {}): string[] {
  const more =
    request.step_id === null
      ? commandLine('status', [runId], ['--json'])
      : commandLine('status', [runId, request.step_id]);
  return [
    requestTitle(request),
    ...indented([
      ...requestDetails(request, whole ? undefined : more),
      'Answer with:',
      ...indented(answers(runId, request).map((command) => paint('bold', command))),
    ]),
  ];
}

export function requestTitle({ id, kind }: Request): string {
  return paint('yellow', `Request ${safe(id)} (${kind})`);
}

/** All that a decision would set off. Given the way to see them whole, long values are cut. */
export function requestDetails(request: Request, whole?: string): string[] {
  const { kind, reason, expires_at, args, action } = shownRequest(request);
  const steering = steeringIn(request);
  // The message already names the event.
  const context = kind === 'event' ? null : otherContext(request);
  return [
    ...field('Asks', request.message, whole),
    ...field('Description', request.description, whole),
    ...field('Tool', request.tool),
    ...entries('Arguments', args, whole, steering?.unvouched),
    ...(steering ? steeringLines(steering) : []),
    ...actionLines(withoutNulls(action), whole),
    ...(kind === 'replan' && whole ? failures(context, whole) : entries('Context', withoutNulls(context), whole)),
    ...field('Expires', expires_at && `${expires_at} (in ${duration(Date.parse(expires_at) - Date.now())})`),
    ...quorumsIn(request).flatMap((gate) => field('Needs', quorumText(gate))),
    ...(request.count === undefined ? [] : [`Only verified decisions count.${ownToken() ? '' : ` ${signInHint}`}`]),
    ...(kind === 'approval' && reason === 'policy' && request.count === undefined
      ? ['The policy demands this approval, so --yes does not give it.']
      : []),
    ...(isInDoubt(request) ? ['The call may have taken effect. Find out before you retry it.'] : []),
  ];
}

function steeringLines({ sources, unvouched }: Steering): string[] {
  const check = unvouched.length > 0 ? ' Check what is marked with !.' : '';
  return [
    ...field('Outside text from', sources.join(', ')),
    paint('yellow', `That text may have aimed this call.${check}`),
    'The guard demands this approval, so --yes does not give it.',
  ];
}

/** For a request that has some of its approvals. */
export function stillOpenLines(request: Request): string[] {
  const unmet = quorumsIn(request).filter(({ approved_by, count }) => approved_by.length < count);
  return [
    `${safe(request.id)} waits for more approvals.`,
    ...indented(unmet.flatMap((gate) => field('Needs', quorumText(gate)))),
  ];
}

function quorumText({ approvers, count, excluded, approved_by }: QuorumGate): string {
  const others = excluded.length > 0 ? `, other than ${excluded.join(', ')}` : '';
  const so = approved_by.length > 0 ? `. Approved by ${approved_by.join(', ')}` : '';
  return describeQuorum(approvers, count) + others + so;
}

/** Each step of a plan, and each undo, is cut by itself, with its arguments last, so that none hides what another calls. */
function actionLines(action: JsonObject, whole: string | undefined): string[] {
  const { plan, added, changed, dropped, ...rest } = action;
  if (!isJsonObject(plan) || !Array.isArray(plan.steps)) return entries('Action', action, whole);
  const change = { added: idsIn(added), changed: idsIn(changed), dropped: idsIn(dropped) };
  const steps = plan.steps
    .filter(isJsonObject)
    .map(({ id, tool = null, args = null, undo = null, ...fields }, index) => {
      const name = typeof id === 'string' ? id : 'step';
      const mark = (['added', 'changed'] as const).find((how) => change[how].has(name));
      const title = `${index + 1}. ${name}${mark ? ` (${mark})` : ''}`;
      const parts = { [title]: withoutNulls({ tool, ...fields, args }), [`${index + 1}. ${name}, to undo it`]: undo };
      return { mark, parts: Object.entries(withoutNulls(parts)) };
    });
  const listed = (label: string, isMarked: boolean): string[] => {
    const chosen = steps.filter(({ mark }) => (mark !== undefined) === isMarked);
    return entries(label, Object.fromEntries(chosen.flatMap(({ parts }) => parts)), whole);
  };
  const named = (label: string, ids: Set<string>): string[] => field(label, [...ids].join(', ') || null, whole);
  return [
    ...named('Adds', change.added),
    ...named('Changes', change.changed),
    ...named('Drops', change.dropped),
    // What is new comes first and apart, so that a long plan cannot push it out of sight.
    ...listed('New and changed steps', true),
    ...listed(steps.some(({ mark }) => mark) ? 'Other steps' : 'Steps', false),
    ...field('Output', plan.output, whole),
    ...entries('Action', rest, whole),
  ];
}

function idsIn(list: Json | undefined): Set<string> {
  return new Set(Array.isArray(list) ? list.filter((id) => typeof id === 'string') : []);
}

function withoutNulls(object: JsonObject | null): JsonObject {
  return Object.fromEntries(Object.entries(object ?? {}).filter(([, value]) => value !== null));
}

/** The rest of a replan's context is the plan and the catalog, which only a planner wants. */
function failures(context: JsonObject | null, whole: string): string[] {
  const failed = Array.isArray(context?.failed_steps) ? context.failed_steps.filter(isJsonObject) : [];
  const errors = failed.flatMap(({ id, error = null }) => (typeof id === 'string' ? [[id, error] as const] : []));
  return [
    ...field('Goal', context?.goal, whole),
    ...entries('Failed', Object.fromEntries(errors), whole),
    ...field('Feedback', context?.feedback, whole),
  ];
}
