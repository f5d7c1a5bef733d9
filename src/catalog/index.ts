import type { Config } from '../config/index.js';
import type { CheckContext } from '../plan/index.js';
import type { Diagnostic } from '../protocol.js';
import type { Tool } from '../tools/tool.js';
import { type CatalogTool, checkTools, type ToolSource } from './catalog-tool.js';
import { loadToolModule } from './modules.js';

export type { CatalogTool };

/** What a config makes available to plans. */
export interface Catalog {
  config: Config;
  tools: ReadonlyMap<string, CatalogTool>;
  checkContext: CheckContext;
  /** Releases whatever the tools hold open. Call it once the catalog is no longer needed. */
  close(): Promise<void>;
}

/** Loads the config's tool modules. Throws a ConfigError with every problem found in them. */
export async function buildCatalog(config: Config, extraTools: readonly Tool[] = []): Promise<Catalog> {
  const sources: ToolSource[] = [];
  const problems: Diagnostic[] = [];
  for (const file of config.tools) {
    const loaded = await loadToolModule(file);
    if ('tools' in loaded) sources.push(loaded);
    else problems.push(loaded);
  }
  const tools = checkTools([...sources, { file: null, tools: extraTools }], problems);
  return { config, tools, checkContext: { tools }, close: () => Promise.resolve() };
}
