import { commandLine } from '../../protocol/command-line.js';
import type { Summary } from '../../protocol/overview.js';
import { correctAndResume, hasEnded, type Metrics } from '../../protocol.js';
import { paintStatus } from '../terminal/color.js';
import { count, counted, dollars, duration, safe } from '../terminal/text.js';
import { waitText } from './locks.js';
import { openRequestLines } from './requests.js';
import { errorField, field, undoText } from './value.js';

/** How a run stands when following it stops. */
export function outcomeLines(summary: Summary, url: string | null): string[] {
  const next = hasEnded(summary.status)
    ? resumeLines(summary)
    : ['', `Follow it: ${commandLine('wait', [summary.run_id])}`];
  return [headline(summary), ...resultLines(summary, url), ...openRequestLines(summary), ...next];
}

/** The command that takes up a run that ended short of completing. */
export function resumeLines({ run_id, status, totals, last_rejected, error }: Summary): string[] {
  if (!hasEnded(status) || status === 'completed' || totals.steps === 0) return [];
  // A rejection stands through a plain resume.
  const from = status === 'rejected' && last_rejected !== null ? ['--from', last_rejected] : [];
  // The same plan would fail in the same way.
  if (error?.message.endsWith(correctAndResume))
    return ['', `Resume it with a corrected plan: ${commandLine('resume', [run_id, 'PLAN'])}`];
  return ['', `Resume it: ${commandLine('resume', [run_id], from)}`];
}

export function headline({ run_id, status, progress }: Summary): string {
  const steps = `${count(progress.done)} of ${counted(progress.total, 'step')} ended`;
  return `Run ${safe(run_id)} ${paintStatus(status)}: ${steps}, ${duration(progress.elapsed_ms)}`;
}

export function resultLines(summary: Summary, url: string | null): string[] {
  const whole = commandLine('status', [summary.run_id], ['--json']);
  const { steps, undone, left } = summary.rollback;
  return [
    ...field('Waits for', summary.waiting_for && waitText(summary.waiting_for)),
    ...field('Stopped at', summary.stopped_at_step),
    ...errorField(summary.error, whole),
    ...field('Result', summary.output, whole, summary.cut?.includes('output')),
    ...field('Criteria', summary.criteria.map(criterionText).join('\n') || null, whole),
    ...field('Rollback', rollbackText(summary.rollback), whole, left.length < steps - undone),
    ...field('Spent', spentText(summary.metrics)),
    ...field('Web UI', url),
  ];
}

function criterionText({ description, met }: Summary['criteria'][number]): string {
  const verdict = met ? 'met' : 'not met';
  return `${met === null ? 'not checked' : verdict}: ${safe(description)}`;
}

/** What was not undone is named, since someone has to see to it. */
function rollbackText({ steps, undone, left }: Summary['rollback']): string | null {
  if (steps === 0) return null;
  const tally = `${count(undone)} of ${counted(steps, 'step')} undone`;
  return [tally, ...left.map((step) => safe(`${step.id}: undo ${undoText(step)}`))].join('\n');
}

function spentText({ tokens, cost_usd }: Metrics): string | null {
  return tokens > 0 ? `${counted(tokens, 'token')}${cost_usd > 0 ? `, ${dollars(cost_usd)}` : ''}` : null;
}
