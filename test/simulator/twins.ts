// Plays a plan calmly with sharing on and off. Sharing must change nothing that does not hang on timing anyway.
import { isDeepStrictEqual } from 'node:util';
import { CalmPlay } from './calm.js';
import { lineOf, needsOf, parentOf } from './checkers/addresses.js';

const outcomeOf = ({ status, output, error, attempts }) => [status, output, error?.type, attempts];
const rowsOf = ({ report }) => new Map(report.steps.map((row) => [row.id, row]));

/** The calls of one list that the other does not have, counting repeats. */
function beyond(calls, others) {
  const left = [...others];
  return calls.filter((call) => {
    const at = left.indexOf(call);
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

function* stepsDiffer(ids, on, off) {
  const [shared, single] = [rowsOf(on), rowsOf(off)];
  for (const id of ids) {
    const [one, other] = [shared, single].map((rows) => rows.has(id) && outcomeOf(rows.get(id)));
    if (!isDeepStrictEqual(one, other))
      yield `${id} is ${JSON.stringify(one)} with sharing, and ${JSON.stringify(other)} without.`;
  }
}

function* differences(on, off) {
  for (const call of beyond(beyond(on.calls, on.dropped), off.calls)) yield `Only sharing makes the call ${call}.`;
  for (const call of beyond(off.calls, on.calls)) yield `Sharing leaves out the call ${call}.`;
  yield* stepsDiffer(new Set([...rowsOf(on).keys(), ...rowsOf(off).keys()]), on, off);
  if (!isDeepStrictEqual(outcomeOf(on.report), outcomeOf(off.report))) yield 'The run ends otherwise with sharing.';
}

/** Two addresses that no order or need keeps from being under way at once. */
function areSideBySide(one, other, { plan, stepAt }) {
  const [line, otherLine] = [lineOf(one), lineOf(other)];
  const [a, b] = [line.findLast((id) => !otherLine.includes(id)), otherLine.findLast((id) => !line.includes(id))];
  if (a === undefined || b === undefined) return false;
  const around = parentOf(a) && stepAt(parentOf(a));
  if (a.endsWith(']')) return around.for_each !== undefined && around.concurrency !== 1;
  const inner = around ? around.plan : plan;
  const needs = (id, need) => needsOf(id, stepAt(id)).some((each) => each === need || needs(each, need));
  const order = inner.order ?? (inner.steps.some((step) => step.needs) ? 'graph' : 'listed');
  return order === 'graph' && !needs(a, b) && !needs(b, a);
}

/** Whether a failure or an early end may have come before or after other work, depending on which call was quicker. */
function hasRace({ report }, { plan, author }) {
  const rows = rowsOf({ report });
  const stepAt = (id) => {
    const step = author.written.get(rows.get(id).description) ?? {};
    return typeof step.plan === 'string' ? { ...step, plan: author.named[step.plan] } : step;
  };
  const isLost = ({ status, judgments }) =>
    ['failed', 'rejected', 'cancelled'].includes(status) || judgments.some(({ action }) => action === 'replan');
  const lost = report.steps.filter(isLost);
  return lost.some(({ id }) => report.steps.some((other) => areSideBySide(id, other.id, { plan, stepAt })));
}

/** With nothing that a failure can cut short, a run makes every call that some timing could have reached before it. */
function neverStopping(key, value) {
  if (key === 'onFailure') return 'continue';
  if (key === 'action' && (value === 'replan' || value === 'escalate')) return 'fail';
  return key === 'budget' ? {} : value;
}

export function* compareTwins(seed, simulation, reached) {
  const play = (sharesAfter, reviver) => {
    const prepared = JSON.parse(simulation.preparedText, reviver);
    return new CalmPlay(seed, { ...prepared, environment: { ...prepared.environment, sharesAfter } });
  };
  const on = play(1);
  if (!on.hasShared) return;
  const off = play(undefined);
  reached.add('compared');
  if (on.ahead.length > 0) reached.add('compared with calls ahead');
  if (on.beforeFailure) reached.add('compared with a failure');
  for (const call of on.dropped) if (!off.calls.includes(call)) yield `Only sharing makes the dropped call ${call}.`;
  const found = [...differences(on, off)];
  if (found.length === 0) return;
  if (!on.beforeFailure || !(hasRace(on, simulation) || hasRace(off, simulation))) return yield* found;
  reached.add('compared up to a race');
  const whole = play(undefined, neverStopping);
  for (const call of beyond(on.beforeFailure.calls, whole.calls)) yield `Only sharing makes the call ${call}.`;
  yield* stepsDiffer(on.beforeFailure.ended, on, whole);
}
