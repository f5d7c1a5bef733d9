import { styleText } from 'node:util';
import type { RunStatus, StepStatus } from '../../protocol.js';

export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan';

export const statusStyles: Record<RunStatus | StepStatus, Style> = {
  pending: 'dim',
  skipped: 'dim',
  cancelled: 'dim',
  running: 'cyan',
  in_progress: 'cyan',
  awaiting_approval: 'yellow',
  awaiting_input: 'yellow',
  needs_escalation: 'yellow',
  needs_replan: 'yellow',
  paused: 'yellow',
  completed: 'green',
  failed: 'red',
  rejected: 'red',
  aborted: 'red',
};

export function paint(style: Style, text: string): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return wanted ? styleText(style, text) : text;
}

export function paintStatus(status: RunStatus | StepStatus): string {
  return paint(statusStyles[status], status);
}
