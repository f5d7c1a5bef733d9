import { Option } from 'commander';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { type ExitCode, exitCodeOfRun } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { labelOption, type LabelPairs, labelsFrom } from '../labels.js';
import {
  choiceOption,
  collect,
  concurrencyOption,
  detachOption,
  inputsOption,
  orderOption,
  planArgumentHelp,
  proseOption,
  yesOption,
} from '../options.js';
import { printRunWarnings } from '../run-warnings.js';
import { interruptSignal } from '../signals.js';
import type { PlanOptions, Submission } from '../submission.js';
import { answer, isJsonMode, print } from '../terminal/output.js';
import { safe } from '../terminal/text.js';

interface RunOptions extends PlanOptions {
  goal?: string;
  rolling?: boolean;
  id?: string;
  label?: LabelPairs;
  detach?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export const runCommand = defineCommand('run', 'Start a run of a plan and follow it', [
  'dplan run release.yaml --input version=1.2.0',
  'dplan run release.yaml --id release-1.2.0 --detach',
  'dplan run release.yaml --dry-run',
  'dplan run --goal "Summarise the commits since the last tag"',
])
  .argument('[plan]', planArgumentHelp)
  .addOption(
    new Option('--goal <text>', 'have the planner write the plan, and ask before running it').conflicts([
      'order',
      'prose',
    ]),
  )
  .option('--rolling', 'with --goal: plan a few steps at a time, and ask before each round')
  .option('--input <name=value>', 'an input, read by its declared type or like its default (repeatable)', collect)
  .addOption(inputsOption())
  .option('--id <id>', "the run's id; attaches to that run if it has the same plan, inputs and labels")
  .addOption(labelOption("a label to find the run by, laid over the plan's own"))
  .addOption(
    new Option('--dry-run', 'make only the reads and model calls, with no server, and list the writes').conflicts([
      'id',
      'detach',
      'yes',
    ]),
  )
  .addOption(detachOption())
  .addOption(yesOption())
  .addOption(orderOption())
  .addOption(concurrencyOption())
  .addOption(
    choiceOption('--on-failure <mode>', "replace the plan's on_failure", ['stop', 'continue', 'replan', 'escalate']),
  )
  .addOption(proseOption())
  .action(action(startRun));

async function submissionOf(file: string | undefined, { goal, ...options }: RunOptions): Promise<Submission> {
  const { goalSubmission, readSubmission } = await import('../submission.js');
  if (file !== undefined && goal !== undefined)
    throw new ArgumentError('Give a plan or --goal, not both. A goal of several words needs quotes.');
  if (options.rolling && goal === undefined)
    throw new ArgumentError('--rolling goes with --goal. In a plan, write "rolling: {}".');
  if (file !== undefined) return readSubmission(file, options);
  if (goal !== undefined) return goalSubmission(goal, options);
  throw new ArgumentError('Name a plan, or give --goal TEXT.\nSee `dplan run --help`.');
}

async function runDry({ plan, inputs, spelling, refusal }: Submission): Promise<ExitCode> {
  const [{ dryRun, perform, withCatalog }, { PlanError }, { dryRunLines }] = await Promise.all([
    import('../catalog.js'),
    import('../../plan/index.js'),
    import('../views/dry-run.js'),
  ]);
  const found = await withCatalog((caller) => perform(dryRun, { plan, inputs, spelling }, caller)).catch(
    (error: unknown) => {
      throw error instanceof PlanError ? refusal(error.diagnostics) : error;
    },
  );
  answer(found, () => dryRunLines(found));
  return exitCodeOfRun(found.stopped?.status ?? 'completed');
}

async function startRun(file: string | undefined, options: RunOptions): Promise<ExitCode> {
  const labels = labelsFrom(options.label);
  const submission = await submissionOf(file, options);
  if (options.dryRun) return runDry(submission);
  const { plan, inputs, spelling, printed, refusal } = submission;
  const [{ PlanError }, { attend, leave }] = await Promise.all([import('../../plan/index.js'), import('../attend.js')]);
  return withClient(
    async (client) => {
      // From here on a run may exist, so Ctrl-C has to say how to find it.
      const interrupt = interruptSignal();
      const run = await client.start(plan, { inputs, spelling, labels, id: options.id }).catch((error: unknown) => {
        throw error instanceof PlanError ? refusal(error.diagnostics) : error;
      });
      if (!isJsonMode()) print([`${run.attached ? 'Attached to' : 'Started'} run ${safe(run.id)}`]);
      printRunWarnings(run.warnings, { detach: options.detach, printed });
      if (options.detach) return leave(run);
      return attend(run, { until: 'blocked', after: run.attached ? 'now' : 0, yes: options.yes, interrupt });
    },
    { refresh: true },
  );
}
