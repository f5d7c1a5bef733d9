/** The process behind `askCatalog`: it does one job and exits. */
import { buildCatalog, type Catalog } from '../catalog/index.js';
import { loadConfig } from '../config/index.js';
import { gatesOfTool } from '../plan/explain/gates.js';
import { checkPlan, PlanError } from '../plan/index.js';
import { type Diagnostic, isError } from '../protocol.js';
import { type Fields, fitted, listed } from './abridge.js';
import type { CatalogJob } from './catalog-process.js';
import { diagnosticsView, reply, replying } from './reply.js';
import { readNewPlan } from './submission.js';

type Job<Kind> = Extract<CatalogJob, { kind: Kind }>;

function listTools(catalog: Catalog, { search = '', offset }: Job<'list'>): Fields {
  const tools = [...catalog.tools.values()]
    .filter(({ name }) => !catalog.denies(name))
    .filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(search.toLowerCase()))
    .map(({ name, description, effect, literal, inputSchema, outputSchema = null }) => ({
      name,
      description,
      effect,
      gates: gatesOfTool(catalog.facts(name).gate),
      literal,
      input: inputSchema,
      output: outputSchema,
    }));
  const names = { models: catalog.config.models.map(({ name }) => name), plans: catalog.checkContext.plans.names() };
  return fitted((cutter) => ({
    ...listed('tools', tools, offset, cutter, '`dplan tools NAME` prints all of it.'),
    ...cutter.fields(names, '', "See the project's config."),
  }));
}

function diagnose(catalog: Catalog, job: Job<'validate'>): Diagnostic[] {
  try {
    const { plan, asSent } = readNewPlan(job.plan);
    return asSent(checkPlan(plan, { ...catalog.checkContext, inputs: job.inputs }).diagnostics);
  } catch (error) {
    if (error instanceof PlanError) return error.diagnostics;
    throw error;
  }
}

function validate(catalog: Catalog, job: Job<'validate'>): Fields {
  const diagnostics = diagnose(catalog, job);
  return fitted((cutter) => ({ valid: !diagnostics.some(isError), diagnostics: diagnosticsView(diagnostics, cutter) }));
}

async function perform(job: CatalogJob): Promise<Fields> {
  const catalog = await buildCatalog(await loadConfig());
  try {
    return job.kind === 'list' ? listTools(catalog, job) : validate(catalog, job);
  } finally {
    await catalog.close();
  }
}

// A tool module may leave a timer or a socket open.
const exit = (): never => process.exit();

process.on('disconnect', exit);
process.once('message', (job: CatalogJob) => {
  void replying(async () => reply(await perform(job))).then((result) => process.send?.({ reply: result }, exit));
});
