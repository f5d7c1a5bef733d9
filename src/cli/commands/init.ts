import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { answer } from '../terminal/output.js';

export const initCommand = defineCommand('init', 'Write a starter config, plan and test in this folder', [
  'dplan init && dplan run plan.yaml',
])
  .rules(
    'It writes `dplan.config.yaml`, `plan.yaml` and `plan.test.yaml`. The config turns [the ' +
      'guard](../concepts/guard.md) on.',
    'A file of such a name, or a config in any format, is kept if it is there already.',
  )
  .printsJson('`{created, kept}`.')
  .action(action(initialise));

async function initialise(): Promise<ExitCode> {
  const { writeStarter } = await import('../starter.js');
  const { created, kept } = writeStarter(process.cwd());
  answer({ created, kept }, () => [
    ...created.map((file) => `Created ${file}`),
    ...kept.map((file) => `Kept ${file}, which was already there`),
    '',
    'See what it would do: dplan explain plan.yaml',
    'Test it: dplan test',
    'Run it: dplan run plan.yaml',
  ]);
  return exitCodes.ok;
}
