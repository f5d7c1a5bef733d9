import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { answer } from '../terminal/output.js';

export const toolsCommand = defineCommand('tools', 'List the tools that plans can call, or describe one', [
  'dplan tools',
  'dplan tools filesystem.write_file',
])
  .argument('[name]', "a tool's name")
  .rules(
    'In the list, `?` marks an optional argument, or a gate that depends on the arguments. `*` marks a target of ' +
      '[the guard](../concepts/guard.md), and `trusted` an output that is no outside text.',
    'With a name, it adds the description, types, defaults, conditions and output.',
  )
  .printsJson('A list of `{name, description, effect, denied, gates, trusted, targets, literal, input, output}`.')
  .action(action(showTools));

async function showTools(name: string | undefined): Promise<ExitCode> {
  const [{ withCatalog, perform, tools }, { didYouMean }, { toolLines, toolTable }] = await Promise.all([
    import('../catalog.js'),
    import('../../expression/nearest.js'),
    import('../views/tools.js'),
  ]);
  const all = await withCatalog((caller) => perform(tools, {}, caller));
  const shown = all
    .filter((tool) => name === undefined || tool.name === name)
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  if (name !== undefined && shown.length === 0) {
    const known = all.map((tool) => tool.name);
    const hints = [didYouMean(name, known) ?? [], '`dplan tools` lists them all.'].flat();
    throw new ArgumentError(`No tool is named ${JSON.stringify(name)}. ${hints.join(' ')}`);
  }
  answer(shown, () => (name === undefined ? toolTable(shown) : shown.flatMap(toolLines)));
  return exitCodes.ok;
}
