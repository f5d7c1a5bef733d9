/** The ways to read a report: from a worker, from the store, or from memory. Each reads no more than is asked for. */
import { QueryNotRegisteredError } from '@temporalio/client';
import { limits } from '../limits.js';
import {
  type Outline,
  type Overview,
  overviewOf,
  type PageOptions,
  pageOf,
  rowsOf,
  type StepRow,
  type Summary,
} from '../protocol/overview.js';
import { indexOfStep, joinParts, type Part, tooLargeToAnswer } from '../protocol/parts.js';
import { type ReportTree, treeOfReport } from '../protocol/step-tree/of-report.js';
import { treePageOf } from '../protocol/step-tree/page.js';
import type { TreeOptions, TreePage } from '../protocol/tree.js';
import type { JsonObject, Report, StepReport } from '../protocol.js';
import type { Values } from '../storage/values.js';
import type { Answers, Query } from './queries.js';

export interface ReportSource {
  report(): Promise<Report>;
  overview(options: PageOptions): Promise<Overview>;
  tree(options: TreeOptions): Promise<TreePage>;
  step(id: string): Promise<StepReport | null>;
  field<Name extends keyof Report>(name: Name): Promise<Report[Name]>;
}

/** A report whose steps are in memory. */
export interface HeldReport extends ReportSource {
  heldSteps: number;
}

/** Gives the run's plan, where that can be had. */
export type PlanReader = () => Promise<JsonObject | undefined>;

function heldTree(head: Summary | Report, steps: StepRow[], readPlan?: PlanReader): ReportSource['tree'] {
  let tree: ReportTree | undefined;
  return async (options) => {
    const plan = tree || steps.length > limits.tree.stepsWithPlan ? undefined : await readPlan?.();
    return treePageOf((tree ??= treeOfReport(head, steps, plan)), options);
  };
}

export function heldReport(report: Report, readPlan?: PlanReader): HeldReport {
  return {
    heldSteps: report.steps.length,
    tree: heldTree(report, report.steps, readPlan),
    report: () => Promise.resolve(report),
    overview: (options) => Promise.resolve(overviewOf(report, options)),
    step: (id) => Promise.resolve(report.steps[indexOfStep(report.steps, id)] ?? null),
    field: (name) => Promise.resolve(report[name]),
  };
}

/** The casts hold because a worker makes an outline only of a report. */
export function storedReport(
  values: Values,
  id: string,
  { summary, steps }: Outline,
  readPlan?: PlanReader,
): HeldReport {
  async function step(stepId: string): Promise<StepReport | null> {
    const at = indexOfStep(steps, stepId);
    return steps[at]?.cut ? ((await values.part(id, ['steps', at])) as StepReport) : (steps[at] ?? null);
  }
  async function uncut({ cut, ...row }: StepRow): Promise<StepRow> {
    return cut ? { ...row, ...(await step(row.id)) } : row;
  }
  return {
    heldSteps: steps.length,
    tree: heldTree(summary, steps, readPlan),
    report: async () => JSON.parse((await values.load(id)).toString()) as Report,
    async overview(options) {
      const page = pageOf(steps, options);
      // All of a run's steps share the room of an outline, which leaves too little to read a long conversation by.
      const isRead = options.within !== undefined && options.values !== false;
      if (!isRead || page.steps.length > limits.reading.stepsInPage) return { summary, page };
      const rows: StepRow[] = [];
      for (const row of page.steps) rows.push(await uncut(row));
      return { summary, page: { ...page, steps: rowsOf(rows) } };
    },
    step,
    field: async <Name extends keyof Report>(name: Name) => (await values.part(id, [name])) as Report[Name],
  };
}

export type Ask = <Name extends keyof Answers>(query: Query<Name>) => Promise<Answers[Name]>;

/** How a worker of release 0.1.0 refuses the newer queries. */
const unknownQuery = 'did not register a handler';

/** The SDK gives every query that a workflow refuses as the same error, so only the text tells why. */
async function orElse<T>(asking: Promise<T>, refusal: string, otherwise: () => Promise<T>): Promise<T> {
  try {
    return await asking;
  } catch (error) {
    if (error instanceof QueryNotRegisteredError && error.message.includes(refusal)) return otherwise();
    throw error;
  }
}

/** A run that is still moving has no one state to wait for. One that has come to rest, or was revised, is read again. */
function isOutdated(before: Report, after: Report): boolean {
  const stampOf = ({ status, progress, decisions, metrics }: Report): string =>
    [status, progress.done, decisions.length, metrics.attempts].join();
  return before.revision !== after.revision || (after.status !== 'running' && stampOf(before) !== stampOf(after));
}

export class QueriedReport implements ReportSource {
  /** `at` is when the execution closed, if it has. */
  constructor(
    private readonly ask: Ask,
    private readonly at?: number,
  ) {}

  report(): Promise<Report> {
    return orElse(this.ask({ name: 'status', args: [{ at: this.at }] }), tooLargeToAnswer, () => this.inParts());
  }

  overview(options: PageOptions): Promise<Overview> {
    if (options.limit !== 0 || options.offset) return this.withPage(options);
    const asking = this.ask({ name: 'summary', args: [{ at: this.at }] }).then((summary): Overview => {
      const total = summary.totals.steps;
      return { summary, page: { steps: [], total, next_offset: total > 0 ? 0 : null } };
    });
    return orElse(asking, unknownQuery, () => this.withPage(options));
  }

  private withPage(options: PageOptions): Promise<Overview> {
    const asking = this.ask({ name: 'overview', args: [{ ...options, at: this.at }] });
    return orElse(asking, unknownQuery, async () => overviewOf(await this.report(), options));
  }

  tree(options: TreeOptions): Promise<TreePage> {
    return orElse(this.ask({ name: 'tree', args: [options] }), unknownQuery, async () =>
      heldReport(await this.report(), () => this.ask({ name: 'plan' })).tree(options),
    );
  }

  step(id: string): Promise<StepReport | null> {
    const inParts = async (): Promise<StepReport | null> => joinParts(await this.parts(id)).steps[0] ?? null;
    return orElse(this.ask({ name: 'step', args: [id] }), tooLargeToAnswer, inParts);
  }

  async field<Name extends keyof Report>(name: Name): Promise<Report[Name]> {
    if (name === 'steps') return (await this.report())[name];
    const head = await orElse(this.head(), unknownQuery, () => this.report());
    return { ...head, ...(name === 'requests' && { requests: await this.ask({ name: 'requests' }) }) }[name];
  }

  private head(): Promise<Report> {
    return this.ask({ name: 'head', args: [{ at: this.at }] });
  }

  private async inParts(): Promise<Report> {
    let before = await this.head();
    for (let reading = 1; ; reading++) {
      const lists = joinParts(await this.parts());
      const after = await this.head();
      if (!isOutdated(before, after) || reading >= limits.reading.attempts) return { ...after, ...lists };
      before = after;
    }
  }

  private async parts(step?: string): Promise<Part[]> {
    const parts: Part[] = [];
    for (let offset: number | null = 0; offset !== null;) {
      const part: Part = await this.ask({ name: 'part', args: [{ offset, step }] });
      parts.push(part);
      offset = part.next_offset;
    }
    return parts;
  }
}
