import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import type { ExitCode } from '../exit.js';
import {
  choiceOption,
  collect,
  detachOption,
  parseCount,
  planArgumentHelp,
  proseOption,
  yesOption,
} from '../options.js';
import { interruptSignal } from '../signals.js';
import type { PlanOptions } from '../submission.js';
import { isJsonMode, print } from '../terminal/output.js';
import { safe } from '../terminal/text.js';

interface RunOptions extends PlanOptions {
  id?: string;
  detach?: boolean;
  yes?: boolean;
}

export const runCommand = defineCommand('run', 'Start a run of a plan and follow it', [
  'dplan run release.yaml --input version=1.2.0',
  'dplan run release.yaml --id release-1.2.0 --detach',
])
  .argument('<plan>', planArgumentHelp)
  .option('--input <name=value>', "an input; text, unless the plan's default has another type (repeatable)", collect)
  .option('--inputs <file>', 'a JSON or YAML file of inputs; --input beats it')
  .option('--id <id>', "the run's id; attaches to that run if it has the same plan and inputs")
  .addOption(detachOption())
  .addOption(yesOption())
  .addOption(choiceOption('--order <order>', "replace the plan's order", ['listed', 'graph']))
  .option('--concurrency <n>', "replace the plan's concurrency", parseCount)
  .addOption(
    choiceOption('--on-failure <mode>', "replace the plan's on_failure", ['stop', 'continue', 'replan', 'escalate']),
  )
  .addOption(proseOption())
  .action(action(startRun));

async function startRun(file: string, options: RunOptions): Promise<ExitCode> {
  const { readSubmission } = await import('../submission.js');
  const { plan, inputs, refusal } = await readSubmission(file, options);
  const [{ PlanError }, { attend, leave }] = await Promise.all([import('../../plan/index.js'), import('../attend.js')]);
  return withClient(
    async (client) => {
      // From here on a run may exist, so Ctrl-C has to say how to find it.
      const interrupt = interruptSignal();
      const run = await client.start(plan, { inputs, id: options.id }).catch((error: unknown) => {
        throw error instanceof PlanError ? refusal(error.diagnostics) : error;
      });
      if (!isJsonMode()) print([`${run.attached ? 'Attached to' : 'Started'} run ${safe(run.id)}`]);
      if (options.detach) return leave(run);
      return attend(run, { until: 'blocked', after: run.attached ? 'now' : 0, yes: options.yes, interrupt });
    },
    { refresh: true },
  );
}
