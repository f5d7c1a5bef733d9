import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { answer } from '../terminal/output.js';

export const toolsCommand = defineCommand('tools', 'List the tools that plans can call, or describe one', [
  'dplan tools',
  'dplan tools filesystem.write_file',
])
  .argument('[name]', "a tool's name")
  .action(action(showTools));

async function showTools(name: string | undefined): Promise<ExitCode> {
  const [{ loadConfig }, { buildCatalog }, { didYouMean }, { toolEntries, toolLines, toolTable }] = await Promise.all([
    import('../../config/index.js'),
    import('../../catalog/index.js'),
    import('../../expression/nearest.js'),
    import('../views/tools.js'),
  ]);
  const catalog = await buildCatalog(await loadConfig());
  try {
    if (name !== undefined && !catalog.tools.has(name)) {
      const hints = [didYouMean(name, catalog.tools.keys()) ?? [], '`dplan tools` lists them all.'].flat();
      throw new ArgumentError(`No tool is named ${JSON.stringify(name)}. ${hints.join(' ')}`);
    }
    const tools = toolEntries(catalog).filter((tool) => name === undefined || tool.name === name);
    answer(tools, () => (name === undefined ? toolTable(tools) : tools.flatMap(toolLines)));
    return exitCodes.ok;
  } finally {
    await catalog.close();
  }
}
