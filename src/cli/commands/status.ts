import { Option } from 'commander';
import type { Run } from '../../client.js';
import { limits } from '../../limits.js';
import { action, defineCommand } from '../command.js';
import { withClient } from '../connect.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { formatOption } from '../options.js';
import { answer, isJsonMode, print, printJson } from '../terminal/output.js';
import { safeJson } from '../terminal/text.js';

interface StatusOptions {
  plan?: boolean;
  all?: boolean;
  format?: string;
}

export const statusCommand = defineCommand('status', 'Show a run, or one of its steps', [
  'dplan status release-7f3k2m',
  'dplan status release-7f3k2m write --json',
  'dplan status release-7f3k2m --plan > plan.json',
])
  .argument('<run>', "the run's id")
  .argument('[step]', "a step's id")
  .option('--all', 'list every step and request, however many')
  .addOption(new Option('--plan', "print the run's current plan").conflicts('all'))
  .addOption(formatOption().conflicts('plan'))
  .rules(
    'It lists up to 30 steps, with room first for those that wait, failed or are at work, and then the five ' +
      'oldest requests.',
    'With a step, it shows the arguments, output, error and open request, none of them cut.',
    "An agent's turns and calls are rows like `support/turn[0]` and `support/call[0]`. A failed or rejected call " +
      'that only goes back to the model says `told to the agent`, and is counted apart.',
    '`--plan` prints JSON that `run`, `revise` and `resume` take. `--format mermaid` draws the diagram of `dplan ' +
      'explain`, coloured by status, with the steps kept from earlier revisions.',
    "It exits 0 whatever the run's status.",
  )
  .printsJson("The run's report, the step or the plan. With `--format mermaid`, `{mermaid}`.")
  .action(action(showStatus));

async function showStatus(id: string, step: string | undefined, options: StatusOptions): Promise<ExitCode> {
  if (options.plan && step !== undefined) throw new ArgumentError('--plan prints the whole plan. Leave out the step.');
  const drawn = options.format === 'mermaid';
  if (drawn && step !== undefined) throw new ArgumentError('--format mermaid draws the whole run. Leave out the step.');
  await withClient((client) => {
    const run = client.get(id);
    if (options.plan) return showPlan(run);
    if (drawn) return drawRun(run);
    return step === undefined ? showRun(run, options) : showStep(run, step);
  });
  return exitCodes.ok;
}

async function showPlan(run: Run): Promise<void> {
  const plan = await run.plan();
  answer(plan, () => [safeJson(plan, 2)]);
}

async function drawRun(run: Run): Promise<void> {
  // The plan is read first, so that the report holds every kept step that it reads.
  const plan = await run.plan();
  const [steps, { runDiagram }] = await Promise.all([run.allSteps(), import('../views/mermaid.js')]);
  const lines = runDiagram(plan, steps);
  answer({ mermaid: lines.join('\n') }, () => lines);
}

async function showRun(run: Run, { all = false }: StatusOptions): Promise<void> {
  if (isJsonMode()) return printJson(await run.status());
  const [{ summary, page }, { statusLines }] = await Promise.all([
    run.overview({ pick: 'varied', limit: limits.shownSteps, values: false }),
    import('../views/status.js'),
  ]);
  const steps = all && page.next_offset !== null ? await run.allSteps() : page.steps;
  const requests = all ? await run.requestsOf(summary) : summary.requests;
  print(statusLines({ ...summary, requests }, steps, run.url, { all }));
}

async function showStep(run: Run, id: string): Promise<void> {
  const [step, { stepLines }, { requestLines }] = await Promise.all([
    run.step(id),
    import('../views/status.js'),
    import('../views/requests.js'),
  ]);
  const requests = isJsonMode() ? [] : (await run.requests()).filter((request) => request.step_id === step.id);
  answer(step, () => [
    ...stepLines(step),
    ...requests.flatMap((request) => ['', ...requestLines(run.id, request, { whole: true })]),
  ]);
}
