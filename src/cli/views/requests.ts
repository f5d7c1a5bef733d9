import { limits } from '../../limits.js';
import type { Request } from '../../protocol.js';
import { paint } from '../terminal/color.js';
import { answers, commandLine } from '../../protocol/answer.js';
import { counted, indented, safe } from '../terminal/text.js';
import { field } from './value.js';

/** The oldest open requests, each after an empty line. */
export function openRequestLines(runId: string, requests: Request[]): string[] {
  const lines = requests.slice(0, limits.shownRequests).flatMap((request) => ['', ...requestLines(runId, request)]);
  const hidden = requests.length - limits.shownRequests;
  if (hidden <= 0) return lines;
  return [...lines, '', `… and ${counted(hidden, 'more request')}: ${commandLine('status', [runId], ['--all'])}`];
}

/** What is asked, and the commands that answer it. With `whole`, nothing is cut and the action is shown too. */
export function requestLines(runId: string, request: Request, { whole = false } = {}): string[] {
  const more =
    request.step_id === null
      ? commandLine('status', [runId], ['--json'])
      : commandLine('status', [runId, request.step_id]);
  const cut = whole ? undefined : more;
  const isPolicy = request.kind === 'approval' && request.reason === 'policy';
  return [
    paint('yellow', `Request ${safe(request.id)} (${request.kind})`),
    ...indented([
      ...field('Asks', request.message, cut),
      ...field('Description', request.description, cut),
      ...field('Tool', request.tool),
      ...field('Arguments', request.args && Object.keys(request.args).length > 0 ? request.args : null, cut),
      ...field('Action', whole ? request.action : null),
      ...field('Context', request.context, cut),
      ...field('Expires', request.expires_at),
      ...(isPolicy ? ['The policy demands this approval, so --yes does not give it.'] : []),
      'Answer with:',
      ...indented(answers(runId, request).map((command) => paint('bold', command))),
    ]),
  ];
}
