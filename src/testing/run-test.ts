/** Runs one test of a plan. */
import { prepareRun } from '../activities/checked-plan.js';
import type { Catalog } from '../catalog/index.js';
import { limits } from '../limits.js';
import type { Prepared } from '../plan/compiled.js';
import { accountName, type Refusal, type Spelling } from '../protocol.js';
import { standing, unmet } from './expectations.js';
import { resourcesOf } from './jobs.js';
import type { PlanTest } from './plan-test.js';
import { play, type Played } from './play.js';
import { TestWorld, type Variation } from './test-world.js';

/** A test whose plan has passed the checks with its inputs. */
export interface PreparedTest {
  catalog: Catalog;
  prepared: Prepared;
  test: PlanTest;
}

export interface Tried extends Played {
  world: TestWorld;
}

/** Every model is mocked, so a config that names none will do. */
export function forTests(catalog: Catalog): Catalog {
  const { checkContext, config } = catalog;
  return config.models.length > 0 ? catalog : { ...catalog, checkContext: { ...checkContext, models: undefined } };
}

export function prepareTest(
  catalog: Catalog,
  plan: unknown,
  test: PlanTest,
  spelling?: Spelling,
): PreparedTest | Refusal {
  const prepared = prepareRun(resourcesOf(catalog), plan, test.inputs ?? {}, spelling);
  return 'diagnostics' in prepared ? prepared : { catalog, prepared, test };
}

export async function tryOut({ catalog, prepared, test }: PreparedTest, variation?: Variation): Promise<Tried> {
  const { id = 'test', started_at = '2030-01-01T00:00:00Z', started_by = 'tester' } = test.run ?? {};
  const world = new TestWorld(catalog, test, variation);
  const start = { runId: id, startedAt: Date.parse(started_at), startedBy: accountName(started_by) };
  return { ...(await play({ catalog, prepared, ...start, mostMs: limits.testing.testMs }, world)), world };
}

/** Why the test fails. None if it passes. */
export function problemsOf({ expect }: PlanTest, { report, run, halt, isEndless, world }: Tried): string[] {
  if (halt !== undefined) return [halt, ...(isEndless ? standing(report) : [])];
  const problems = [...world.people.refusals(run), ...unmet(expect ?? {}, report, world.calls), ...world.unused()];
  return problems.length > 0 ? [...problems, ...standing(report)] : [];
}
