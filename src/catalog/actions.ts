import type { Config } from '../config/index.js';
import { llmAction } from '../models/llm.js';
import { codeAction } from '../sandbox/index.js';
import { type CatalogTool, checkTools } from './catalog-tool.js';

/** What runs `llm` and `code` steps. They are called like tools, but are not listed, and `tool:` cannot name them. */
export function buildActions(config: Config): Map<string, CatalogTool> {
  return checkTools([{ file: null, tools: [llmAction(config.models), codeAction] }]);
}
