import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import {
  collect,
  concurrencyOption,
  formatOption,
  inputsOption,
  orderOption,
  planArgumentHelp,
  proseOption,
} from '../options.js';
import type { PlanOptions } from '../submission.js';
import { answer } from '../terminal/output.js';

interface ExplainOptions extends PlanOptions {
  format?: string;
  all?: boolean;
}

export const explainCommand = defineCommand('explain', "Show a plan's order, time, cost, writes and gates", [
  'dplan explain release.yaml --input version=1.2.0',
  'dplan explain release.yaml --format mermaid > release.mmd',
])
  .argument('<plan>', planArgumentHelp)
  .addOption(formatOption())
  .option('--all', 'list every step, however many')
  .option('--input <name=value>', 'an input, as for run; any may be left out (repeatable)', collect)
  .addOption(inputsOption())
  .addOption(orderOption())
  .addOption(concurrencyOption())
  .addOption(proseOption())
  .action(action(explain));

async function explain(file: string, options: ExplainOptions): Promise<ExitCode> {
  const [{ loadConfig }, { buildCatalog }, { checkPlan }, { readCheckedPlan, readSomeInputs }, { explainPlan }] =
    await Promise.all([
      import('../../config/index.js'),
      import('../../catalog/index.js'),
      import('../../plan/index.js'),
      import('../submission.js'),
      import('../../plan/explain/index.js'),
    ]);
  const catalog = await buildCatalog(await loadConfig());
  try {
    const checked = await readCheckedPlan(file, options, (plan, spelling) =>
      checkPlan(plan, { ...catalog.checkContext, spelling }),
    );
    const inputs = await readSomeInputs(options, checked);
    if (options.format === 'mermaid') {
      const lines = (await import('../views/mermaid.js')).planDiagram(checked.root);
      answer({ mermaid: lines.join('\n') }, () => lines);
    } else {
      const { explanationLines } = await import('../views/explanation.js');
      const { concurrency } = catalog.ceilings;
      const explanation = explainPlan(checked, { inputs, concurrency, ...catalog.checkContext.policy });
      answer(explanation, () => explanationLines(explanation, options));
    }
    return exitCodes.ok;
  } finally {
    await catalog.close();
  }
}
