import { limits } from '../../limits.js';
import type { ExplainedStep, Explanation } from '../../plan/explain/index.js';
import { describeQuorum } from '../../protocol.js';
import { table } from '../terminal/table.js';
import { count, counted, dollars, duration } from '../terminal/text.js';
import { paragraph } from './paragraph.js';

const setters = { untrusted: 'the guard', policy: 'the policy', plan: 'the plan', default: 'default' };

/** Writes and gates are never cut: they are what a reader must not miss. */
export function explanationLines(explanation: Explanation, { all = false } = {}): string[] {
  const { steps, critical_path: path, writes, gates } = explanation;
  const most = all ? Infinity : limits.shownSteps;
  const rest = (total: number): string[] => (total > most ? [`… ${count(total - most)} more; --all lists them`] : []);
  const times = new Map(steps.map((step) => [step.id, timesText(step)]));
  const name = ({ step_id: id, via }: { step_id: string; via?: string }): string =>
    id + (times.get(id) ?? '') + (via === undefined ? '' : `, in ${via}`);
  const sections = [
    summary(explanation).flatMap((text) => paragraph(text, '', '  ')),
    steps.length === 0 ? [] : [...stepTable(steps.slice(0, most), explanation), ...rest(steps.length)],
    section('Critical path', path.length === 0 ? [] : [[...path.slice(0, most), ...rest(path.length)].join(' → ')]),
    [
      ...section(
        'Writes',
        writes.map((write) => `${name(write)}: ${writeText(write)}`),
      ),
      ...(writes.length === 0 ? [] : paragraph(rollbackText(explanation), '  ')),
    ],
    section(
      'Gates',
      gates.map((gate) => `${name(gate)}: ${gateText(gate)}`),
    ),
  ];
  return sections.flatMap((lines) => (lines.length === 0 ? [] : ['', ...lines])).slice(1);
}

function section(title: string, items: string[]): string[] {
  if (items.length === 0) return [`${title}: none`];
  return [`${title}:`, ...items.flatMap((item) => paragraph(item, '  ', '    '))];
}

function summary(explanation: Explanation): string[] {
  const { plan_id, goal, order, concurrency, steps, estimate, gates, open_ended, truncated } = explanation;
  const lacking = (amount: number): string => (amount > 0 ? ` (no estimate for ${counted(amount, 'step')})` : '');
  const pace = order === 'listed' ? 'one at a time' : 'each once its needs have ended';
  return [
    `Plan ${plan_id}: ${counted(steps.length, 'step')}, ${pace}, up to ${counted(concurrency, 'call')} at once`,
    goal !== null && `Goal: ${goal}`,
    `Time: ${timeText(estimate.duration_ms)}${lacking(estimate.steps_without_duration)}` +
      (gates.length > 0 ? ', plus waiting for approval' : ''),
    `Cost: ${dollars(estimate.cost_usd)}${lacking(estimate.steps_without_cost)}`,
    steps.some(({ times }) => times === null) && '×? marks a list of unknown length, which is counted as one.',
    steps.some(({ when }) => when !== null) && 'A step with a condition is counted as if it runs.',
    open_ended && 'A planner will add steps, whose time, cost, writes and gates are not shown.',
    truncated &&
      `A run holds at most ${count(limits.instancesInRun)} step instances. This one would fail there, and what lies past them is left out.`,
  ].filter((line) => line !== false);
}

function timeText(ms: number): string {
  return ms === 0 ? '0s' : duration(ms);
}

function timesText({ times }: ExplainedStep): string {
  return times === 1 ? '' : ` ×${times === null ? '?' : count(times)}`;
}

function stepTable(steps: ExplainedStep[], { estimate }: Explanation): string[] {
  const timed = (text: string): string => (estimate.duration_ms > 0 ? text : '');
  return table(steps, [
    { title: 'START', text: (step) => timed(timeText(step.start_ms)) },
    { title: 'TAKES', text: (step) => timed(step.estimated ? timeText(step.end_ms - step.start_ms) : '?') },
    { title: 'STEP', text: (step) => step.id + timesText(step), least: 20, keepsEnd: true },
    { title: 'DOES', text: (step) => step.action, least: 16 },
    { title: 'NEEDS', text: (step) => step.needs.map((id) => id.replace(/.*\//, '')).join(', '), least: 12 },
    { title: 'IF', text: (step) => step.when ?? '', least: 10 },
  ]);
}

function writeText({ tool, effect, undo }: Explanation['writes'][number]): string {
  return `${tool}${effect === 'write' ? '' : ` (${effect})`}, ${undo === null ? 'no undo in the plan' : `undone by ${undo}`}`;
}

function rollbackText({ rollback }: Explanation): string {
  return rollback ? 'Rollback is on. A tool may also register its own undo.' : 'Rollback is off, so no undo will run.';
}

function gateText(gate: Explanation['gates'][number]): string {
  const { tool, undo, source, when, approvers, count, not_starter } = gate;
  const who = count ? `, for ${describeQuorum(approvers, count)}${not_starter ? ' other than the starter' : ''}` : '';
  const call = tool === null ? '' : `${undo ? 'its undo ' : ''}${tool}, `;
  return `${call}gated by ${setters[source]}${when === null ? '' : ` if ${when}`}${who}`;
}
