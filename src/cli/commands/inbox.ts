import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer, warn } from '../terminal/output.js';

export const inboxCommand = defineCommand('inbox', 'List the open requests of every run, oldest first', [
  'dplan inbox',
  'dplan inbox --events',
])
  .option('--events', 'also list the steps that wait for an event')
  .rules(
    'It shows how long each request has been open, and the time that it has left.',
    'A request of the guard has the kind `approval (guard)`. The oldest five of those also name their sources and ' +
      'the arguments to check.',
    'A run that cannot be read is named on standard error. The rest are listed, and it exits 0.',
  )
  .printsJson('A list of requests, each with its `run_id`.')
  .action(action(showInbox));

async function showInbox({ events }: { events?: boolean }): Promise<ExitCode> {
  const unread = new Map<string, Error>();
  const entries = await withClient((client) =>
    client.inbox({ events, onUnread: (id, error) => unread.set(id, error) }),
  );
  const { inboxLines, unreadLines } = await import('../views/inbox.js');
  const none = unread.size > 0 ? [] : ['No request is open.'];
  answer(entries, () => (entries.length > 0 ? inboxLines(entries) : none));
  warn(unreadLines(unread));
  return exitCodes.ok;
}
