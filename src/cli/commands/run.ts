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
  .rules(
    'It follows the run as `dplan wait` does, and exits 0 if it completes, 1 if it ends otherwise and 3 if it is ' +
      'blocked. Ctrl-C only detaches: `dplan abort` is what stops a run.',
    'With `--id`, the same command again attaches to the run. Another plan, other inputs or other labels under ' +
      'that id are refused.',
    'A run has up to 20 labels. A key is 1 to 64 letters, digits, `_`, `-`, `.` or `/`, and a value has up to 256 ' +
      'characters.',
    '`--goal` needs `planner` in the config. Its approval shows the steps that were written, and `dplan approve ' +
      'RUN plan` or `--yes` lets them run. A step with a gate of its own still asks.',
    '`--dry-run` makes the reads and the model calls for real, in this process and with its secrets, and lists ' +
      'each write with its arguments and its gate. It leaves no run behind.',
  )
  .details('Goals', [
    'The run has one step, `plan`, for which the planner writes a sub-plan. That can read the inputs, and its ' +
      "output is the run's. If a step fails, the planner's new plan needs an approval too.",
    'With `--rolling`, the planner writes up to three steps, sees their results, and goes on until it says that ' +
      'the goal is met. Each round needs an approval, such as `dplan approve RUN replan@1`.',
    "On a cluster, the worker's planner counts. If it has none, or gives no plan, the run asks for a " +
      '[revision](#revise).',
  ])
  .details('Dry runs', [
    'Made: tools whose `effect` is `read`, code, and the calls of models, the judge and the planner. Their cost ' +
      "is shown. The policy's rates hold within the dry run. It takes no locks, and a wait takes a second at most.",
    'Listed and not made: every other call, and any that is gated or stands in a gated sub-plan. Each is taken to ' +
      'be approved and to succeed.',
    'Unknown: a step that reads the output of one of those, a task, a `receive`, an agent once it has chosen a ' +
      'write, an `until` that does not hold at the first look, and a read that fails after a write was left out. ' +
      'Each is taken to complete. What reads it is unknown too, and so is what needs a step whose `when` is ' +
      'unknown.',
    'Among the unknown, a `repeat` stands for its further rounds, `@planner` for those of a rolling plan, and ' +
      '`STEP/@undo` for an undo.',
    "If any other read fails, or a write's arguments miss its schema, it stops and exits as the run would. No " +
      'planner is asked to mend a plan once a call has been left out.',
  ])
  .printsJson(
    "The run's report. After `--detach` or Ctrl-C, the report so far. With `--dry-run`, `{calls: [{step_id, tool, " +
      'args, gated}], unknown, gates, failed_reads, reads, usage, stopped}`.',
  )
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
