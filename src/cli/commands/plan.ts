import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { divertOutput, isJsonMode, print, printJson, warn } from '../terminal/output.js';
import { safeLines } from '../terminal/text.js';

export const planCommand = defineCommand('plan', "Print a checked plan for a goal, from the config's planner", [
  'dplan plan "Summarise the commits since the last tag" > plan.yaml',
])
  .argument('<goal>', 'what the plan should do, in words')
  .rules(
    'It needs `planner` in the config, and no server. It starts no run, and so leaves no logs.',
    'The goal is plain text: `${{ }}` in it is not evaluated.',
    "An answer that fails the checks goes back for up to 3 repairs, within the planner's `timeout` and " +
      '`max_tokens`. If none passes, or the planner gives up, it prints the last diagnostics and exits 1.',
  )
  .printsJson('The plan, or a refusal with the code `no_plan`.')
  .action(action(printPlan));

async function printPlan(goal: string): Promise<ExitCode> {
  const [{ loadConfig }, { buildCatalog }, { writePlan }, { noPlanner, refuseEmptyGoal }] = await Promise.all([
    import('../../config/index.js'),
    import('../../catalog/index.js'),
    import('../../calls/write-plan.js'),
    import('../goal.js'),
  ]);
  refuseEmptyGoal(goal);
  const config = await loadConfig();
  const written = await divertOutput(async () => {
    const catalog = await buildCatalog(config);
    const log = (message: string): void => warn(safeLines(message));
    return writePlan(catalog, goal, { signal: new AbortController().signal, log }).finally(() => catalog.close());
  });
  if (!written) throw noPlanner(config);
  if ('plan' in written) {
    if (isJsonMode()) printJson(written.plan.source);
    else print([(await import('../views/yaml.js')).yamlText(written.plan.source)]);
    return exitCodes.ok;
  }
  const { reason, diagnostics } = written;
  const message = `The planner gave no plan: ${reason}`;
  if (isJsonMode()) printJson({ error: { code: 'no_plan', message }, diagnostics });
  else warn([...(await import('../views/diagnostics.js')).diagnosticLines(diagnostics), ...safeLines(message)]);
  return exitCodes.failed;
}
