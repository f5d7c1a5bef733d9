// Each check takes the evidence, which a failed soak leaves in evidence.json, and yields what is wrong with it.
import { mostGrowth } from './memory.mjs';
import { approvalsFor, isLastWrite, kinds } from './plans.mjs';
import { unendedCalls, writeOf } from './record.mjs';

export function countsOf(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

export const notesOf = (notes, what) => notes.filter((note) => note.what === what);

/** The calls that the kill of their worker cut off. */
export function cutCalls({ notes, kills }) {
  return unendedCalls(notes).filter(({ worker }) => kills.some(({ pid }) => pid === worker));
}

/** How often the report holds a decision that was sent. */
function timesAccepted(reports, { run, request, person, decision }) {
  const isIt = (each) => each.request_id === request && each.by === person && each.decision === decision;
  return (reports[run]?.decisions ?? []).filter((each) => each.accepted && each.verified && isIt(each)).length;
}

function* writes({ notes, reports }) {
  const made = countsOf(notesOf(notes, 'effect').map(writeOf));
  for (const [write, times] of made) if (times > 1) yield `The write ${write} was made ${times} times.`;
  for (const { steps, finished_at: hasEnded } of Object.values(reports)) {
    for (const { args, status } of steps.filter(({ tool }) => tool?.startsWith('soak.'))) {
      const [isMade, isCompleted] = [made.has(writeOf(args)), status === 'completed'];
      if (isCompleted && !isMade) yield `The write ${writeOf(args)} is completed, and was never made.`;
      if (hasEnded && isMade && !isCompleted) yield `The write ${writeOf(args)} was made, and is ${status}.`;
    }
  }
}

/** The notes of the calls under the lock. Each holder's must stand together. */
const underLock = (notes) => notes.filter(({ kind, call }) => kind === 'lock' && call);

function* locks({ notes }) {
  const holders = [];
  for (const { run } of underLock(notes)) {
    if (run === holders.at(-1)) continue;
    if (holders.includes(run)) yield `${run} was at work under the lock before and after ${holders.at(-1)}.`;
    holders.push(run);
  }
}

function* gates({ notes, decisions, reports }) {
  for (const call of notesOf(notes, 'begin')) {
    const before = decisions.filter(
      ({ run, step, sentAt }) => run === call.run && step === call.name && sentAt <= call.at,
    );
    const approvals = before.filter((sent) => sent.decision === 'approve' && timesAccepted(reports, sent) > 0);
    const [people, needed] = [new Set(approvals.map(({ person }) => person)).size, approvalsFor(call)];
    if (people < needed) yield `The write ${writeOf(call)} began with ${people} of ${needed} approvals.`;
  }
}

function* startsAndDeliveries({ starts, deliveries, executions, reports }) {
  for (const [run, times] of countsOf(executions)) if (times > 1) yield `${run} was started ${times} times.`;
  for (const run of starts) if (!reports[run]) yield `The start of ${run} was accepted, and there is no such run.`;
  for (const { hook, number, run } of deliveries) {
    const report = reports[run];
    const found =
      hook === 'push'
        ? Object.values(reports).filter(({ inputs }) => inputs.number === number)
        : (report?.decisions ?? []).filter(({ decision, accepted }) => decision === 'send' && accepted);
    const said = `Delivery ${number} got 202 for ${run}`;
    if (found.length !== 1) yield `${said}, and has ${found.length} ${hook === 'push' ? 'runs' : 'events'}.`;
    else if (!report) yield `${said}, and there is no such run.`;
    else if (report.success && report.output !== number) yield `${said}, whose output is ${report.output}.`;
    else if (report.requests.some(({ kind }) => kind === 'event')) yield `${said}, which still waits for it.`;
  }
}

function* acceptedDecisions({ decisions, reports }) {
  for (const sent of decisions.filter(({ accepted }) => accepted)) {
    const times = timesAccepted(reports, sent);
    const said = `The ${sent.decision} of ${sent.request} in ${sent.run} by ${sent.person} was accepted`;
    if (times !== 1) yield `${said}, and the report has it ${times} times.`;
    else if (reports[sent.run].requests.some(({ id, count }) => id === sent.request && !(count > 1))) {
      yield `${said}, and the request is still open.`;
    }
  }
}

/** Nothing in the load gives a run a cause to fail, so a failure is a breach too. */
function* endings({ notes, reports, decisions }) {
  for (const run of new Set(notes.map((note) => note.run))) if (!reports[run]) yield `${run} wrote, and has no report.`;
  for (const { run_id: run, status, finished_at: hasEnded, requests, error } of Object.values(reports)) {
    const isRejected = decisions.some((sent) => sent.run === run && sent.decision === 'reject');
    if (!hasEnded && requests.length === 0) yield `${run} is ${status}, and neither ends nor asks.`;
    if (hasEnded && status !== (isRejected ? 'rejected' : 'completed')) yield `${run} is ${status}: ${error?.message}`;
  }
}

function* level({ memory }) {
  for (const { name, isJudged, early, late } of memory) {
    if (isJudged && late > early * mostGrowth)
      yield `${name} grew from ${Math.round(early)} to ${Math.round(late)} MiB.`;
  }
}

function* proof(evidence) {
  const { notes, reports, kills } = evidence;
  if (cutCalls(evidence).length === 0) yield 'Nothing is proved: no kill landed in a write.';
  if (!kills.some(({ kind, wasBusy }) => kind === 'server' && wasBusy)) {
    yield 'Nothing is proved: no kill landed in a request.';
  }
  for (const kind of kinds) {
    const lastWrites = notes.filter((note) => note.kind === kind && isLastWrite(note));
    if (!lastWrites.some(({ run }) => reports[run]?.success)) yield `Nothing is proved: no ${kind} run completed.`;
  }
  const hasWaited = ({ run }, at, all) =>
    at > 0 && all[at - 1].run !== run && Date.parse(reports[run]?.started_at) < all[at - 1].at;
  if (!underLock(notes).some(hasWaited)) yield 'Nothing is proved: no run had to wait for the lock.';
}

const checks = [writes, locks, gates, startsAndDeliveries, acceptedDecisions, endings, level, proof];

export const breachesIn = (evidence) => [...new Set(checks.flatMap((check) => [...check(evidence)]))];
