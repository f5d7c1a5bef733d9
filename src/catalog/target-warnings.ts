/** Finds targets that name no argument. An absent target needs no vouching, so a misspelt one lets every call pass. */
import { didYouMean } from '../expression/nearest.js';
import { makeDiagnostic } from '../plan/index.js';
import { type Diagnostic, isJsonObject, matches } from '../protocol.js';
import type { CatalogTool } from './catalog-tool.js';
import type { Catalog } from './index.js';

/** Undefined for a tool that does not list them. */
function argumentsOf({ inputSchema: { properties, additionalProperties } }: CatalogTool): string[] | undefined {
  if (isJsonObject(properties)) return Object.keys(properties);
  return additionalProperties === false ? [] : undefined;
}

function mayTake(tool: CatalogTool, name: string): boolean {
  return argumentsOf(tool)?.includes(name) ?? true;
}

export function targetWarnings(catalog: Catalog): Diagnostic[] {
  const isLeftOpen = (tool: CatalogTool): boolean => {
    const { effect, targets = [] } = catalog.facts(tool.name);
    const mayWrite = effect !== 'read' && catalog.tools.has(tool.name) && !catalog.denies(tool.name);
    return mayWrite && !targets.some((name) => mayTake(tool, name));
  };
  const all = [...catalog.tools.values(), ...catalog.undoTools.values()];
  return catalog.config.policy.targets.flatMap(({ tool: glob, names }) => {
    const tools = all.filter(({ name }) => matches(glob, name));
    if (tools.length === 0 || names.length === 0) return [];
    const warning = (message: string, hint: string): Diagnostic => ({
      ...makeDiagnostic('schema', ['policy', 'targets', glob], message, hint),
      severity: 'warning',
    });
    const known = new Set(tools.flatMap((tool) => argumentsOf(tool) ?? []));
    const unknown = names.filter((name) => !tools.some((tool) => mayTake(tool, name)));
    if (unknown.length > 0) {
      return unknown.map((name) =>
        warning(
          `No argument of "${glob}" is named ${JSON.stringify(name)}, so that target guards nothing.`,
          didYouMean(name, known) ?? `The arguments are: ${[...known].join(', ') || 'none'}.`,
        ),
      );
    }
    return tools
      .filter(isLeftOpen)
      .map(({ name }) =>
        warning(
          `"${glob}" matches "${name}", which takes none of these targets, so the guard never asks about it.`,
          `Narrow the entry, or add one for "${name}".`,
        ),
      );
  });
}
