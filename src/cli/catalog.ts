/** All that a command needs to perform an operation on the catalog. One import loads faster than several. */
import { buildCatalog } from '../catalog/index.js';
import { policyWarnings } from '../catalog/policy-warnings.js';
import { triggerWarnings } from '../catalog/trigger-warnings.js';
import { loadConfig } from '../config/index.js';
import { osUser } from '../operations/actor.js';
import type { CatalogCaller } from '../operations/authoring.js';
import { warn } from './terminal/output.js';
import { diagnosticLines } from './views/diagnostics.js';

export { tools, validate } from '../operations/authoring.js';
export { dryRun } from '../operations/foreseeing.js';
export { perform } from '../operations/operation.js';

/** Loads the config's tools for the length of `use`. */
export async function withCatalog<T>(use: (caller: CatalogCaller) => Promise<T>): Promise<T> {
  const catalog = await buildCatalog(await loadConfig());
  try {
    warn(diagnosticLines([...(await policyWarnings(catalog)), ...(await triggerWarnings(catalog))]));
    return await use({ actor: osUser('operator'), catalog });
  } finally {
    await catalog.close();
  }
}
