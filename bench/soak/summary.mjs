import { countsOf, cutCalls, notesOf } from './checks.mjs';
import { mostGrowth } from './memory.mjs';

const listed = (counts) => [...counts].map(([name, count]) => `${name} ${count}`).join(', ') || 'none';
const tally = (items, nameOf) => `${items.length} (${listed(countsOf(items.map(nameOf)))})`;

function memoryLine({ name, lifeMs, isJudged, early, late }) {
  const verdict = isJudged ? `at most ${mostGrowth}` : 'too short to judge';
  const sizes = `${Math.round(early)} MiB early and ${Math.round(late)} late`;
  return `Memory of ${name} over ${Math.round(lifeMs / 1000)} s: ${sizes}, ${(late / early).toFixed(2)} times (${verdict})`;
}

export function summaryOf(evidence) {
  const { notes, kills, deliveries, decisions, setbacks, memory } = evidence;
  const reports = Object.values(evidence.reports);
  const accepted = decisions.filter((sent) => sent.accepted);
  const refused = decisions.filter((sent) => !sent.accepted);
  const busy = kills.filter(({ wasBusy }) => wasBusy);
  return [
    `Kills: ${tally(kills, ({ kind }) => kind)}`,
    `Kills during a write or a POST: ${tally(busy, ({ kind }) => kind)}`,
    `Runs: ${tally(reports, (report) => report.plan_id)}`,
    `Their statuses: ${listed(countsOf(reports.map(({ status }) => status)))}`,
    `Writes made: ${notesOf(notes, 'effect').length}. Calls cut off: ${cutCalls(evidence).length}. ` +
      `Reconciled: ${tally(notesOf(notes, 'reconciled'), ({ fate }) => fate)}`,
    `Replies of 202: ${tally(deliveries, ({ hook }) => (hook === 'push' ? 'for a run' : 'for an event'))}`,
    `Decisions accepted: ${tally(accepted, ({ decision }) => decision)}. Refused: ${refused.length}`,
    `POSTs sent again: ${listed(Object.entries(setbacks))}`,
    ...memory.map(memoryLine),
  ].join('\n');
}
