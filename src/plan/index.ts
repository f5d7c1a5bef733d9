export type { NamedPlans, ToolSignature } from './check/catalog.js';
export { unknownPlan } from './check/includes.js';
export { type CheckContext, checkPlan, planChecker } from './check/plan.js';
export { declaredInputs } from './dialects/index.js';
export { formatDiagnostic, makeDiagnostic, PlanError } from './diagnostic.js';
export { planJsonSchema } from './editor-schema.js';
export { schemaProblems } from './json-schema.js';
export { schemaFault } from './json-validator.js';
export { loadPlan, numbersOfLoaded } from './load.js';
export {
  asPlan,
  type Document,
  readDocument,
  readDocumentFile,
  readDocumentFileSync,
  unreadDocument,
  withDefaultId,
  withProse,
} from './read/document.js';
export { type Plan, planSchema, type Step, stepSchema } from './schema.js';
export { budgetSchema, durationSchema } from './schema-fields.js';
export { zodDiagnostics } from './zod-diagnostics.js';
