// Plays events to the engine alone, on a clock of its own, and keeps the commands that follow.
import {
  checkInvariants,
  createRun,
  latestVersion,
  nextDeadline,
  reopen,
  reportOf,
  restoreEnded,
  resumeBaseline,
  saveRun,
  transition,
  upgrade,
} from '../../src/engine/index.js';
import { checkPlan } from '../../src/plan/index.js';
import { statusesOf, stepOf } from '../support/steps.js';

const tools = { 't.read': { effect: 'read' }, 't.write': { effect: 'write' } };

export function prepare(plan, { inputs = {}, environment = {}, context = {}, excludesStarter } = {}) {
  const { checked, diagnostics } = checkPlan(plan, { inputs, ...context });
  if (!checked) throw new Error(JSON.stringify(diagnostics));
  const facts = {
    ceilings: { concurrency: 256 },
    judge: { rules: [], model: false },
    planner: null,
    notifyOn: [],
    heartbeatTimeoutMs: 10_000,
    storeId: 'store',
    searchable: false,
    ...environment,
    tools: { ...tools, ...environment.tools },
  };
  return { plan: checked, inputs, environment: facts, ...(excludesStarter && { excludesStarter }) };
}

function revised(plan, basis, options) {
  const whole = basis.bound ? { ...basis.source, steps: plan.steps ?? [], output: plan.output ?? null } : plan;
  return {
    ...prepare(whole, { ...options, inputs: basis.inputs, context: { ...options.context, kept: basis.kept } }),
    done: plan.done === true,
  };
}

export class Scenario {
  now = Date.UTC(2030, 0, 1);
  run = createRun('run', 'seed', this.now);
  commands = [];
  /** Commands that have not been answered. */
  open = new Map();

  constructor(plan, options = {}) {
    this.options = options;
    this.upgrade(options.version);
    if (plan) this.send({ type: 'prepared', prepared: prepare(plan, options) });
  }

  upgrade(version = latestVersion) {
    return this.send({ type: 'upgrade', version });
  }

  send(event, capacity) {
    for (const command of transition(this.run, event, this.now, capacity)) {
      this.commands.push(command);
      if (command.type !== 'cancel') this.open.set(command.job, command);
    }
    checkInvariants(this.run);
    return this;
  }

  /** Takes the oldest unanswered command of a type. */
  take(type, matches = () => true) {
    const command = [...this.open.values()].find((each) => each.type === type && matches(each));
    if (!command) throw new Error(`no such ${type} is open; in flight: ${this.inFlight}`);
    this.open.delete(command.job);
    return command;
  }

  ends(id, outcome, calls = 1) {
    const { job } = this.take('call', ({ call }) => call.stepId === id);
    return this.send({ type: 'called', job, result: { outcome, calls } });
  }

  returns = (id, output = null, more = {}) => this.ends(id, { kind: 'returned', output, ...more });
  throws = (id, error = {}) =>
    this.ends(id, { kind: 'threw', error: { type: 'tool_error', message: `${id} broke`, ...error } });
  isCutOff = (id, mayBeAlive = false) =>
    this.ends(id, { kind: 'cut_off', error: { type: 'timeout', message: 'Lost.' }, mayBeAlive });
  /** Ends the turn that is in flight: with calls, each as `[tool, args]` or whole, or else with an answer. */
  says(said) {
    const { stepId } = [...this.open.values()].find(({ call }) => call?.args.agent).call;
    const callOf = (call, at) => ({
      id: `${stepId}#${at}`,
      ...(Array.isArray(call) ? { tool: call[0], args: call[1] ?? {} } : call),
    });
    const output = Array.isArray(said) ? { calls: said.map(callOf) } : { answer: said };
    return this.returns(stepId, { ...output, stored: `after ${stepId}` });
  }

  signal = (name, payload = {}, sentAt) => this.send({ type: 'signal', name, payload, sentAt });
  decide = (step_id, decision, more = {}) => this.signal('decide', { step_id, decision, ...more });

  revise(plan, more = {}) {
    return this.signal('revise', { plan, ...more }).checksRevision(plan);
  }

  checksRevision(plan) {
    const { job, basis } = this.take('revise');
    return this.send({ type: 'revised', job, result: revised(plan, basis, this.options) });
  }

  /** Answers for the planner: with a plan, or with none. */
  plans(plan) {
    const { job, basis, context } = this.take('plan');
    this.told = context;
    const planned = plan
      ? { revised: revised(plan, basis, this.options) }
      : { gaveUp: { reason: null, diagnostics: [], tools: [] } };
    return this.send({ type: 'planned', job, planned });
  }

  /** Resumes through JSON, as a new execution does. A run that is still open counts as terminated. */
  resume(plan, more = {}) {
    const run = restoreEnded(JSON.parse(JSON.stringify(saveRun(this.run))));
    const { version = run.state.version, ...given } = more;
    upgrade(run, version);
    const resume = { execution: 'last', ...given };
    const basis = resumeBaseline(run, resume);
    this.refusal = reopen(run, resume, revised(plan ?? basis.source, basis, this.options), !plan, this.now);
    if (this.refusal.length > 0) return this;
    this.run = run;
    this.open.clear();
    return this.send({ type: 'tick' });
  }

  /** Moves the clock, with a tick at each deadline on the way. */
  pass(ms) {
    const end = this.now + ms;
    for (let at = nextDeadline(this.run); at !== undefined && at <= end; at = nextDeadline(this.run)) {
      this.now = Math.max(this.now, at);
      this.send({ type: 'tick' });
    }
    this.now = end;
    return this;
  }

  step = (id) => stepOf(this.report, id);
  callsOf = (id) => this.calls.filter((call) => call.stepId === id);

  get calls() {
    return this.commands.flatMap((command) => (command.type === 'call' ? [command.call] : []));
  }
  get inFlight() {
    return [...this.open.values()].flatMap((command) => (command.type === 'call' ? [command.call.stepId] : []));
  }
  get report() {
    return reportOf(this.run);
  }
  get status() {
    return this.report.status;
  }
  get statuses() {
    return statusesOf(this.report);
  }
  get requests() {
    return this.report.requests;
  }
  get lastDecision() {
    return this.report.decisions.at(-1);
  }
}

/** The context of a check in which these plans have names. */
export function naming(plans) {
  const read = (name) => ({ value: plans[name], file: name, text: '', diagnostics: [], locate: (all) => all });
  return { plans: { names: () => Object.keys(plans), read } };
}

export const start = (plan, options) => new Scenario(plan, options);
