import type { DryRun } from '../../protocol/dry-run.js';
import { undoId } from '../../protocol/logs.js';
import type { GateReason } from '../../protocol.js';
import { paint } from '../terminal/color.js';
import { count, counted, dollars, indented, safe, safeLines } from '../terminal/text.js';
import { entries } from './value.js';

const setters: Record<GateReason, string> = {
  plan: 'the plan',
  policy: 'the policy',
  default: "the tool's default",
  untrusted: 'the guard',
};

function callLines({ step_id, tool, args, gated, undo }: DryRun['calls'][number], gates: GateReason[]): string[] {
  const gate = gated
    ? paint('yellow', `asks first, by ${gates.map((reason) => setters[reason]).join(' and ')}`)
    : 'no gate';
  const title = `${paint('bold', safe(`${undo ? 'undo of ' : ''}${step_id}`))}  ${safe(tool)}  ${gate}`;
  return [title, ...indented(entries('Arguments', args, '--json'))];
}

export function dryRunLines({ calls, gates, unknown, failed_reads, reads, usage, stopped }: DryRun): string[] {
  const gatesOf = new Map(Object.entries(gates));
  const spent =
    usage.tokens > 0 || usage.cost_usd > 0 ? `, for ${count(usage.tokens)} tokens and ${dollars(usage.cost_usd)}` : '';
  const where = stopped?.step_id ? ` at ${stopped.step_id}` : '';
  return [
    calls.length > 0 ? `It would make ${counted(calls.length, 'call')}:` : 'It came to no write and no gated call.',
    ...calls.flatMap((call) =>
      indented(callLines(call, gatesOf.get(call.undo ? undoId(call.step_id) : call.step_id) ?? [])),
    ),
    ...(unknown.length > 0
      ? [
          '',
          'It cannot tell what these would do, since they depend on what was not done:',
          ...indented(unknown.map(safe)),
        ]
      : []),
    ...failed_reads.flatMap(({ step_id, message }) => [
      '',
      ...safeLines(`${step_id} failed, perhaps for want of a write: ${message}`),
    ]),
    ...(stopped ? ['', ...safeLines(`It stopped${where} as ${stopped.status}: ${stopped.message}`)] : []),
    '',
    `Dry run: ${counted(reads, 'read')} made${spent}. Nothing was written.`,
  ];
}
