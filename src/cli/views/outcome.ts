import { commandLine } from '../../protocol/command-line.js';
import { hasEnded, type Metrics, type Report } from '../../protocol.js';
import { paintStatus } from '../terminal/color.js';
import { count, counted, dollars, duration, safe } from '../terminal/text.js';
import { openRequestLines } from './requests.js';
import { errorText, field, undoText } from './value.js';

/** How a run stands when following it stops. */
export function outcomeLines(report: Report, url: string | null): string[] {
  const next = hasEnded(report.status)
    ? resumeLines(report)
    : ['', `Follow it: ${commandLine('wait', [report.run_id])}`];
  return [headline(report), ...resultLines(report, url), ...openRequestLines(report.run_id, report.requests), ...next];
}

/** The command that takes up a run that ended short of completing. */
export function resumeLines({ run_id, status, steps }: Report): string[] {
  if (!hasEnded(status) || status === 'completed' || steps.length === 0) return [];
  // A rejection stands through a plain resume. The last one is an instance or a sub-step, if any is.
  const rejected = status === 'rejected' && steps.findLast((step) => step.status === 'rejected' && !step.superseded);
  return ['', `Resume it: ${commandLine('resume', [run_id], rejected ? ['--from', rejected.id] : [])}`];
}

export function headline({ run_id, status, progress }: Report): string {
  const steps = `${count(progress.done)} of ${counted(progress.total, 'step')} ended`;
  return `Run ${safe(run_id)} ${paintStatus(status)}: ${steps}, ${duration(progress.elapsed_ms)}`;
}

export function resultLines(report: Report, url: string | null): string[] {
  const whole = commandLine('status', [report.run_id], ['--json']);
  return [
    ...field('Stopped at', report.stopped_at_step),
    ...field('Error', report.error && errorText(report.error), whole),
    ...field('Result', report.output, whole),
    ...field('Criteria', report.criteria.map(criterionText).join('\n') || null, whole),
    ...field('Rollback', rollbackText(report), whole),
    ...field('Spent', spentText(report.metrics)),
    ...field('Web UI', url),
  ];
}

function criterionText({ description, met }: Report['criteria'][number]): string {
  const verdict = met ? 'met' : 'not met';
  return `${met === null ? 'not checked' : verdict}: ${safe(description)}`;
}

/** What was not undone is named, since someone has to see to it. */
function rollbackText({ steps }: Report): string | null {
  const withUndo = steps.filter((step) => step.undo);
  if (withUndo.length === 0) return null;
  const left = withUndo.filter((step) => step.undo?.status !== 'completed');
  const tally = `${count(withUndo.length - left.length)} of ${counted(withUndo.length, 'step')} undone`;
  return [tally, ...left.map((step) => safe(`${step.id}: undo ${undoText(step)}`))].join('\n');
}

function spentText({ tokens, cost_usd }: Metrics): string | null {
  return tokens > 0 ? `${counted(tokens, 'token')}${cost_usd > 0 ? `, ${dollars(cost_usd)}` : ''}` : null;
}
