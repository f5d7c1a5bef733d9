import type { InboxEntry } from '../../client.js';
import { limits } from '../../limits.js';
import { commandLine } from '../../protocol/command-line.js';
import { describeSteering, steeringIn } from '../../protocol/guarded.js';
import { table } from '../terminal/table.js';
import { duration, safe } from '../terminal/text.js';

export function inboxLines(entries: InboxEntry[]): string[] {
  const [oldest] = entries;
  if (!oldest) return [];
  const now = Date.now();
  const operands = oldest.step_id === null ? [oldest.run_id] : [oldest.run_id, oldest.step_id];
  const guarded = entries.flatMap((entry) => {
    const steering = steeringIn(entry);
    return steering ? [[`${entry.run_id} ${entry.id}:`, `  ${describeSteering(steering)}`].map(safe)] : [];
  });
  return [
    ...table(entries, [
      // The ids are never cut, since a decision takes them.
      { title: 'RUN', text: (entry) => entry.run_id },
      { title: 'REQUEST', text: (entry) => entry.id },
      { title: 'KIND', text: (entry) => (steeringIn(entry) ? 'approval (guard)' : entry.kind) },
      { title: 'OPEN', text: (entry) => duration(now - Date.parse(entry.opened_at)) },
      { title: 'LEFT', text: ({ expires_at }) => (expires_at === null ? '' : duration(Date.parse(expires_at) - now)) },
      { title: 'ASKS', text: (entry) => entry.message, least: 12 },
    ]),
    ...(guarded.length > 0 ? ['', ...guarded.slice(0, limits.shownRequests).flat()] : []),
    '',
    `See the oldest in full, with how to answer: ${commandLine('status', operands)}`,
  ];
}

export function unreadLines(unread: Map<string, Error>): string[] {
  return [...unread].map(([id, error]) => safe(`The requests of ${id} are missing from this list. ${error.message}`));
}
