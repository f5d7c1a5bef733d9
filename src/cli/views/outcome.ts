import { hasEnded, type Report } from '../../protocol.js';
import { paintStatus } from '../terminal/color.js';
import { commandLine } from '../../protocol/answer.js';
import { count, counted, duration, safe } from '../terminal/text.js';
import { openRequestLines } from './requests.js';
import { errorText, field } from './value.js';

/** How a run stands when following it stops. */
export function outcomeLines(report: Report, url: string | null): string[] {
  const next = hasEnded(report.status) ? [] : ['', `Follow it: ${commandLine('wait', [report.run_id])}`];
  return [headline(report), ...resultLines(report, url), ...openRequestLines(report.run_id, report.requests), ...next];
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
    ...field('Web UI', url),
  ];
}
