/** What a run learns of its tools' speed, and of how many calls an activity gets through. */
import { limits } from '../../limits/versioned.js';
import { type CallResult, own } from '../../protocol.js';
import type { Run } from '../run/run.js';
import type { Sharing } from '../run/state.js';
import { has, Rule } from '../versions/rules.js';

const { quickMs, slowMs, reach } = limits.sharing;

export function sharingOf({ state }: Run): Sharing {
  return (state.sharing ??= { quick: {} });
}

function quickAnswers({ state: { sharing } }: Run, tool: string): number {
  return (sharing && own(sharing.quick, tool)) ?? 0;
}

export function isQuick(run: Run, tool: string): boolean {
  return quickAnswers(run, tool) >= (run.state.environment.sharesAfter ?? Infinity);
}

export function noteSlow(run: Run, tool: string): void {
  if (quickAnswers(run, tool) > 0) sharingOf(run).quick[tool] = 0;
}

/** A tool that spends is asking a model, and one that is cut off may have taken its worker with it. */
export function notePace(run: Run, tool: string | null, { outcome, usage, ms }: CallResult): void {
  if (tool === null || run.state.environment.sharesAfter === undefined || !has(run, Rule.quickReadsShare)) return;
  if (usage !== undefined || outcome.kind === 'cut_off' || (ms ?? 0) > slowMs) noteSlow(run, tool);
  else if (outcome.kind === 'returned' && (ms ?? Infinity) <= quickMs && !isQuick(run, tool))
    sharingOf(run).quick[tool] = quickAnswers(run, tool) + 1;
}

export function reachOf({ state }: Run): number {
  return state.sharing?.reach ?? reach.first;
}

/** Calls that are laid out and not made cost time and history too. A stretch that the plan cut short teaches nothing. */
export function noteReach(run: Run, given: number, made: number): void {
  if (made < given || made >= reachOf(run) / 2)
    sharingOf(run).reach = Math.min(Math.max(2 * made, reach.least), reach.most);
}
