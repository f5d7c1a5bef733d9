import { type Config, ConfigError } from '../config/index.js';
import { type Catalog, checkCalls, findTool } from '../plan/check/calls.js';
import { Findings } from '../plan/check/findings.js';
import { readDocumentFile } from '../plan/index.js';

/** Holds the config's own calls to the rules for a step's. Throws a ConfigError with all that is wrong. */
export async function checkConfigCalls(config: Config, catalog: Catalog): Promise<void> {
  const findings = new Findings();
  if (config.planner) findTool(config.planner.tool, ['planner', 'tool'], catalog, findings);
  for (const [index, { tool, args }] of config.notify.entries()) {
    const step = { id: '', fields: { tool, args }, path: ['notify', index], damaged: false, needs: new Map() };
    checkCalls(step, catalog, findings);
  }
  if (findings.diagnostics.length === 0) return;
  if (config.file === null) throw new ConfigError(findings.diagnostics);
  const document = await readDocumentFile(config.file);
  throw new ConfigError(document.locate(findings.diagnostics), document.text);
}
