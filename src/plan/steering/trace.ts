/** What is known, before a run, of the outside text in a value. */
import { limits } from '../../limits.js';

/** Each outweighs those before it. The last two are what the guard calls exposed. */
export const levels = { untrusted: 1, byModel: 2, byAgent: 3 } as const;

export type Level = (typeof levels)[keyof typeof levels];

export interface Trace {
  level: Level;
  /** One way that the text takes, as the plan that holds the value names its steps. */
  path: string[];
  /** If the way starts outside that plan: the key under which the plan was given the text. */
  given?: string;
}

/** Undefined for what is trusted. */
export type Traced = Trace | undefined;

export function source(name: string): Trace {
  return { level: levels.untrusted, path: [name] };
}

/** The first of the weightiest. */
export function worst(traces: Iterable<Traced>): Traced {
  let found: Traced;
  for (const trace of traces) if (trace && trace.level > (found?.level ?? 0)) found = trace;
  return found;
}

export function ifExposed(trace: Traced): Traced {
  return trace?.level === levels.untrusted ? undefined : trace;
}

export function atLeast(level: Level, trace: Traced): Traced {
  return trace && trace.level < level ? { ...trace, level } : trace;
}

const gap = '…';

/** A long way keeps its two ends, so that following a chain takes linear time. */
function joined(start: string[], end: string[]): string[] {
  const path = [...start, ...end];
  const half = limits.flow.namesInPath / 2;
  return path.length > 2 * half + 1 ? [...path.slice(0, half), gap, ...path.slice(-half)] : path;
}

export function through(id: string, trace: Traced): Traced {
  return !trace || trace.path.at(-1) === id ? trace : { ...trace, path: joined(trace.path, [id]) };
}

/** A trace of a sub-plan, as the plan around it would tell it. */
export function outside(trace: Trace, prefix: string, given: ReadonlyMap<string, Trace>): Trace {
  const start = trace.given === undefined ? undefined : given.get(trace.given);
  const inner = trace.path.map((name) => (name === gap ? name : prefix + name));
  return { level: trace.level, path: joined(start?.path ?? [], inner), given: start?.given };
}
