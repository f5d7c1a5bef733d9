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
