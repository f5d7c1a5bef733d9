import type { Command } from 'commander';
import type { Run } from '../../client.js';
import type { Receipt, Sender } from '../../protocol.js';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer, isJsonMode, printJson, warn } from '../terminal/output.js';
import { commandLine } from '../../protocol/answer.js';
import { safe } from '../terminal/text.js';

const stepArgument = "a step's id, or a request's such as write@1";

export const approveCommand = decisionCommand('approve', 'Let a step that awaits approval run', [
  'dplan approve release-7f3k2m write --reason "Read the notes"',
])
  .argument('<step>', stepArgument)
  .action(
    action((id: string, step: string, options: Sender) =>
      decide(id, `Approved ${step}.`, (run) => run.approve(step, sender(options))),
    ),
  );

export const rejectCommand = decisionCommand('reject', 'Refuse a step that awaits approval, and skip what needs it', [
  'dplan reject release-7f3k2m write@1 --by reviewer',
])
  .argument('<step>', stepArgument)
  .action(
    action((id: string, step: string, options: Sender) =>
      decide(id, `Rejected ${step}.`, (run) => run.reject(step, sender(options))),
    ),
  );

export const abortCommand = decisionCommand('abort', 'Stop a run, and tell its calls in flight to stop', [
  'dplan abort release-7f3k2m --reason "Wrong version"',
]).action(action((id: string, options: Sender) => decide(id, 'Aborting.', (run) => run.abort(sender(options)))));

function decisionCommand(name: string, description: string, examples: string[]): Command {
  return defineCommand(name, description, examples)
    .argument('<run>', "the run's id")
    .option('--by <name>', 'who decides, for the record (default: the OS user)')
    .option('--reason <text>', 'why, for the record');
}

/** The options hold `json` too, which must not be sent. */
function sender({ by, reason }: Sender): Sender {
  return { by, reason };
}

async function decide(id: string, done: string, send: (run: Run) => Promise<Receipt>): Promise<ExitCode> {
  const receipt = await withClient((client) => send(client.get(id)));
  if (receipt.accepted) {
    answer(receipt, () => [`${safe(done)} Follow the run: ${commandLine('wait', [id])}`]);
    return exitCodes.ok;
  }
  if (isJsonMode()) printJson(receipt);
  else warn([safe(`Refused: ${receipt.reason ?? 'the run gave no reason.'}`)]);
  return exitCodes.refused;
}
