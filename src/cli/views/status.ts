import { limits } from '../../limits.js';
import type { Report, StepReport, StepStatus } from '../../protocol.js';
import { statusStyles } from '../terminal/color.js';
import { commandLine } from '../../protocol/answer.js';
import { table } from '../terminal/table.js';
import { fit, screenWidth } from '../terminal/width.js';
import { count, counted, duration } from '../terminal/text.js';
import { headline, resultLines } from './outcome.js';
import { openRequestLines, requestLines } from './requests.js';
import { errorText, field } from './value.js';

const urgent: StepStatus[] = ['needs_escalation', 'awaiting_approval', 'awaiting_input', 'failed', 'in_progress'];
const calm: StepStatus[] = ['rejected', 'cancelled', 'completed', 'skipped', 'pending'];

export function statusLines(report: Report, url: string | null, { all = false } = {}): string[] {
  const { run_id, steps, requests } = report;
  const shown = all ? steps : mostTelling(steps);
  const hidden = steps.length - shown.length;
  const result = resultLines(report, url);
  return [
    headline(report),
    fit(`Plan ${report.plan_id}${report.goal ? `: ${report.goal}` : ''}`, screenWidth()),
    ...(steps.length > 0 ? [tally(steps), '', ...stepTable(shown)] : []),
    ...(hidden > 0 ? [`… and ${counted(hidden, 'more step')}: ${commandLine('status', [run_id], ['--all'])}`] : []),
    ...(result.length > 0 ? ['', ...result] : []),
    ...(all
      ? requests.flatMap((request) => ['', ...requestLines(run_id, request)])
      : openRequestLines(run_id, requests)),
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
    ...step.judgments.flatMap(({ action, reasoning }) => field('Judgment', `${action}: ${reasoning}`)),
    ...field(
      'Undo',
      step.undo && [step.undo.status, step.undo.error && errorText(step.undo.error)].filter(Boolean).join(', '),
    ),
  ];
}

function tally(steps: StepReport[]): string {
  return [...urgent, ...calm]
    .map((status) => ({ status, amount: withStatus(steps, status).length }))
    .filter(({ amount }) => amount > 0)
    .map(({ status, amount }) => `${count(amount)} ${status}`)
    .join(', ');
}

function withStatus(steps: StepReport[], status: StepStatus): StepReport[] {
  return steps.filter((step) => step.status === status);
}

/** A screenful, in listed order. Statuses take turns, so that a thousand failures do not hide the one step that waits. */
function mostTelling(steps: StepReport[]): StepReport[] {
  const inTurns = (statuses: StepStatus[]): StepReport[] =>
    statuses
      .map((status) => (status === 'completed' ? withStatus(steps, status).reverse() : withStatus(steps, status)))
      .flatMap((group) => group.slice(0, limits.shownSteps).map((step, turn) => ({ step, turn })))
      .sort((a, b) => a.turn - b.turn)
      .map(({ step }) => step);
  const chosen = new Set([...inTurns(urgent), ...inTurns(calm)].slice(0, limits.shownSteps));
  return steps.filter((step) => chosen.has(step));
}

function stepTable(steps: StepReport[]): string[] {
  return table(steps, [
    { title: 'STEP', text: (step) => step.id, least: 20 },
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
  return step.error ? errorText(step.error) : (step.skip_reason ?? step.tool ?? step.kind);
}
