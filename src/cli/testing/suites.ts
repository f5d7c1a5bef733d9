/** Reads files of tests, each with its plan and with the tools of the config that is nearest to it. */
import { existsSync } from 'node:fs';
import path from 'node:path';
import { buildCatalog, type Catalog } from '../../catalog/index.js';
import { loadConfig } from '../../config/index.js';
import { type Document, makeDiagnostic, readDocumentFile, unknownPlan } from '../../plan/index.js';
import { type Diagnostic, isError } from '../../protocol.js';
import { forTests } from '../../testing/run-test.js';
import { checkTestedPlan, prepareTests, readTestFile, stepsOf, type Suite } from '../../testing/test-file.js';
import { DocumentError } from '../failure.js';
import { readPlanArgument } from '../plan-argument.js';
import { warn } from '../terminal/output.js';
import { diagnosticLines } from '../views/diagnostics.js';

export class Suites {
  private readonly catalogs = new Map<string | null, Catalog>();
  /** By the file of a plan. */
  readonly unreached = new Map<string | null, Set<string>>();

  /** Throws with all that is wrong in any of them, so that no test runs unless all can. */
  async read(files: string[]): Promise<Suite[]> {
    const suites: Suite[] = [];
    const diagnostics: Diagnostic[] = [];
    for (const file of files) {
      const suite = await this.readOne(await readDocumentFile(file), diagnostics);
      if (suite) suites.push(suite);
    }
    const distinct = [...new Map(diagnostics.map((each) => [JSON.stringify(each), each])).values()];
    if (distinct.some(isError)) throw new DocumentError('invalid_tests', distinct);
    warn(diagnosticLines(distinct));
    return suites;
  }

  async close(): Promise<void> {
    await Promise.all([...this.catalogs.values()].map((catalog) => catalog.close()));
  }

  private async readOne(document: Document, diagnostics: Diagnostic[]): Promise<Suite | undefined> {
    const { file, diagnostics: found } = readTestFile(document);
    diagnostics.push(...found);
    if (!file) return undefined;
    const folder = path.dirname(document.file ?? '');
    const catalog = await this.catalogFor(folder);
    const plan = typeof file.plan === 'string' ? await planNamed(file.plan, folder, catalog) : file.plan;
    if ('code' in plan) return void diagnostics.push(...document.locate([plan]));
    const { checked, diagnostics: ofPlan } = checkTestedPlan(catalog, plan);
    diagnostics.push(...ofPlan);
    if (!checked) return undefined;
    const name = plan.file && path.relative('.', plan.file);
    const unreached = this.unreached.get(name) ?? stepsOf(checked);
    this.unreached.set(name, unreached);
    const { runnable, diagnostics: ofInputs } = prepareTests(catalog, file, plan);
    diagnostics.push(...ofInputs);
    return { file: document.file, runnable, unreached };
  }

  private async catalogFor(folder: string): Promise<Catalog> {
    const config = await loadConfig({
      cwd: folder,
      file: process.env.DPLAN_CONFIG ? path.resolve(process.env.DPLAN_CONFIG) : undefined,
    });
    const catalog = this.catalogs.get(config.file) ?? forTests(await buildCatalog(config));
    this.catalogs.set(config.file, catalog);
    return catalog;
  }
}

/** A file beside the test comes before a name. */
async function planNamed(
  name: string,
  folder: string,
  { checkContext: { plans } }: Catalog,
): Promise<Document | Diagnostic> {
  const file = path.isAbsolute(name) ? name : path.join(folder, name);
  const hasEnding = path.extname(name) !== '';
  const named = hasEnding && existsSync(file) ? undefined : plans.read(name);
  const found = named ?? (existsSync(file) ? await readPlanArgument(file) : undefined);
  if (found) return found;
  const hint = hasEnding ? 'The path starts at the folder of this file.' : unknownPlan(name, plans).hint;
  return makeDiagnostic(
    'unknown_plan',
    ['plan'],
    `There is no file ${JSON.stringify(file)}, and no plan is named ${JSON.stringify(name)}.`,
    hint ?? undefined,
  );
}
