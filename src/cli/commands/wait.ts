import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import type { ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { choiceOption, yesOption } from '../options.js';
import { interruptSignal, timeoutSignal } from '../signals.js';

interface WaitOptions {
  until: 'blocked' | 'done';
  timeout?: string;
  yes?: boolean;
}

export const waitCommand = defineCommand('wait', 'Follow a run until it is blocked or has ended', [
  'dplan wait release-7f3k2m',
  'dplan wait release-7f3k2m --until done --timeout 10m',
])
  .argument('<run>', "the run's id")
  .addOption(
    choiceOption('--until <state>', 'with done, keep waiting while the run is blocked', ['blocked', 'done']).default(
      'blocked',
    ),
  )
  .option('--timeout <duration>', 'stop waiting after this long, such as 30s or 10m; the run goes on')
  .addOption(yesOption())
  .rules(
    'On a terminal it draws the run, and asks about each request. In a pipe, a file, a background job or with ' +
      '`TERM=dumb`, it prints a line for each event from now on.',
    'Where it cannot ask, a blocked run makes it print the commands that answer, and exit 3. So does `--timeout`. ' +
      '`--until done` stays through a block.',
    '`--yes` approves for as long as the command runs, under the OS user and with the reason `--yes`. It answers ' +
      'no other kind of request.',
    'Ctrl-C detaches, in a prompt too, and exits 130. The run goes on.',
  )
  .details('The live view', [
    'It takes at most 20 lines. If the steps do not fit, it shows those that wait, have failed or are at work, ' +
      'and counts the rest. Warnings, revisions and undos are printed above it, and stay.',
    "An agent's turns and calls stand under it. `↩` marks a failed or rejected call that only goes back to the " +
      'model.',
    'If only the output is a terminal, as with `</dev/null`, it draws the run and asks nothing.',
  ])
  .details('Prompts', [
    'Requests come one at a time, oldest first, and other steps go on meanwhile. A request for a new plan has no ' +
      'prompt, and is answered with [`revise`](#revise).',
    'Enter alone decides nothing, and keys that were typed before a request appeared are dropped. Esc goes back, ' +
      'and in the first menu means "later".',
    'A refused decision asks again, with your edits kept. A prompt goes away when someone else answers, the ' +
      'request expires or the run ends.',
    'The command exits 3 once the run is paused, or waits only on requests that you put off.',
    'A request of the guard says where the outside text came from, and marks the arguments to check with `!`.',
    'A line that is too long continues after `↪`, so no value can pass for a line of the prompt. An argument is ' +
      'cut at 10 lines or 800 characters, and at most 40 are listed. The menu then offers "Show all of it".',
  ])
  .details('Editing', [
    'Pick one argument, add one, or open all as JSON in `$VISUAL`, `$EDITOR` or else `vi`. A value of several ' +
      'lines or over 300 characters opens there too. An argument cannot be removed.',
    'Nothing is sent until you choose "Approve as edited", and then only what you changed. It is data: `${{ }}` ' +
      'is not expanded, and a masked secret inside it stays masked text.',
    'A result that is typed on the line is JSON if it parses, and otherwise text. One from the editor is JSON, ' +
      'and is sent when you save and quit. Quitting without a change goes back. An open editor is never closed for ' +
      'you.',
  ])
  .printsJson("The run's report. After `--timeout` or Ctrl-C, the report so far.")
  .action(action(waitForRun));

async function waitForRun(id: string, { until, yes, timeout }: WaitOptions): Promise<ExitCode> {
  const timeoutMs = timeout === undefined ? undefined : await parseTimeout(timeout);
  const { attend } = await import('../attend.js');
  return withClient((client) =>
    attend(client.get(id), {
      until,
      yes,
      after: 'now',
      interrupt: interruptSignal(),
      timeout: timeoutMs === undefined ? undefined : timeoutSignal(timeoutMs),
    }),
  );
}

async function parseTimeout(text: string): Promise<number> {
  const { parseDuration } = await import('../../expression/index.js');
  const ms = parseDuration(text);
  if (ms !== undefined) return ms;
  throw new ArgumentError(
    `--timeout takes a duration such as 250ms, 30s, 10m, 2h or 7d, and got ${JSON.stringify(text)}.`,
  );
}
