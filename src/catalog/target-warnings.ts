/** Finds targets that name no argument. */
import { didYouMean } from '../expression/nearest.js';
import { makeDiagnostic } from '../plan/index.js';
import { type Diagnostic, matches } from '../protocol.js';
import { argumentsOf, mayTake } from './policy.js';
import type { Catalog } from './index.js';

export function targetWarnings(catalog: Catalog): Diagnostic[] {
  const all = [...catalog.tools.values(), ...catalog.undoTools.values()];
  return catalog.config.policy.targets.flatMap(({ tool: glob, names }) => {
    const tools = all.filter(({ name }) => matches(glob, name));
    const known = new Set(tools.flatMap((tool) => argumentsOf(tool) ?? []));
    const unknown = names.filter((name) => tools.length > 0 && !tools.some((tool) => mayTake(tool, name)));
    return unknown.map((name): Diagnostic => {
      const message = `No argument of "${glob}" is named ${JSON.stringify(name)}, so that target guards nothing.`;
      const hint = didYouMean(name, known) ?? `The arguments are: ${[...known].join(', ') || 'none'}.`;
      return { ...makeDiagnostic('schema', ['policy', 'targets', glob], message, hint), severity: 'warning' };
    });
  });
}
