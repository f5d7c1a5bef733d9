import { limits } from '../../limits.js';
import { readJson } from '../../protocol/typed-json.js';
import { awaitedEvent, type Sender } from '../../protocol.js';
import { action } from '../command.js';
import { withClient } from '../connect.js';
import type { ExitCode } from '../exit.js';
import { showReceipt, showRefusal } from '../receipt.js';
import { isJsonMode } from '../terminal/output.js';
import { decisionCommand } from './decide.js';

export const sendCommand = decisionCommand('send', 'Give an event to a step that waits for it, now or later', [
  `dplan send deploy-7f3k2m canary --data '{"healthy": true}'`,
  'dplan send deploy-7f3k2m drained --token alert-4711',
])
  .argument('<event>', "the event's name")
  .option('--data <json>', "the step's output (default: null)")
  .option('--token <text>', 'an event that is sent twice with one token counts once')
  .rules(
    'An event may come early. The run keeps it, also through a resume, and hands those of one name out in order, ' +
      'each to one step.',
    "Data that misses the step's `expect` is refused, and the step waits on. That exits 4, unless the event was " +
      'kept and is checked only later.',
    'An event for a run that has ended is refused.',
  )
  .printsJson('`{accepted, reason}`, with `kept: true` if no step has taken the event yet.')
  .action(action(send));

async function send(id: string, event: string, options: Sender & { data?: string }): Promise<ExitCode> {
  const { by, reason, token } = options;
  const data = readJson(options.data ?? 'null');
  if (data instanceof Error) {
    const cause = `--data is not JSON (${data.message}). Text needs its own quotes, like '"done"'. Nothing was sent.`;
    return showRefusal({ accepted: false, reason: cause });
  }
  const { receipt, awaited } = await withClient(async (client) => {
    const run = client.get(id);
    const receipt = await run.send(event, data, { by, reason, token });
    const requests = receipt.kept && !isJsonMode() ? await run.requests() : [];
    return { receipt, awaited: [...new Set(requests.flatMap((request) => awaitedEvent(request) ?? []))] };
  });
  const names = awaited.slice(0, limits.shownRequests).map((each) => JSON.stringify(each));
  const instead = names.length > 0 ? ` It waits for ${names.join(', ')}.` : '';
  const name = JSON.stringify(event);
  return showReceipt(
    id,
    receipt,
    receipt.kept ? `No step waits for ${name} yet, so the run keeps it.${instead}` : `Sent ${name}.`,
  );
}
