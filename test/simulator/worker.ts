// The simulated worker's config, and the real checks of plans and revisions.
import { checkPlan } from '../../src/plan/index.js';
import { checkAnswer, saysDone } from '../../src/plan/revision.js';
import { tools } from './tools.js';

export class Worker {
  constructor(author, sharesAfter) {
    const { chance, pick } = author.random;
    this.config = {
      ceilings: { concurrency: pick([2, 256, 256]) },
      judge: {
        rules: chance(author.isReading ? 0.01 : 0.05) ? author.rules().map((rule) => ({ ...rule, id: 'config' })) : [],
        model: true,
      },
      planner: chance(0.8) ? { timeoutMs: 60_000, maxTokens: 1000 } : null,
      notifyOn: chance(0.15) ? ['request', 'completed', 'failed'] : [],
      ...(author.isCurrent && chance(0.15) && { gatherMs: [30_000] }),
      ...(author.hasModels && chance(0.4) && { guard: chance(0.75) }),
      heartbeatTimeoutMs: 10_000,
      storeId: 'store',
      searchable: false,
      ...(sharesAfter && { sharesAfter }),
    };
    const read = (name) => ({ value: author.named[name], file: name, text: '', diagnostics: [], locate: (all) => all });
    this.context = { plans: { advice: '', names: () => Object.keys(author.named), read } };
  }

  environmentOf(plan) {
    return { ...this.config, tools: Object.fromEntries(plan.tools.map((name) => [name, tools[name]])) };
  }

  factsOf(plan) {
    const excludesStarter = /notStarter/.test(JSON.stringify([plan, plan.tools.map((name) => tools[name])]));
    return { plan, environment: this.environmentOf(plan), ...(excludesStarter && { excludesStarter }) };
  }

  prepare(source) {
    const { checked, diagnostics } = checkPlan(source, { ...this.context, inputs: {} });
    if (!checked) throw new Error(`The simulator drew a plan that fails its checks: ${JSON.stringify(diagnostics)}`);
    return { ...this.factsOf(checked), inputs: {} };
  }

  checkRevision(answer, baseline) {
    const { checked, diagnostics } = checkAnswer(answer, baseline, this.context);
    return checked ? { ...this.factsOf(checked), done: saysDone(answer) } : { diagnostics };
  }
}
