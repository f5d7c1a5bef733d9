import { type Config, ConfigError } from '../config/index.js';
import { llmAction } from '../models/llm.js';
import { makeDiagnostic } from '../plan/index.js';
import { codeAction } from '../sandbox/index.js';
import type { CatalogTool } from './catalog-tool.js';
import { requireTools } from './check-tools.js';
import { isDenied } from './policy.js';

/** What runs `llm` and `code` steps. They are called like tools, but are not listed, and `tool:` cannot name them. */
export function buildActions(config: Config, tools: ReadonlyMap<string, CatalogTool>): Map<string, CatalogTool> {
  const llm = llmAction(config, { tools, denies: (tool) => isDenied(config.policy, tool) });
  const actions = requireTools({ file: null, tools: [llm, codeAction] });
  const clashes = [...actions.keys()]
    .filter((name) => tools.has(name))
    .map((name) =>
      makeDiagnostic(
        'duplicate_id',
        ['tools'],
        `A tool cannot be named "${name}", which is a kind of step.`,
        `Rename it, as in "my.${name}".`,
      ),
    );
  if (clashes.length > 0) throw new ConfigError(clashes);
  return actions;
}
