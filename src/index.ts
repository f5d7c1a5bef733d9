export { validatePlan } from './catalog/validate-plan.js';
export * from './client.js';
export { type Config, ConfigError, type ConfigInput, configSchema, loadConfig, resolveConfig } from './config/index.js';
export { loadPlan, type Plan, PlanError, planSchema, type Step, stepSchema } from './plan/index.js';
export type {
  Decision,
  DecisionRecord,
  Diagnostic,
  DiagnosticCode,
  Effect,
  Json,
  JsonObject,
  Metrics,
  Progress,
  Receipt,
  Report,
  Request,
  RunEvent,
  RunInput,
  RunStatus,
  StepError,
  StepReport,
  StepStatus,
} from './protocol.js';
export {
  defineTool,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolErrorOptions,
  type ToolSchema,
} from './tools/tool.js';
