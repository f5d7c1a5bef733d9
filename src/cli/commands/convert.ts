import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { planArgumentHelp, type ProseOption, proseOption } from '../options.js';
import { isJsonMode, print, printJson } from '../terminal/output.js';

export const convertCommand = defineCommand('convert', 'Print a plan of any format in the native one, as YAML', [
  'dplan convert hive-export.json > plan.yaml',
  'dplan convert steps.md --prose plan --json',
])
  .argument('<plan>', planArgumentHelp)
  .addOption(proseOption())
  .rules('See [importing](../guides/importing.md) for the formats.')
  .printsJson('The plan.')
  .action(action(convert));

async function convert(file: string, options: ProseOption): Promise<ExitCode> {
  const plan = await (await import('../submission.js')).readNativePlan(file, options);
  if (isJsonMode()) printJson(plan);
  else print([(await import('../views/yaml.js')).yamlText(plan)]);
  return exitCodes.ok;
}
