/** What a view needs of a report: a summary and a page of steps. Their size does not follow the run's values. */
import { limits } from '../limits.js';
import { abridge, sizeUpTo } from './abridge.js';
import { isJsonObject, type Json, type JsonObject } from './json.js';
import {
  type DecisionRecord,
  hasEnded,
  type Report,
  type Request,
  type StepReport,
  type StepStatus,
} from './report.js';
import type { Spending } from './spending.js';
import { pickSteps, type StepPick } from './step-picks.js';
import { excusedAmong } from './step-tree/agents.js';
import { within } from './step-tree/within.js';

/** A step, with the start of each long value. `cut` names the fields that are not whole. */
export type StepRow = StepReport & {
  cut?: ('args' | 'output')[];
  /** It is, or is in, an agent's call whose failure or rejection only goes back to the model. */
  excused?: true;
};

/** A report without its steps. It has the oldest requests, each whole, and the last 40 decisions and revisions. */
export interface Summary extends Omit<Report, 'steps'> {
  /** The fields that are not whole. */
  cut?: ('inputs' | 'output' | 'decisions')[];
  /** The lengths of the report's lists. */
  totals: Record<'steps' | 'requests' | 'decisions' | 'revisions', number>;
  /** Superseded steps are not counted. */
  step_counts: Partial<Record<StepStatus, number>>;
  /** Those of `step_counts` that are `excused`, if any are. */
  excused_counts?: Partial<Record<StepStatus, number>>;
  /** The last rejected step that is not excused, which is an instance or a sub-step if any is. */
  last_rejected: string | null;
  /** How many steps have an undo, how many were undone, and the first that were not. */
  rollback: { steps: number; undone: number; left: Pick<StepReport, 'id' | 'undo'>[] };
}

/** Which steps a page holds. */
export interface PageOptions {
  /**
   * Which steps come first: `listed` by default, `varied` for some of each status, or `urgent` for failures, then
   * requests, then the latest results. Within a page they are always in listed order.
   */
  pick?: StepPick;
  offset?: number;
  /** 100 by default. */
  limit?: number;
  /** If false, rows come without arguments and outputs. */
  values?: boolean;
  /** Only the steps directly inside this one. */
  within?: string;
  /** In place of `offset`: the page that holds this step or, if there is no such step, the last steps. */
  around?: string;
}

/** Some of a run's steps. */
export interface StepPage {
  steps: StepRow[];
  total: number;
  next_offset: number | null;
  /** Given for `around` and for `within`. */
  offset?: number;
  /** Given for `within`: what all the steps inside have used, on any page and at any depth. */
  usage?: Spending;
}

export interface Overview {
  summary: Summary;
  page: StepPage;
}

/** A report whose steps are rows: all that any overview of it is made from. */
export interface Outline {
  summary: Summary;
  steps: StepRow[];
}

export function isEndedReport(value: unknown): value is Report {
  return (
    isJsonObject(value) && typeof value.status === 'string' && hasEnded(value.status) && Array.isArray(value.steps)
  );
}

/** Gives the value itself if it fits. */
function shortened<Value extends Json>(value: Value, room: number): Value {
  // Abridging keeps a value's type.
  return sizeUpTo(value, room) <= room ? value : (abridge(value, room) as Value);
}

function roomAmong(values: number): number {
  const { pageCharacters, valueCharacters } = limits.reading;
  return Math.min(Math.max(Math.floor(pageCharacters / values), valueCharacters.least), valueCharacters.most);
}

function rowWith(step: StepRow, args: JsonObject, output: Json): StepRow {
  const row = { ...step, args, output };
  const cut = (['args', 'output'] as const).filter((field) => row[field] !== step[field] || step.cut?.includes(field));
  return cut.length > 0 ? { ...row, cut } : row;
}

export function rowsOf(steps: StepRow[]): StepRow[] {
  const room = roomAmong(2 * steps.length);
  return steps.map((step) => rowWith(step, shortened(step.args, room), shortened(step.output, room)));
}

/** A person decides on what a request shows, so none is cut. Fewer are given if they are large. */
function oldestRequests(requests: Request[]): Request[] {
  let left: number = limits.reading.pageCharacters;
  return requests
    .slice(0, limits.requestsInWatch)
    .filter((request, at) => (left -= sizeUpTo(request, left)) >= 0 || at < limits.shownRequests);
}

function shortDecision(decision: DecisionRecord): DecisionRecord {
  const room = roomAmong(limits.reading.entries);
  if (sizeUpTo(decision, room) <= room) return decision;
  const { args, prompt, diagnostics } = decision;
  return {
    ...decision,
    ...(args && { args: shortened(args, room) }),
    ...(prompt !== undefined && { prompt: shortened(prompt, room) }),
    ...(diagnostics && { diagnostics: diagnostics.slice(0, limits.shownRequests) }),
  };
}

/** What a report's sums need of a step. */
export type CountedStep = Pick<StepReport, 'id' | 'status' | 'attempts' | 'undo' | 'superseded'>;

export type ReportWith<Row> = Omit<Report, 'steps'> & { steps: Row[] };

function countsOf(steps: Iterable<CountedStep>): Summary['step_counts'] {
  const counts: Summary['step_counts'] = {};
  for (const { status, superseded } of steps) if (!superseded) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export function summaryOf({ steps, ...report }: ReportWith<CountedStep>): Summary {
  const { entries, valueCharacters } = limits.reading;
  const { requests, revisions } = report;
  const excused = excusedAmong(steps);
  const withUndo = steps.filter(({ undo }) => undo);
  const left = withUndo.filter(({ undo }) => undo?.status !== 'completed');
  const output = shortened(report.output, valueCharacters.most);
  const latest = report.decisions.slice(-entries);
  const decisions = latest.map(shortDecision);
  const cut: Summary['cut'] = [];
  const inputs = report.inputs && shortened(report.inputs, valueCharacters.most);
  if (inputs !== report.inputs) cut.push('inputs');
  if (output !== report.output) cut.push('output');
  if (decisions.some((decision, at) => decision !== latest[at])) cut.push('decisions');
  return {
    ...report,
    ...(inputs && { inputs }),
    output,
    requests: oldestRequests(requests),
    decisions,
    revisions: revisions.slice(-entries),
    ...(cut.length > 0 && { cut }),
    totals: {
      steps: steps.length,
      requests: requests.length,
      decisions: report.decisions.length,
      revisions: revisions.length,
    },
    step_counts: countsOf(steps),
    ...(excused.size > 0 && { excused_counts: countsOf(excused) }),
    last_rejected:
      steps.findLast((step) => step.status === 'rejected' && !step.superseded && !excused.has(step))?.id ?? null,
    rollback: {
      steps: withUndo.length,
      undone: withUndo.length - left.length,
      left: left.slice(0, entries).map(({ id, undo }) => ({ id, undo })),
    },
  };
}

export function countOr(given: unknown, fallback: number): number {
  return typeof given === 'number' && given >= 0 ? Math.floor(given) : fallback;
}

function offsetFor(steps: StepRow[], id: string, limit: number): number {
  const place = steps.findLastIndex((step) => step.id === id);
  return Math.max(0, place < 0 ? steps.length - limit : place - Math.floor(limit / 2));
}

/** The options may come from anyone. */
export function pageOf(all: StepRow[], options: { [Key in keyof PageOptions]?: unknown }): StepPage {
  const excused = excusedAmong(all);
  const marked = all.map((step): StepRow => (excused.has(step) ? { ...step, excused: true } : step));
  const inside = typeof options.within === 'string' ? within(marked, options.within) : undefined;
  const steps = inside?.steps ?? marked;
  const limit = Math.min(countOr(options.limit, limits.reading.stepsInPage), limits.reading.mostStepsInPage);
  const found = typeof options.around === 'string' ? offsetFor(steps, options.around, limit) : undefined;
  const offset = found ?? countOr(options.offset, 0);
  const end = offset + limit;
  const picked = pickSteps(steps, options.pick, offset, end);
  return {
    steps: options.values === false ? picked.map((step) => rowWith(step, {}, null)) : rowsOf(picked),
    total: steps.length,
    next_offset: end < steps.length ? end : null,
    ...((found ?? inside) !== undefined && { offset }),
    ...(inside && { usage: inside.usage }),
  };
}

export function overviewOf(report: Report, options: Parameters<typeof pageOf>[1]): Overview {
  return { summary: summaryOf(report), page: pageOf(report.steps, options) };
}

export function outlineOf(report: Report): Outline {
  return { summary: summaryOf(report), steps: rowsOf(report.steps) };
}
