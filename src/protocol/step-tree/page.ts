/** Makes a page of the tree. */
import { limits } from '../../limits.js';
import { countOr } from '../overview.js';
import { remembering } from '../remembering.js';
import type { StepError } from '../report.js';
import { shorten } from '../safe-text.js';
import type { TreeOptions, TreePage, TreeRow } from '../tree.js';
import { hasGoneWrong, roleIn } from './agents.js';
import { causeOf } from './cause.js';
import { criticalTest } from './critical.js';
import { type Identified, isInstance, type TreeSource } from './source.js';
import { matching, type Placed, unfolded } from './visible.js';

function short(text: string | null): string | null {
  return text && shorten(text, limits.tree.textCharacters);
}

function shortError(error: StepError | null): StepError | null {
  return error && { type: error.type, message: shorten(error.message, limits.tree.textCharacters) };
}

function lineOf<Step>({ step, parent }: Placed<Step>): Step[] {
  return parent ? [...lineOf(parent), step] : [step];
}

function countsIn<Step extends Identified>(source: TreeSource<Step>, owner: Step, steps: Step[]): TreeRow['inside'] {
  const inside: TreeRow['inside'] = { total: 0, counts: {} };
  for (const step of steps) {
    if (source.isSuperseded(step)) continue;
    const status = source.status(step);
    inside.counts[status] = (inside.counts[status] ?? 0) + 1;
    inside.total++;
    if (roleIn(owner, step) === 'turn') inside.turns = (inside.turns ?? 0) + 1;
  }
  return inside;
}

/** A need that is listed later changes the order, which then no chain of neighbours could show. */
function goesAsListed<Step extends Identified>(source: TreeSource<Step>, owner: Step | null): boolean {
  if (!source.isSequence(owner)) return false;
  const earlier = new Set<string>();
  return ((owner ? source.inside(owner) : source.steps) ?? []).every((step) => {
    earlier.add(step.id);
    return source.isSuperseded(step) || source.needs(step).every((need) => earlier.has(need));
  });
}

function needsOf<Step extends Identified>(
  source: TreeSource<Step>,
  { step, place, parent }: Placed<Step>,
  isListed: (owner: Step | null) => boolean,
): string[] {
  const needs = source.needs(step);
  if (isInstance(step, parent?.step) || !isListed(parent?.step ?? null)) return needs;
  const beside = parent ? source.inside(parent.step) : source.steps;
  for (let before = place - 1, other; (other = beside?.[before]); before--)
    if (!source.isSuperseded(other)) return [...new Set([...needs, other.id])];
  return needs;
}

function rowOf<Step extends Identified>(
  source: TreeSource<Step>,
  placed: Placed<Step>,
): Omit<TreeRow, 'depth' | 'critical' | 'needs'> {
  const { args, output, judgments, ...report } = source.report(placed.step);
  const { id, superseded, undo } = report;
  const inner = source.inside(placed.step);
  const isExcusedCall =
    hasGoneWrong(report.status) && roleIn(placed.parent?.step, placed.step) === 'call' && source.isExcused(placed.step);
  return {
    key: superseded ? `${id} superseded` : id,
    ...report,
    description: short(report.description),
    error: shortError(report.error),
    skip_reason: short(report.skip_reason),
    undo: undo && { status: undo.status, error: shortError(undo.error) },
    parent: placed.parent?.step.id ?? null,
    inside: inner ? countsIn(source, placed.step, inner) : null,
    ...(isExcusedCall && { excused: true }),
  };
}

function textOr(given: unknown): string | undefined {
  return typeof given === 'string' && given !== '' ? given : undefined;
}

/** The options may come from anyone. An `at` that is not among the rows gives the first page. */
export function treePageOf<Step extends Identified>(
  source: TreeSource<Step>,
  options: { [Key in keyof TreeOptions]?: unknown },
): TreePage {
  const [at, status, search] = [options.at, options.status, options.search].map(textOr);
  const open = Array.isArray(options.open) ? options.open.flatMap((id) => textOr(id) ?? []) : [];
  const isFlat = (status ?? search) !== undefined;
  const visible = isFlat
    ? matching(source, status, search)
    : unfolded(source, { open, at, inside: countOr(options.inside, Infinity) });
  const limit = Math.min(countOr(options.limit, 0) || limits.tree.rows, limits.tree.mostRows);
  const found = at === undefined ? null : visible.findLastIndex(({ step }) => step.id === at);
  const offset = found === null ? countOr(options.offset, 0) : limit * Math.floor(Math.max(0, found) / limit);
  const isCritical = criticalTest(source);
  const isListed = remembering((owner: Step | null) => goesAsListed(source, owner));
  return {
    rows: visible.slice(offset, offset + limit).map((placed) => {
      const line = lineOf(placed);
      const needs = needsOf(source, placed, isListed);
      return { ...rowOf(source, placed), needs, depth: isFlat ? 0 : line.length - 1, critical: isCritical(line) };
    }),
    offset,
    total: visible.length,
    next_offset: offset + limit < visible.length ? offset + limit : null,
    cause: causeOf(source),
  };
}
