import type { Config } from '../config/index.js';
import type { CheckContext, NamedPlans } from '../plan/index.js';
import type { Ceilings, Diagnostic, NoticeKind, ToolFacts } from '../protocol.js';
import type { Tool } from '../tools/tool.js';
import { type CatalogTool, checkTools, type ToolSource } from './catalog-tool.js';
import { checkConfigCalls } from './config-calls.js';
import { loadToolModule } from './modules.js';
import { planFolder } from './plan-folder.js';
import { askPlannerTool, type Judge, type Planner } from './planning.js';
import { factsOf, isDenied } from './policy.js';

export type { CatalogTool };

/** What a config makes available to plans. */
export interface Catalog {
  config: Config;
  tools: ReadonlyMap<string, CatalogTool>;
  checkContext: CheckContext & { plans: NamedPlans };
  /** Like `facts`, it takes any name, `llm` and `code` included. */
  denies(tool: string): boolean;
  facts(tool: string): ToolFacts;
  ceilings: Ceilings;
  planner: Planner | null;
  /** Judges what no rule decides. */
  judge: Judge | null;
  /** The kinds of notice that some entry of `notify` wants. */
  notifyOn: NoticeKind[];
  /** Releases whatever the tools hold open. Call it once the catalog is no longer needed. */
  close(): Promise<void>;
}

/** Loads the config's tool modules. Throws a ConfigError with every problem found in them, or in its calls of them. */
export async function buildCatalog(config: Config, extraTools: readonly Tool[] = []): Promise<Catalog> {
  const sources: ToolSource[] = [];
  const problems: Diagnostic[] = [];
  for (const file of config.tools) {
    const loaded = await loadToolModule(file);
    if ('tools' in loaded) sources.push(loaded);
    else problems.push(loaded);
  }
  const tools = checkTools([...sources, { file: null, tools: extraTools }], problems);
  const denies = (tool: string): boolean => isDenied(config.policy, tool);
  const checkContext = { tools, denies, plans: planFolder(config.plans) };
  await checkConfigCalls(config, checkContext);
  const { planner } = config;
  const catalog: Catalog = {
    config,
    tools,
    checkContext,
    denies,
    facts: (tool) => factsOf(config.policy, tool, tools.get(tool)),
    ceilings: config.policy.ceilings,
    planner: planner && ((context, runtime) => askPlannerTool(catalog, planner.tool, context, runtime)),
    judge: null,
    notifyOn: [...new Set(config.notify.flatMap(({ on }) => on))],
    close: () => Promise.resolve(),
  };
  return catalog;
}
