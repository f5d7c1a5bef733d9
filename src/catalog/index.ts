/** What exists for a config. `calls/` makes the calls. */
import { type Config, ConfigError } from '../config/index.js';
import { defaultModel } from '../config/models.js';
import type { CheckContext } from '../plan/index.js';
import type { Ceilings, NoticeKind, Quorum, ToolFacts } from '../protocol.js';
import type { Tool } from '../tools/tool.js';
import { undoneBy } from '../tools/undo.js';
import { buildActions } from './actions.js';
import { addBuiltInTools } from './built-in.js';
import type { CatalogTool } from './catalog-tool.js';
import { checkConfigCalls } from './check-config.js';
import { checkTools } from './check-tools.js';
import { startMcpServers } from './mcp-servers.js';
import { loadToolModules, type ToolModules } from './modules.js';
import { planFolder } from './plan-folder.js';
import { factsOf, isDenied } from './policy.js';
import { shortfallOf } from './quorums.js';
import { secretRules } from './secrets.js';

export type { CatalogTool };

/** What a config makes available to plans. */
export interface Catalog {
  config: Config;
  tools: ReadonlyMap<string, CatalogTool>;
  /** Only a registered undo calls these. The policy allows each one if it allows the tool that it reverses. */
  undoTools: ReadonlyMap<string, CatalogTool>;
  actions: ReadonlyMap<string, CatalogTool>;
  checkContext: CheckContext & Required<Pick<CheckContext, 'plans' | 'policy'>>;
  /** Like `facts`, it takes any name, `llm` and `code` included. */
  denies(tool: string): boolean;
  facts(tool: string): ToolFacts;
  ceilings: Ceilings;
  /** Judges what no rule decides. */
  judge: { model: string } | null;
  /** The kinds of notice that some entry of `notify` wants at once, and the times for which others gather requests. */
  notifyOn: NoticeKind[];
  gatherMs: number[];
  /** Releases whatever the tools hold open. Call it once the catalog is no longer needed. */
  close(): Promise<void>;
}

/**
 * Loads the config's tool modules, by default into this process. Throws a ConfigError with every problem found in
 * them, or in the config's calls of them.
 */
export async function buildCatalog(
  config: Config,
  extraTools: readonly Tool[] = [],
  load: (files: readonly string[]) => Promise<ToolModules> = loadToolModules,
): Promise<Catalog> {
  const modules: ToolModules = config.tools.length > 0 ? await load(config.tools) : { tools: [], problems: [] };
  try {
    return await catalogOf(config, modules, extraTools);
  } catch (error) {
    await modules.close?.();
    throw error;
  }
}

async function catalogOf(config: Config, modules: ToolModules, extraTools: readonly Tool[]): Promise<Catalog> {
  const extra = checkTools([{ file: null, tools: extraTools }], modules.tools);
  const problems = [...modules.problems, ...extra.problems];
  if (problems.length > 0) throw new ConfigError(problems);
  const tools = new Map([...modules.tools, ...extra.tools].map((tool) => [tool.name, tool]));
  const undoTools = addBuiltInTools(config, tools);
  const actions = buildActions(config, tools);
  const models = config.models.map(({ name }) => name);
  const denies = (tool: string): boolean => isDenied(config.policy, (undoTools.has(tool) && undoneBy(tool)) || tool);
  const mcp = await startMcpServers(config, tools);
  const facts = (tool: string): ToolFacts => factsOf(config, tool, tools.get(tool) ?? undoTools.get(tool));
  const checkContext = {
    tools,
    denies,
    policy: { facts, guard: config.policy.guard },
    shortfall: (quorum: Quorum) => shortfallOf(config, quorum),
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
  const judgeModel = config.judge.model ?? defaultModel;
  return {
    config,
    tools,
    undoTools,
    actions,
    checkContext,
    denies,
    facts,
    ceilings: config.policy.ceilings,
    judge: models.includes(judgeModel) ? { model: judgeModel } : null,
    notifyOn: [
      ...new Set(config.notify.flatMap(({ on, gatherMs }) => on.filter((kind) => kind !== 'request' || !gatherMs))),
    ],
    gatherMs: [...new Set(config.notify.flatMap(({ gatherMs }) => gatherMs ?? []))],
    async close() {
      await Promise.all([mcp.close(), modules.close?.()]);
    },
  };
}
