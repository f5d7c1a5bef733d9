import type { Answered, Run } from '../../client.js';
import { readJson } from '../../protocol/typed-json.js';
import { isJsonObject, type Receipt, type Sender } from '../../protocol.js';
import { action, defineCommand, type DocumentedCommand } from '../command.js';
import { withClient } from '../connect.js';
import { inCommands } from '../decision-words.js';
import type { ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { parseCount, planArgumentHelp, type ProseOption, proseOption, trialOption } from '../options.js';
import { showReceipt, showRefusal } from '../receipt.js';
import { divertOutput, isJsonMode, print, warn } from '../terminal/output.js';
import { counted, safe } from '../terminal/text.js';

interface ApproveOptions extends Sender {
  args?: string;
  prompt?: string;
}

const resolutions = {
  accept: { help: 'complete it with the output that it has', done: 'Accepted', fields: { accept: true } },
  retry: { help: 'allow one more attempt (escalations only)', done: 'Retrying', fields: { retry: true } },
  fail: { help: 'fail it', done: 'Failed', fields: { fail: true } },
  replan: { help: 'ask for a revision (escalations only)', done: 'Replanning after', fields: { replan: true } },
} as const;

type ResolveOptions = Sender & { output?: string } & Partial<Record<string, unknown>>;

const stepArgument = "a step's id, or a request's such as write@1";
const approvalArgument = `${stepArgument}; with *, all open approvals that match`;

export const approveCommand = decisionCommand('approve', 'Let a step that awaits approval run, changed if need be', [
  'dplan approve release-7f3k2m write --reason "Read the notes"',
  `dplan approve release-7f3k2m write@1 --args '{"path": "NOTES.md"}'`,
  "dplan approve refunds-2k9x1c 'refund[*]'",
])
  .argument('<step>', approvalArgument)
  .option('--args <json>', "a JSON object, whose keys replace those of the step's arguments")
  .option('--prompt <text>', "replace a model step's prompt")
  .rules(
    "The call runs as shown, and its retries need no further approval. Changed arguments must fit the tool's " +
      'schema. They are data, so `${{ }}` in them stays text.',
    'A pattern answers the approvals that are open at that moment. `*` stands for any text, and nothing else is ' +
      "special. It is held against steps' ids, or against requests' ids if it has an `@`. `--args` and `--prompt` " +
      'apply to each.',
    'A pattern approves no request of the guard, since each may be aimed somewhere else. Approve those by their ' +
      'ids.',
    'It exits 4 if nothing matches or any answer is refused. The other answers still count.',
  )
  .printsJson(
    '`{accepted, reason}`. With a pattern, also the ids in `answered`, and a `{request_id, reason}` for each in ' +
      '`refused`.',
  )
  .action(action(approve));

export const rejectCommand = decisionCommand('reject', 'Refuse a step that awaits approval, and skip what needs it', [
  'dplan reject release-7f3k2m write@1 --by reviewer',
])
  .argument('<step>', approvalArgument)
  .rules(
    'The step ends `rejected`. Steps that do not need it go on.',
    'A pattern works as for `dplan approve`, but answers the requests of the guard too.',
  )
  .printsJson('`{accepted, reason}`. With a pattern, also `answered` and `refused`.')
  .action(action(reject));

export const resolveCommand = decisionCommand('resolve', 'Answer a task or an escalation', [
  `dplan resolve release-7f3k2m notes --output '{"text": "Fixes the parser"}'`,
  'dplan resolve release-7f3k2m push@2 --retry --reason "The remote is back"',
])
  .argument('<step>', stepArgument)
  .option('--output <json>', 'complete the step with this output')
  .rules(
    'Give exactly one of `--output`, `--accept`, `--retry`, `--fail` and `--replan`.',
    "`--output` must meet the step's `expect` and its tool's output schema. Text needs JSON's quotes: `'\"done\"'`. " +
      '`--accept` hands in `null` if the step has no output, and for an escalation it skips that check.',
    '`--fail` makes your `--reason` the error of a task, and `on_failure` then applies. For an escalation it ' +
      'stops the run.',
    'For a write in doubt, look at the system that it wrote to. Complete the step if the write happened, and ' +
      'retry only if it did not. `--replan` is refused, and so is completing a loop or a sub-plan that holds such a ' +
      'write.',
    'A step that waits for an event can be answered like a task.',
  )
  .printsJson('`{accepted, reason}`.')
  .action(action(resolve));
for (const [flag, { help }] of Object.entries(resolutions)) resolveCommand.option(`--${flag}`, help);

export const reviseCommand = decisionCommand('revise', "Replace an open run's plan, and keep its finished work", [
  'dplan revise release-7f3k2m mended.yaml --reason "The mirror has moved"',
  'dplan revise release-7f3k2m mended.yaml --base-revision 2',
  'dplan revise release-7f3k2m mended.yaml --dry-run',
])
  .argument('<plan>', planArgumentHelp)
  .option('--base-revision <n>', 'refuse the revision unless the run is at this one', parseCount)
  .addOption(trialOption())
  .addOption(proseOption())
  .rules(
    "A revision is a whole plan: `dplan status RUN --plan` prints one to edit. The run keeps its plan's id and " +
      'its inputs. See [recovery](../concepts/recovery.md).',
    'The run checks the plan, since it may read steps that it does not list. A refusal exits 4, shows its ' +
      'diagnostics in your file and changes nothing. A file that does not parse exits 2.',
    '`--dry-run` works as for [`resume`](#resume). An open run moves on, so what passes now may be refused later.',
  )
  .printsJson(
    '`{accepted, reason}`, with `diagnostics` if the plan fails its checks. With `--dry-run`, as for `resume`.',
  )
  .action(action(revise));

export function decisionCommand(name: string, description: string, examples: string[]): DocumentedCommand {
  return defineCommand(name, description, examples)
    .argument('<run>', "the run's id")
    .option('--by <name>', 'who decides, for the record (default: the OS user)')
    .option('--reason <text>', 'why, for the record');
}

async function approve(id: string, step: string, options: ApproveOptions): Promise<ExitCode> {
  const { prompt } = options;
  const args = options.args === undefined ? undefined : readJson(options.args);
  if (args instanceof Error || (args !== undefined && !isJsonObject(args))) {
    const cause = args instanceof Error ? ` (${args.message})` : '';
    return malformed(`--args is not a JSON object${cause}. Write it like '{"path": "a.txt"}'.`);
  }
  const changes = { args, prompt, ...sender(options) };
  if (step.includes('*')) return decideAll(id, 'Approved', (run) => run.approveAll(step, changes));
  const isChanged = args !== undefined || prompt !== undefined;
  return withClient(async (client) => {
    const run = client.get(id);
    const receipt = await (isChanged ? run.modify(step, changes) : run.approve(step, sender(options)));
    const code = showReceipt(id, inCommands(id, receipt), `Approved ${step}${isChanged ? ' with changes' : ''}.`);
    if (receipt.accepted) await showStillOpen(run, [step]);
    return code;
  });
}

/** An approval may be one of several. A change opens a new request, so they are found by their steps. */
async function showStillOpen(run: Run, answered: string[]): Promise<void> {
  if (isJsonMode() || answered.length === 0) return;
  const steps = new Set(answered.map((name) => name.replace(/@\d+$/, '')));
  // The decision stands, even if the run cannot be read now.
  const open = await run.requests().catch(() => []);
  const waiting = open.filter(({ step_id, approved_by = [] }) => steps.has(step_id ?? '') && approved_by.length > 0);
  if (waiting.length === 0) return;
  const { stillOpenLines } = await import('../views/requests.js');
  print(waiting.flatMap(stillOpenLines));
}

function reject(id: string, step: string, options: Sender): Promise<ExitCode> {
  if (step.includes('*')) return decideAll(id, 'Rejected', (run) => run.rejectAll(step, sender(options)));
  return decide(id, `Rejected ${step}.`, (run) => run.reject(step, sender(options)));
}

async function resolve(id: string, step: string, options: ResolveOptions): Promise<ExitCode> {
  const chosen = Object.entries(resolutions).flatMap(([flag, resolution]) => (options[flag] ? [resolution] : []));
  if (chosen.length + Number(options.output !== undefined) !== 1)
    throw new ArgumentError('Give exactly one of --output JSON, --accept, --retry, --fail and --replan.');
  const [flag] = chosen;
  if (flag)
    return decide(id, `${flag.done} ${step}.`, (run) => run.resolve(step, { ...flag.fields, ...sender(options) }));
  const output = readJson(options.output ?? '');
  if (output instanceof Error)
    return malformed(`--output is not JSON (${output.message}). Text needs its own quotes, like '"done"'.`);
  return decide(id, `Completed ${step}.`, (run) => run.resolve(step, { output, ...sender(options) }));
}

async function revise(
  id: string,
  file: string,
  options: Sender & ProseOption & { baseRevision?: number; dryRun?: boolean },
): Promise<ExitCode> {
  const { readCorrection } = await import('../submission.js');
  const { diagnosticLines } = await import('../views/diagnostics.js');
  const { plan, spelling, document, locate } = await readCorrection(file, options);
  const revision = { base_revision: options.baseRevision, spelling, ...sender(options) };
  function located(receipt: Receipt): Receipt {
    if (!receipt.diagnostics) return receipt;
    const diagnostics = locate(receipt.diagnostics);
    if (!isJsonMode()) warn(diagnosticLines(diagnostics, document));
    return { ...receipt, diagnostics };
  }
  if (!options.dryRun) return decide(id, 'Revised.', async (run) => located(await run.revise(plan, revision)));
  const trial = await withClient((client) => divertOutput(() => client.get(id).tryRevise(plan, revision)));
  const { refusal: reason, diagnostics } = trial;
  if (reason === null) return (await import('../trial.js')).showTrial(trial, 'revision');
  return showRefusal(
    inCommands(id, located({ accepted: false, reason, ...(diagnostics.length > 0 && { diagnostics }) })),
  );
}

/** The options hold `json` too, which must not be sent. */
function sender({ by, reason }: Sender): Sender {
  return { by, reason };
}

async function decide(id: string, done: string, send: (run: Run) => Promise<Receipt>): Promise<ExitCode> {
  return showReceipt(id, inCommands(id, await withClient((client) => send(client.get(id)))), done);
}

function decideAll(id: string, done: string, send: (run: Run) => Promise<Answered>): Promise<ExitCode> {
  return withClient(async (client) => {
    const run = client.get(id);
    const receipt = await send(run);
    const code = showAnswered(id, done, receipt);
    await showStillOpen(run, receipt.answered);
    return code;
  });
}

function showAnswered(id: string, done: string, receipt: Answered): ExitCode {
  if (!isJsonMode()) {
    print(receipt.answered.map((request) => safe(`${done} ${request}`)));
    warn(receipt.refused.map(({ request_id, reason }) => safe(`Refused ${request_id}: ${reason}`)));
  }
  return showReceipt(id, receipt, `${done} ${counted(receipt.answered.length, 'request')}.`);
}

function malformed(reason: string): ExitCode {
  return showRefusal({ accepted: false, reason: `${reason} Nothing was sent.` });
}
