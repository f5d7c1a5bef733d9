import { limits } from '../../limits.js';
import type { Fault } from '../../testing/faults.js';
import type { TestResult } from '../../testing/test-file.js';
import { paint } from '../terminal/color.js';
import { table } from '../terminal/table.js';
import { indented, safe, safeLines } from '../terminal/text.js';

interface Summary {
  passed: number;
  failed: number;
  unreached: { plan: string | null; steps: string[] }[];
}

function some(names: string[]): string {
  const most = limits.shownRequests;
  return names.length > most ? `${names.slice(0, most).join(', ')} and ${names.length - most} more` : names.join(', ');
}

function asked({ step_id, kind, reason, approvers }: Fault['asks'][number]): string {
  const about = kind === 'escalation' || reason === 'untrusted' ? reason : kind;
  return `${approvers?.join(' or ') ?? 'anyone'} on ${step_id ?? 'the plan'} (${about})`;
}

function faultLines(faults: Fault[]): string[] {
  const assumed = [...new Set(faults.flatMap((fault) => fault.assumed))];
  return [
    ...table(faults, [
      { title: 'IF', text: ({ step_id, fault }) => `${step_id} ${fault === 'error' ? 'fails' : 'is cut off'}` },
      { title: 'THE RUN IS', text: ({ status }) => status },
      { title: 'ASKS', text: ({ asks }) => some(asks.map(asked)) },
      { title: 'WRITES LEFT', text: ({ writes_left }) => some(writes_left) },
    ]),
    ...faults.flatMap(({ step_id, halt }) =>
      halt === undefined ? [] : safeLines(`After a fault in ${step_id}: ${halt}`),
    ),
    ...(assumed.length > 0
      ? [safe(`The faults led to calls with no mock, whose results were assumed: ${some(assumed)}`)]
      : []),
  ];
}

export function resultLines({ name, ok, message, faults = [] }: TestResult): string[] {
  const details = message === null ? (faults.length > 0 ? faultLines(faults) : []) : safeLines(message);
  return indented([
    `${ok ? paint('green', 'ok  ') : paint('red', 'FAIL')} ${safe(name)}`,
    ...details.map((line) => `     ${line}`),
  ]);
}

export function summaryLines({ passed, failed, unreached }: Summary): string[] {
  return [
    '',
    ...unreached.map(({ plan, steps }) =>
      safe(`No test reached these steps of ${plan ?? 'the plan'}: ${steps.join(', ')}`),
    ),
    paint(failed > 0 ? 'red' : 'green', `${passed} passed, ${failed} failed`),
  ];
}
