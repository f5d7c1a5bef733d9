import { type Config, ConfigError } from '../config/index.js';
import { type Catalog, checkCalls } from '../plan/check/calls.js';
import { Findings } from '../plan/check/findings.js';
import { readDocumentFile } from '../plan/index.js';

/** Holds each entry of `notify` to the rules for a step's call. Throws a ConfigError with all that is wrong. */
export async function checkNotify(config: Config, catalog: Catalog): Promise<void> {
  const findings = new Findings();
  for (const [index, { tool, args }] of config.notify.entries()) {
    const step = { id: '', fields: { tool, args }, path: ['notify', index], damaged: false, needs: new Map() };
    checkCalls(step, catalog, findings);
  }
  if (findings.diagnostics.length === 0) return;
  if (config.file === null) throw new ConfigError(findings.diagnostics);
  const document = await readDocumentFile(config.file);
  throw new ConfigError(document.locate(findings.diagnostics), document.text);
}
