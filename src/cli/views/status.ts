import { commandLine } from '../../protocol/command-line.js';
import { shownArgs } from '../../protocol/model-words.js';
import type { StepRow, Summary } from '../../protocol/overview.js';
import { describeSpending } from '../../protocol/spending.js';
import { partNamed } from '../../protocol/step-tree/agents.js';
import type { StepReport } from '../../protocol.js';
import { labelsText } from '../labels.js';
import { statusStyles } from '../terminal/color.js';
import { table } from '../terminal/table.js';
import { counted, dollars, duration, safe } from '../terminal/text.js';
import { fit, screenWidth } from '../terminal/width.js';
import { waitText } from './locks.js';
import { headline, resultLines, resumeLines } from './outcome.js';
import { openRequestLines, requestLines } from './requests.js';
import { tally } from './tally.js';
import { errorText, field, judgeText, undoText } from './value.js';

/** With `all`, every request of the summary is shown. */
export function statusLines(summary: Summary, steps: StepRow[], url: string | null, { all = false } = {}): string[] {
  const { run_id, requests, totals, step_counts, excused_counts = {} } = summary;
  const counts = tally(
    (status) => step_counts[status] ?? 0,
    (status) => excused_counts[status] ?? 0,
  );
  const hidden = totals.steps - steps.length;
  const revision = summary.revision > 1 ? ` (revision ${summary.revision})` : '';
  const result = resultLines(summary, url);
  return [
    headline(summary),
    fit(`Plan ${summary.plan_id}${revision}${summary.goal ? `: ${summary.goal}` : ''}`, screenWidth()),
    ...originLines(summary),
    ...(steps.length > 0 ? [counts, '', ...stepTable(steps)] : []),
    ...(hidden > 0 ? [`… and ${counted(hidden, 'more step')}: ${commandLine('status', [run_id], ['--all'])}`] : []),
    ...(result.length > 0 ? ['', ...result] : []),
    ...(all ? requests.flatMap((request) => ['', ...requestLines(run_id, request)]) : openRequestLines(summary)),
    ...resumeLines(summary),
  ];
}

/** A run of release 0.1.0 has neither. */
function originLines({ started_by: starter, labels = {} }: Summary): string[] {
  const text = labelsText(labels);
  return [
    ...(starter?.name ? [`Started by ${starter.name}${starter.verified ? ' (verified)' : ''}`] : []),
    ...(text ? [`Labels ${text}`] : []),
  ].map(safe);
}

/** All that is known of one step, with nothing cut. */
export function stepLines(step: StepReport): string[] {
  return [
    ...field('Step', step.id),
    ...field('Status', step.status),
    ...field('Waits for', step.waiting_for && waitText(step.waiting_for)),
    ...field('Description', step.description),
    ...(step.tool === null ? field('Kind', step.kind) : field('Tool', step.tool)),
    ...field('Attempts', step.attempts),
    ...field('Model', step.usage?.model || null),
    ...field('Spent', describeSpending(step.usage) || null),
    ...field('Started', step.started_at),
    ...field('Finished', step.finished_at),
    ...field('Arguments', Object.keys(step.args).length > 0 ? shownArgs(step) : null),
    ...field('Output', step.output),
    ...field('Error', step.error && errorText(step.error)),
    ...field('Skipped', step.skip_reason),
    ...step.judgments.flatMap((judgment) => [
      ...field('Judgment', `${judgment.action}${judgeText(judgment)}: ${judgment.reasoning}`),
      ...field('Feedback', judgment.feedback),
    ]),
    ...field('Undo', undoText(step)),
    ...field('Superseded', step.superseded && 'a revision left it out, so it no longer counts'),
  ];
}

function stepTable(steps: StepRow[]): string[] {
  return table(steps, [
    { title: 'STEP', text: (step) => step.id, least: 20, keepsEnd: true },
    {
      title: 'STATUS',
      text: (step) => step.status,
      style: (step) => (step.excused ? 'dim' : statusStyles[step.status]),
    },
    { title: 'TIME', text: timeTaken },
    { title: 'TRIES', text: (step) => (step.attempts > 1 ? String(step.attempts) : '') },
    { title: 'COST', text: ({ usage }) => (usage?.cost_usd ? dollars(usage.cost_usd) : '') },
    { title: 'DETAIL', text: detail, least: 20 },
  ]);
}

function timeTaken({ started_at, finished_at, status }: StepReport): string {
  if (started_at === null || (finished_at === null && status !== 'in_progress')) return '';
  return duration((finished_at === null ? Date.now() : Date.parse(finished_at)) - Date.parse(started_at));
}

function detail(step: StepRow): string {
  const judgment = step.judgments.at(-1);
  const judged = judgment && judgment.action !== 'accept' ? `judged ${judgment.action}: ${judgment.reasoning}` : null;
  const waits = step.waiting_for && `waits for ${waitText(step.waiting_for)}`;
  const action = step.tool ?? step.kind;
  const outcome = step.error ? errorText(step.error) : (step.skip_reason ?? judged);
  // The id of an agent's call does not say what it calls.
  const isNamed = outcome === null || partNamed(step.id)?.role === 'call';
  const main = waits ?? [isNamed && action, outcome].filter(Boolean).join(': ');
  const undo = step.undo && (step.undo.status === 'completed' ? 'undone' : `undo ${step.undo.status}`);
  return [step.superseded && 'superseded', undo, main, step.excused && 'told to the agent'].filter(Boolean).join('; ');
}
