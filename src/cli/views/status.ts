import { limits } from '../../limits.js';
import { commandLine } from '../../protocol/command-line.js';
import type { Report, StepReport, StepStatus } from '../../protocol.js';
import { statusStyles } from '../terminal/color.js';
import { table } from '../terminal/table.js';
import { counted, duration } from '../terminal/text.js';
import { fit, screenWidth } from '../terminal/width.js';
import { headline, resultLines, resumeLines } from './outcome.js';
import { openRequestLines, requestLines } from './requests.js';
import { calm, inTurns, tally, urgent } from './tally.js';
import { errorText, field, judgeText, undoText } from './value.js';

export function statusLines(report: Report, url: string | null, { all = false } = {}): string[] {
  const { run_id, steps, requests } = report;
  const shown = all ? steps : mostTelling(steps);
  const hidden = steps.length - shown.length;
  const counting = steps.filter((step) => !step.superseded);
  const revision = report.revision > 1 ? ` (revision ${report.revision})` : '';
  const result = resultLines(report, url);
  return [
    headline(report),
    fit(`Plan ${report.plan_id}${revision}${report.goal ? `: ${report.goal}` : ''}`, screenWidth()),
    ...(steps.length > 0 ? [tally((status) => withStatus(counting, status).length), '', ...stepTable(shown)] : []),
    ...(hidden > 0 ? [`… and ${counted(hidden, 'more step')}: ${commandLine('status', [run_id], ['--all'])}`] : []),
    ...(result.length > 0 ? ['', ...result] : []),
    ...(all
      ? requests.flatMap((request) => ['', ...requestLines(run_id, request)])
      : openRequestLines(run_id, requests)),
    ...resumeLines(report),
  ];
}

/** All that is known of one step, with nothing cut. */
export function stepLines(step: StepReport): string[] {
  return [
    ...field('Step', step.id),
    ...field('Status', step.status),
    ...field('Description', step.description),
    ...(step.tool === null ? field('Kind', step.kind) : field('Tool', step.tool)),
    ...field('Attempts', step.attempts),
    ...field('Started', step.started_at),
    ...field('Finished', step.finished_at),
    ...field('Arguments', Object.keys(step.args).length > 0 ? step.args : null),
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

function withStatus(steps: StepReport[], status: StepStatus): StepReport[] {
  return steps.filter((step) => step.status === status);
}

/** A screenful, in listed order. */
function mostTelling(steps: StepReport[]): StepReport[] {
  const group = (status: StepStatus): StepReport[] =>
    status === 'completed' ? withStatus(steps, status).reverse() : withStatus(steps, status);
  const ranked = [urgent, calm].flatMap((statuses) => inTurns(statuses.map(group), limits.shownSteps));
  const chosen = new Set(ranked.slice(0, limits.shownSteps));
  return steps.filter((step) => chosen.has(step));
}

function stepTable(steps: StepReport[]): string[] {
  return table(steps, [
    { title: 'STEP', text: (step) => step.id, least: 20, keepsEnd: true },
    { title: 'STATUS', text: (step) => step.status, style: (step) => statusStyles[step.status] },
    { title: 'TIME', text: timeTaken },
    { title: 'TRIES', text: (step) => (step.attempts > 1 ? String(step.attempts) : '') },
    { title: 'DETAIL', text: detail, least: 20 },
  ]);
}

function timeTaken({ started_at, finished_at, status }: StepReport): string {
  if (started_at === null || (finished_at === null && status !== 'in_progress')) return '';
  return duration((finished_at === null ? Date.now() : Date.parse(finished_at)) - Date.parse(started_at));
}

function detail(step: StepReport): string {
  const judgment = step.judgments.at(-1);
  const judged = judgment && judgment.action !== 'accept' ? `judged ${judgment.action}: ${judgment.reasoning}` : null;
  const main = step.error ? errorText(step.error) : (step.skip_reason ?? judged ?? step.tool ?? step.kind);
  const undo = step.undo && (step.undo.status === 'completed' ? 'undone' : `undo ${step.undo.status}`);
  return [step.superseded && 'superseded', undo, main].filter(Boolean).join('; ');
}
