import type { Diagnostic, Sender } from '../../protocol.js';
import { action } from '../command.js';
import { withClient } from '../connect.js';
import type { ExitCode } from '../exit.js';
import { ResumeError } from '../failure.js';
import type { InputOptions } from '../inputs.js';
import {
  collect,
  detachOption,
  inputsOption,
  planArgumentHelp,
  type ProseOption,
  proseOption,
  trialOption,
  yesOption,
} from '../options.js';
import { printRunWarnings } from '../run-warnings.js';
import { interruptSignal } from '../signals.js';
import { divertOutput, isJsonMode, print } from '../terminal/output.js';
import { safe } from '../terminal/text.js';
import { decisionCommand } from './decide.js';

interface ResumeFlags extends Sender, ProseOption, InputOptions {
  from?: string;
  detach?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

export const resumeCommand = decisionCommand('resume', 'Go on with a run that has ended, and keep its finished work', [
  'dplan resume release-7f3k2m',
  'dplan resume release-7f3k2m mended.yaml',
  'dplan resume release-7f3k2m --from build --dry-run',
  'dplan resume release-7f3k2m --input region=eu',
])
  .argument('[plan]', `a corrected plan: ${planArgumentHelp}`)
  .option('--from <step>', 'redo this step and all that needs it, even if completed or rejected')
  .option('--input <name=value>', 'change an input that no kept step has read (repeatable)', collect)
  .addOption(inputsOption())
  .addOption(trialOption())
  .addOption(detachOption())
  .addOption(yesOption())
  .addOption(proseOption())
  .rules(
    'Completed steps are kept. Failed, skipped, cancelled and undone ones run again, and a rejected one only with ' +
      '`--from`. See [recovery](../concepts/recovery.md).',
    '`--from` takes an instance or a sub-step too, such as `ship[2]`. A step that only comes later in the list, ' +
      'and does not need it, is not redone.',
    'It then follows the run, and exits, as `dplan run` does.',
    'A refusal exits 4, and leaves the run as it was. For an open run, use `dplan revise`. A file that does not ' +
      'parse exits 2.',
  )
  .details('Trying it first', [
    '`--dry-run` plays the real checks and engine on a copy of the run. It makes no call, and leaves no trace. ' +
      'What would be refused is refused here too, with the same diagnostics and exit code.',
    'A step is `kept` if it keeps its result, or goes on with its call or its wait. It is `rerun` if it starts ' +
      'afresh, `added` if it is new, and `dropped` if it counts no more. A write that would be made a second time ' +
      'is marked, and so is one in doubt.',
    'The plan is checked against the tools and policy of your config, or of the server with `DPLAN_TOKEN`, where ' +
      "the real thing uses the worker's. If your config lacks a tool of the run, no call is checked, and a warning " +
      'says so.',
  ])
  .printsJson(
    "The run's report. With `--dry-run`, the ids of the steps in `{kept, rerun, added, dropped}`, and the other " +
      'fields of a trial in [the API](api.md).',
  )
  .action(action(resume));

async function resume(id: string, file: string | undefined, flags: ResumeFlags): Promise<ExitCode> {
  const { from, by, reason, detach, yes } = flags;
  const correction = file === undefined ? null : await (await import('../submission.js')).readCorrection(file, flags);
  const typed =
    (flags.input ?? flags.inputs) === undefined ? null : await (await import('../inputs.js')).typedInputs(flags);
  const spelling = { ...typed?.spelling, ...correction?.spelling };
  const options = { plan: correction?.plan, inputs: typed?.inputs, spelling, from, by, reason };
  const refusal = (diagnostics: Diagnostic[]): ResumeError =>
    new ResumeError('resume_refused', correction?.locate(diagnostics) ?? diagnostics, correction?.document);
  if (flags.dryRun) {
    const trial = await withClient((client) => divertOutput(() => client.get(id).tryResume(options)));
    if (trial.refusal !== null) throw refusal(trial.diagnostics);
    return (await import('../trial.js')).showTrial(trial, 'resume');
  }
  const [{ PlanError }, { attend, leave }] = await Promise.all([import('../../plan/index.js'), import('../attend.js')]);
  // Of two commands given at once, one may take much longer to load and connect.
  const askedAt = new Date(performance.timeOrigin);
  return withClient(
    async (client) => {
      const interrupt = interruptSignal();
      const run = await client
        .get(id)
        .resume({ ...options, askedAt })
        .catch((error: unknown) => {
          throw error instanceof PlanError ? refusal(error.diagnostics) : error;
        });
      if (!isJsonMode()) print([`${run.attached ? 'Attached to' : 'Resumed'} run ${safe(run.id)}`]);
      printRunWarnings(run.warnings, { detach });
      return detach ? leave(run) : attend(run, { until: 'blocked', after: run.resumedAfter, yes, interrupt });
    },
    { refresh: true },
  );
}
