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
  .rules(
    'It checks the plan against the local config, calls no tool and needs no server.',
    "Time and cost add up each step's `estimate` and the waits. A step with no estimate counts as zero.",
    "The forecast follows the plan's order and every limit on concurrency. It takes each step to run, whatever " +
      'its `when`, and to succeed at once. Retries, `batch` and waiting for approval are not counted.',
    "Each gate names its source: `policy`, `plan`, the tool's `default`, or `untrusted` for the guard.",
  )
  .details('The forecast', [
    'It lists the first 30 steps to start. Those of a sub-plan read `parent/child`.',
    'The critical path is the chain that sets the total time, with the steps that only hold the line or a slot of ' +
      '`concurrency`.',
    'A `for_each` over a literal list or the inputs is counted, as in `build ×3`, and its `estimate` is for one ' +
      'instance. Any other list shows as `×?`, and counts as one.',
    'The estimate of a `plan` step stands for the steps inside: its cost replaces theirs, and the longer time ' +
      'counts.',
    "Writes are all calls but reads, each with the plan's `undo`. Only the run knows of an undo that a tool " +
      "registers. With `rollback`, the gates of the plan's undos are listed too.",
    "A gate's condition is settled if it reads only literals and inputs, and is printed otherwise.",
    'An agent is one step, with the writes and gates of every tool that it is offered. Those of a plan that it ' +
      'may run name their step under `via`, as `PLAN/STEP`.',
    'The guard is listed for each call that a model may aim after reading outside text. Only the run can tell ' +
      'whether it asks.',
  ])
  .details('Diagrams', [
    'A solid arrow is a need. A dotted one shows listed order, unless a step needs a later one.',
    'An inline sub-plan is a box beside its step. A named or planned one, a `for_each` and an agent are one node ' +
      'each.',
    'Mermaid draws at most 500 arrows and 50,000 characters, unless its `maxEdges` and `maxTextSize` are raised.',
  ])
  .printsJson(
    '`{plan_id, goal, order, concurrency, rollback, open_ended, truncated, steps, critical_path, estimate, ' +
      'writes, gates}`. With `--format mermaid`, `{mermaid}`.',
  )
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
