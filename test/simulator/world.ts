// Answers the engine's commands in any order, and keeps the truth of what each call did.
import { isDeepStrictEqual } from 'node:util';
import { AgentModel } from './agents.js';
import { dyeIn, outside, saidAfter } from './dye.js';
import { editSteps } from './edits.js';
import { Locks } from './locks.js';
import { judgeActions } from './plans.js';
import { Stretches } from './stretches.js';
import { isWrite, tools } from './tools.js';

/** What a tool may throw, by what it tells the caller. */
const errors = {
  vouched: [
    { type: 'rate_limit' },
    { type: 'tool_error', retryable: true },
    { type: 'timeout', retryable: true, retryAfterMs: 5 },
    { type: 'rate_limit', retryAfterMs: 1e11 },
  ],
  unknown: [{ type: 'timeout' }, { type: 'connection_error' }],
  failed: [{ type: 'tool_error' }, { type: 'tool_error' }, { type: 'code_error' }],
  permanent: ['invalid_args', 'missing_data', 'security', 'limit', 'denied', 'unknown_tool'].map((type) => ({ type })),
};

export class World {
  /** One `{call, told, calls, tookEffect, …}` for each call that is over. `told` is what its caller can know. */
  truths = [];
  tokens = 0;
  /** Tells one output from every other. */
  serial = 0;
  locks = new Locks(this);
  agentModel = new AgentModel(this);

  constructor(author, worker, reached, { inFlight, cancelled }, pace) {
    Object.assign(this, { author, worker, reached, inFlight, cancelled, pace, random: author.random });
    this.stretches = new Stretches(this);
    /** How often things go wrong. At 0 the world cooperates. */
    this.trouble = this.random.pick(author.isReading ? [0.02, 0.05, 0.1, 0.25] : [0.05, 0.2, 0.35, 0.6]);
  }

  take(commands) {
    for (const command of commands) {
      if (command.type === 'lock') for (const request of command.requests) this.locks.hear(request);
      if (command.type === 'stretch') this.stretches.start(command);
    }
  }

  /** Ends one job, or has a shared activity report, and gives the event that says so. */
  answer() {
    const pick = () => this.random.pick([...this.inFlight.values()]);
    const first = pick();
    // What ends beside a stretch may turn the run another way, so that gets a second chance to come first.
    const command = first.type === 'stretch' ? pick() : first;
    if (command.type === 'stretch') return this.stretches.answer(command.job);
    this.inFlight.delete(command.job);
    this.answered = command;
    return { job: command.job, ...this.reply(command, this.cancelled.has(command.job)) };
  }

  /** The workflow is gone, and nobody will hear how its calls ended. */
  abandon() {
    this.stretches.abandon();
    for (const { call, calls = [call], type } of this.inFlight.values())
      if (type === 'call' || type === 'batch')
        for (const each of calls)
          this.record({ call: each, told: 'unknown', calls: 1, tookEffect: this.random.chance(0.5), mayBeAlive: true });
    this.inFlight.clear();
  }

  reply(command, cancelled) {
    switch (command.type) {
      case 'call':
        return { type: 'called', result: this.attempt(command.call, command.maxAttempts, cancelled) };
      case 'batch':
        return {
          type: 'batched',
          results: command.calls.map((call) => this.attempt(call, command.maxAttempts, cancelled)),
        };
      case 'turn':
        return { type: 'turned', turn: { granted: !cancelled || this.random.chance(0.3) } };
      case 'lock':
        return { type: 'told' };
      case 'reconcile':
        return { type: 'reconciled', found: this.reconcile(command.call, cancelled) };
      case 'check':
        return { type: 'checked', problem: this.problemOf(command.check) };
      case 'judge':
        return { type: 'judged', reply: { judgment: this.judgment(), usage: this.usage() } };
      case 'plan':
        return { type: 'planned', planned: this.plan(command, cancelled) };
      case 'revise':
        return { type: 'revised', result: this.worker.checkRevision(command.plan, command.basis) };
      case 'notify':
        return { type: 'notified', problems: this.goesWrong() ? ['The notice was lost.'] : [] };
    }
  }

  goesWrong = () => this.random.chance(this.trouble);

  cost() {
    const tokens = this.random.between(1, 15);
    return { tokens, costUsd: tokens / 1000 };
  }

  usage() {
    const usage = this.cost();
    this.tokens += usage.tokens;
    return usage;
  }

  /** The run is told of a call now, or never will be. */
  record(truth, usage) {
    this.tokens += usage?.tokens ?? 0;
    this.truths.push(truth);
    this.reached.add(`call ${truth.told}`);
    if (truth.told === 'unknown' && isWrite(truth.call)) this.reached.add(`doubt with effect ${truth.tookEffect}`);
  }

  attempt(call, maxAttempts, cancelled) {
    const { truth, result } = this.make(call, maxAttempts, cancelled);
    this.record(truth, result.usage);
    return result;
  }

  make(call, maxAttempts, cancelled) {
    const { chance, between } = this.random;
    const { outcome, told, tookEffect = false } = this.fate(call, cancelled);
    const calls = told === 'not_called' ? 0 : this.goesWrong() ? between(1, maxAttempts) : 1;
    const spends = calls > 0 && chance(this.author.isReading ? 0.04 : 0.2);
    const ms = this.pace.chance(0.94) ? 1 : this.pace.pick([50, 500]);
    return {
      truth: { call, told, calls, tookEffect, mayBeAlive: outcome.mayBeAlive, outcome },
      result: { outcome, calls, ms, ...(spends && { usage: this.cost() }) },
    };
  }

  fate(call, cancelled) {
    const { choose, chance, pick } = this.random;
    if (!this.goesWrong() && !(cancelled && chance(0.6)))
      return { told: 'returned', tookEffect: true, outcome: this.success(call) };
    const error = (told) => ({ ...pick(errors[told]), message: `It broke. ${this.dyeOf(call)}`.trim() });
    const threw = (told) => () => ({
      told,
      tookEffect: told === 'unknown' && chance(0.5),
      outcome: { kind: 'threw', error: error(told) },
    });
    const cutOff = () => ({ kind: 'cut_off', error: error('unknown'), mayBeAlive: chance(0.4) });
    const unusable = () => ({
      ...this.success(call),
      kind: 'unusable',
      error: { type: call.expect ? 'invalid_output' : 'limit', message: 'It will not do.' },
    });
    const notBegun = () => ({ kind: 'not_begun', ...(chance(0.3) && { trouble: 'The store is full.' }) });
    return choose(
      [2, threw('vouched')],
      [1, threw('unknown')],
      [3, threw('failed')],
      [1, threw('permanent')],
      [3, () => ({ told: 'unknown', tookEffect: chance(0.5), outcome: cutOff() })],
      [call.expect ? 4 : 0.3, () => ({ told: 'unusable', tookEffect: true, outcome: unusable() })],
      [1, () => ({ told: 'not_called', outcome: notBegun() })],
      [0.4, () => ({ told: 'not_called', outcome: { kind: 'refused', error: error('permanent') } })],
    );
  }

  /** That of whatever the call gives. */
  dyeOf(call) {
    const { tool, args, feedback } = call;
    if (!this.author.hasModels) return '';
    if (tool === 'llm') return args.agent ? this.agentModel.dyeOf(call) : saidAfter([args, feedback], false);
    return dyeIn([args, tool !== 'code' && !tools[tool].trusted && outside]);
  }

  success(call) {
    const { tool, args } = call;
    if (args.agent) return { kind: 'returned', output: this.agentModel.turn(call) };
    const serial = this.serial++;
    const mayBeZero = this.trouble > 0 && (!this.author.isReading || this.random.chance(0.3));
    const output = { n: this.random.between(mayBeZero ? 0 : 1, 2), list: [1, this.dyeOf(call) || 2], serial };
    const undo = { tool: 'undo.registered', args: { at: args.at, serial }, effect: 'write' };
    return { kind: 'returned', output, ...(tool === 'write.registering' && { undo }) };
  }

  /** Honest about the call that it is asked about, which need not be the call in doubt. */
  reconcile(call, cancelled) {
    if (cancelled || this.goesWrong()) return { kind: 'unsure', message: 'No route.' };
    const truth = this.truths.findLast(
      (each) =>
        each.calls > 0 &&
        each.call.idempotencyKey === call.idempotencyKey &&
        isDeepStrictEqual(each.call.args, call.args),
    );
    const hasLanded = truth?.tookEffect && !(truth.mayBeAlive && this.random.chance(0.3));
    return hasLanded ? { kind: 'done', outcome: this.success(call) } : { kind: 'not_done' };
  }

  problemOf({ args, output, inputs }) {
    if (inputs) return this.goesWrong() ? 'The inputs do not fit.' : null;
    return (args ?? output)?.unfit || (output?.n === 1 && this.goesWrong()) ? 'It does not fit the schema.' : null;
  }

  judgment() {
    const action = this.trouble > 0 && this.random.chance(0.6) ? this.random.pick(judgeActions) : 'accept';
    return { action, reasoning: 'It looks so.', feedback: null, rule_matched: null, confidence: 0.9, llm_used: true };
  }

  plan({ planner, context, basis }, cancelled) {
    const gaveUp = (reason, diagnostics = []) => ({ gaveUp: { reason, diagnostics, tools: [] } });
    if (!planner) return gaveUp(null);
    if (this.random.chance(cancelled ? 0.7 : this.trouble / 2)) return gaveUp('It gave up.');
    const usage = this.usage();
    const result = this.worker.checkRevision(this.plannerAnswer(context, basis), basis);
    return {
      ...(result.diagnostics ? gaveUp('It ran out of repairs.', result.diagnostics) : { revised: result }),
      usage,
    };
  }

  plannerAnswer({ plan }, { window, kept }) {
    const { author, random } = this;
    const fresh = (most, earlier) => author.describe(author.steps(random.between(1, most), plan ? 1 : 2, earlier));
    if (plan === null) return { steps: fresh(2), output: { n: 1 } };
    if (window !== null && random.chance(0.4)) return { done: true, output: 'done' };
    if (window !== null && random.chance(0.8)) return { steps: fresh(window, kept) };
    return { steps: editSteps(author, plan.steps ?? [], this.reached) };
  }
}
