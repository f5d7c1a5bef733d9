/** `durable-plan/testing`: runs a plan in memory, with mocks and on a clock of its own. */
import path from 'node:path';
import { buildCatalog, type Catalog } from './catalog/index.js';
import { loadToolModules } from './catalog/modules.js';
import { type Config, type ConfigInput, toConfig } from './config/index.js';
import { loadPlan, numbersOfLoaded, PlanError, zodDiagnostics } from './plan/index.js';
import type { Report } from './protocol.js';
import { type Fault, faultsOf } from './testing/faults.js';
import type { PlanTest, TestCall } from './testing/plan-test.js';
import { forTests, prepareTest, problemsOf, tryOut } from './testing/run-test.js';
import { testSchema } from './testing/schema.js';
import type { Tool } from './tools/tool.js';

export type { Mock, TestCall } from './testing/plan-test.js';
export type { Fault };

/** The [fields of a test](#fields-of-each-test), without its name, and these. */
export interface TestOptions extends PlanTest {
  /** Beside the config's tools, and in the place of any that has the same name. */
  tools?: readonly Tool[];
  /** Default: the nearest config file from `cwd` upward. */
  config?: Config | ConfigInput;
  cwd?: string;
  /** Also tries each call failing, and each write cut off. */
  faults?: boolean;
}

/** What a test that passed has seen. */
export interface Tested {
  report: Report;
  calls: TestCall[];
  /** Empty unless they were asked for. */
  faults: Fault[];
}

function catalogWith(config: Config, tools: readonly Tool[]): Promise<Catalog> {
  return buildCatalog(config, tools, async (files) => {
    const loaded = await loadToolModules(files);
    return { ...loaded, tools: loaded.tools.filter(({ name }) => !tools.some((tool) => tool.name === name)) };
  });
}

/**
 * Runs a plan in memory, with mocks. `plan` is a plan, its YAML or JSON file, or its name. Throws a `PlanError` if the
 * plan, its inputs or the options fail their checks, and an `Error` for whatever would fail a test in a file, except
 * that `expect` may be left out.
 */
export async function testPlan(plan: object | string, options: TestOptions = {}): Promise<Tested> {
  const { tools = [], config, cwd, faults, ...test } = options;
  const { error } = testSchema.safeParse(test);
  if (error) throw new PlanError(zodDiagnostics(error, test, testSchema));
  const isFile = typeof plan === 'string' && /\.(ya?ml|jsonc?)$/i.test(plan);
  const source = isFile ? await loadPlan(path.resolve(cwd ?? '.', plan)) : plan;
  const catalog = await catalogWith(await toConfig(config, cwd), tools);
  try {
    const ready = prepareTest(forTests(catalog), source, test, { plan: numbersOfLoaded(source) });
    if ('diagnostics' in ready) throw new PlanError(ready.diagnostics);
    const tried = await tryOut(ready);
    const problems = problemsOf(test, tried);
    if (problems.length > 0) throw new Error(problems.join('\n'));
    return {
      report: tried.report,
      calls: tried.world.calls,
      faults: faults ? await faultsOf(ready, tried) : [],
    };
  } finally {
    await catalog.close();
  }
}
