import type { Config } from '../config/index.js';
import { defaultModel } from '../config/models.js';
import type { CheckContext, NamedPlans } from '../plan/index.js';
import type { Ceilings, Diagnostic, NoticeKind, ToolFacts } from '../protocol.js';
import type { Tool } from '../tools/tool.js';
import { undoneBy } from '../tools/undo.js';
import { buildActions } from './actions.js';
import { addBuiltInTools } from './built-in.js';
import { type CatalogTool, checkTools, type ToolSource } from './catalog-tool.js';
import { checkConfigCalls } from './config-calls.js';
import { startMcpServers } from './mcp-servers.js';
import { askJudgeModel } from './model-judge.js';
import { askPlannerModel } from './model-planner.js';
import { loadToolModule } from './modules.js';
import { planFolder } from './plan-folder.js';
import { askPlannerTool, type Judge, type Planner } from './planning.js';
import { factsOf, isDenied } from './policy.js';
import { secretRules } from './secrets.js';

export type { CatalogTool };

/** What a config makes available to plans. */
export interface Catalog {
  config: Config;
  tools: ReadonlyMap<string, CatalogTool>;
  /** Only a registered undo calls these. The policy allows each one if it allows the tool that it reverses. */
  undoTools: ReadonlyMap<string, CatalogTool>;
  actions: ReadonlyMap<string, CatalogTool>;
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
  const undoTools = addBuiltInTools(config, tools);
  const actions = buildActions(config, tools);
  const models = config.models.map(({ name }) => name);
  const denies = (tool: string): boolean => isDenied(config.policy, (undoTools.has(tool) && undoneBy(tool)) || tool);
  const mcp = await startMcpServers(config, tools);
  const checkContext = {
    tools,
    denies,
    unavailable: mcp.unavailable,
    models,
    secrets: secretRules(config),
    plans: planFolder(config.plans),
    planner: config.planner !== null,
  };
  await checkConfigCalls(config, checkContext).catch(async (error: unknown) => {
    await mcp.close();
    throw error;
  });
  const { planner } = config;
  const catalog: Catalog = {
    config,
    tools,
    undoTools,
    actions,
    checkContext,
    denies,
    facts: (tool) => factsOf(config.policy, tool, tools.get(tool) ?? undoTools.get(tool)),
    ceilings: config.policy.ceilings,
    planner:
      planner &&
      ((context, runtime) =>
        planner.model === undefined
          ? askPlannerTool(catalog, planner.tool, context, runtime)
          : askPlannerModel(catalog, planner.model, context, runtime)),
    judge: models.includes(config.judge.model ?? defaultModel)
      ? (question, runtime) => askJudgeModel(catalog, question, runtime)
      : null,
    notifyOn: [...new Set(config.notify.flatMap(({ on }) => on))],
    close: mcp.close,
  };
  return catalog;
}
