import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';

export const locksCommand = defineCommand('locks', 'List the locks that are held, and who waits for each', [
  'dplan locks',
])
  .printsJson('A list of `{name, holder, step, since, waiting}`.')
  .action(action(showLocks));

async function showLocks(): Promise<ExitCode> {
  const locks = await withClient((client) => client.locks());
  const { lockLines } = await import('../views/locks.js');
  answer(locks, () => lockLines(locks));
  return exitCodes.ok;
}
