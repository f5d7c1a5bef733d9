export { runPlan } from './run-plan.js';
export { replan } from './replan.js';
