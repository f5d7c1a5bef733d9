/** What a request of the guard says of its call. */
import type { Steering } from './guard.js';
import type { Json } from './json.js';
import type { Request } from './report.js';

function namesIn(list: Json | undefined): string[] {
  return Array.isArray(list) ? list.filter((name) => typeof name === 'string') : [];
}

export function steeringIn({ kind, reason, context }: Request): Steering | undefined {
  if (kind !== 'approval' || reason !== 'untrusted') return undefined;
  return { sources: namesIn(context?.sources), unvouched: namesIn(context?.unvouched) };
}

/** The rest of the context, for a view that has its own words for the steering. */
export function otherContext(request: Request): Request['context'] {
  if (!steeringIn(request)) return request.context;
  const { sources, unvouched, ...rest } = request.context ?? {};
  return Object.keys(rest).length > 0 ? rest : null;
}

/** The names are users' text. */
export function describeSteering({ sources, unvouched }: Steering): string {
  const check =
    unvouched.length > 0
      ? ` Check the argument${unvouched.length > 1 ? 's' : ''} ${unvouched.map((name) => JSON.stringify(name)).join(', ')}.`
      : '';
  return `The outside text came from ${sources.join(', ')}.${check}`;
}
