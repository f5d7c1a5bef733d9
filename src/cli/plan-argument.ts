import { statSync } from 'node:fs';
import { planFolder } from '../catalog/plan-folder.js';
import { loadConfig } from '../config/index.js';
import { asPlan, type Document, type NamedPlans, readDocumentFile, unknownPlan } from '../plan/index.js';
import { DocumentError } from './failure.js';

export function isPlanModule(file: string): boolean {
  return /\.[cm]?[jt]s$/.test(file);
}

/** Reads a file of data, or runs a module. The plan does not yet have the file's name as its id. */
export async function readDataOrModule(file: string): Promise<Document> {
  return isPlanModule(file) ? (await import('./plan-module.js')).readPlanModule(file) : readDocumentFile(file);
}

async function readNamedAfterFile(file: string): Promise<Document> {
  return asPlan(await readDataOrModule(file));
}

/** Reads a file, else the named plan of the config's folder. Undefined if only a cluster's worker can know the name. */
export async function readPlanArgument(argument: string, readFile = readNamedAfterFile): Promise<Document | undefined> {
  if (meansFile(argument)) return readFile(argument);
  const config = await loadConfig();
  const plans = planFolder(config.plans);
  const document = plans.read(argument);
  if (document) return document;
  if (statSync(argument, { throwIfNoEntry: false })) return readFile(argument);
  if (config.temporal.address !== null) return undefined;
  const message = `There is no such file, and no plan is named ${JSON.stringify(argument)}.`;
  throw new DocumentError('invalid_plan', [{ ...unknownPlan(argument, plans), message }]);
}

/** The named plan as a run would read it, if that is what the argument means. */
export function planNamedBy(argument: string, plans: NamedPlans): Document | undefined {
  return meansFile(argument) ? undefined : plans.read(argument);
}

function meansFile(argument: string): boolean {
  if (/^-$|^[./]|\.(ya?ml|jsonc?|md|txt)$/i.test(argument) || isPlanModule(argument)) return true;
  try {
    return statSync(argument, { throwIfNoEntry: false })?.isDirectory() === false;
  } catch {
    // Reading it says what is wrong with the path.
    return true;
  }
}
