/** Locks cannot deadlock as long as whoever holds one takes no other. */
import { hasExpression } from '../../expression/index.js';
import { lockNames } from '../../protocol.js';
import { plansNamedBy } from '../kinds/index.js';
import type { PlanOutline, StepOutline } from '../outline.js';
import type { Path } from '../path.js';
import { quote } from '../wording.js';
import type { PlanFile } from './file.js';
import { Findings } from './findings.js';

type Named = ReadonlyMap<string, PlanFile>;

const hint = 'Give the outer one all the names as a list, or take the lock away from it.';

export function checkLockNames({ fields: { lock = [] }, path }: PlanOutline | StepOutline, findings: Findings): void {
  const read = lockNames([lock].flat().filter((name) => !hasExpression(name)));
  if ('message' in read) findings.add(read.type, [...path, 'lock'], read.message);
}

function locks(outline: PlanOutline | StepOutline | undefined): boolean {
  return [outline?.fields.lock ?? []].flat().length > 0;
}

/** A fault inside a named plan stands at the step of the main plan that leads to it. */
export function checkNestedLocks({ root, findings }: PlanFile, named: Named): void {
  /** By name, and by whether a lock is around it: the first step in a named plan whose lock would be a second one. */
  const known = new Map<string, string | undefined>();

  function* nestedIn(plan: PlanOutline, isLocked: boolean): Generator<{ id: string; path: Path }> {
    for (const step of plan.steps) {
      const { id, path, inline } = step;
      if (isLocked && (locks(step) || locks(inline))) yield { id, path: [...path, locks(step) ? 'lock' : 'plan'] };
      else if (inline) yield* nestedIn(inline, isLocked || locks(step) || locks(inline));
      else yield* nestedThroughNames(step, isLocked);
    }
  }

  function* nestedThroughNames(step: StepOutline, isLocked: boolean): Generator<{ id: string; path: Path }> {
    const { id, fields } = step;
    for (const { name, path } of plansNamedBy(step)) {
      const inner = named.get(name)?.root;
      if (!inner) continue;
      // A step takes its own plan's lock together with its own. An agent holds its lock before it chooses a plan.
      const isHeld = isLocked || (locks(step) && fields.plan !== name);
      const isLockedInside = isLocked || locks(step) || locks(inner);
      if (isHeld && locks(inner)) {
        yield { id, path };
      } else {
        const found = firstIn(`${isLockedInside} ${name}`, inner, isLockedInside);
        if (found !== undefined) yield { id: `${id}/${found}`, path };
      }
    }
  }

  function firstIn(key: string, plan: PlanOutline, isLocked: boolean): string | undefined {
    if (known.has(key)) return known.get(key);
    // A plan that includes itself is refused for that.
    known.set(key, undefined);
    const [first] = nestedIn(plan, isLocked);
    known.set(key, first?.id);
    return first?.id;
  }

  for (const { id, path } of nestedIn(root, locks(root)))
    findings.add('nested_lock', path, `${quote(id)} would take a lock inside another, which can deadlock.`, hint);
}
