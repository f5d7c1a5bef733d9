// Plays a plan in a world with no chance in it: what comes of a call or a request depends on nothing but what is asked.
import { StretchCursor } from '../../src/calls/stretch.js';
import * as engine from '../../src/engine/index.js';
import { fnv1a } from '../../src/protocol/fnv1a.js';
import { Driver } from '../../src/testing/driver.js';
import { Random } from './random.js';
import { withoutKeys } from './tools.js';
import { viaJson } from './wire.js';

const mostMoves = 3000;
const accept = { action: 'accept', reasoning: '', feedback: null, rule_matched: null, confidence: 1, llm_used: true };
const errors = [{ type: 'tool_error' }, { type: 'tool_error', retryable: true }, { type: 'invalid_args' }];

const replies = {
  turn: { type: 'turned', turn: { granted: true } },
  lock: { type: 'told' },
  check: { type: 'checked', problem: null },
  judge: { type: 'judged', reply: { judgment: accept } },
  plan: { type: 'planned', planned: { gaveUp: { reason: null, diagnostics: [], tools: [] } } },
  notify: { type: 'notified', problems: [] },
};

const done = { decision: 'complete', output: { n: 2, list: [1] } };
const decisions = { task: done, event: done, escalation: { decision: 'fail' }, replan: { decision: 'abort' } };

export class CalmPlay {
  /** Each call that was made, as text. */
  calls = [];
  /** Those that were made ahead. */
  ahead = [];
  /** Those whose results the log says were dropped. */
  dropped = [];
  /** Set at the first failure, replan or early end: the calls that had been sent, and the steps that had ended. */
  beforeFailure;
  hasShared = false;
  ended = [];
  lastSeq = 0;
  /** By name: the claims on a lock, its holder first. */
  lines = new Map();
  granted = [];

  constructor(seed, prepared) {
    this.seed = seed;
    this.trouble = [0, 0, 0.04, 0.15][Math.floor(seed / 3) % 4];
    this.driver = new Driver('run', `seed${seed}`, Date.UTC(2030, 0, 1));
    this.send({ type: 'upgrade', version: engine.latestVersion });
    this.send({ type: 'prepared', prepared });
    for (let moves = 0; this.driver.run.state.phase !== 'ended'; moves++) {
      if (moves > mostMoves) throw new Error('A calm play does not end.');
      this.send(this.next());
    }
    this.report = engine.reportOf(this.driver.run);
  }

  /** Jobs end in the order in which they began. A stretch is quick, and is over before anything else can happen. */
  next() {
    const { driver } = this;
    const jobs = [...driver.inFlight.values()];
    const command = jobs.find(({ type }) => type === 'stretch') ?? jobs[0];
    if (command) {
      driver.inFlight.delete(command.job);
      return { job: command.job, ...this.reply(command) };
    }
    if (this.granted.length > 0) return { type: 'signal', name: 'lock', payload: this.granted.shift() };
    const { requests } = engine.watchOf(driver.run, null);
    const answers = requests.toSorted((a, b) => (a.id < b.id ? -1 : 1)).map((request) => this.decide(request));
    // An answer that may end the run comes last, so that it races with nothing.
    const payload = answers.find(({ decision }) => decision === 'approve' || decision === 'complete') ?? answers[0];
    if (payload) return { type: 'signal', name: 'decide', payload };
    driver.skipToDeadline();
    return { type: 'tick' };
  }

  send(event) {
    const { driver } = this;
    const commands = driver.send(event);
    const { events } = driver.run.state;
    for (; this.lastSeq < events.length; this.lastSeq++) this.follow(events[this.lastSeq]);
    for (const { type, requests } of commands) if (type === 'lock') for (const each of requests) this.claim(each);
  }

  follow({ type, step_id, status, action, count }) {
    if (type === 'results_dropped') this.dropped.push(...this.ahead.slice(-count));
    const isLost = type === 'step_ended' && (status === 'failed' || status === 'rejected');
    if (isLost || type === 'run_draining' || (type === 'judgment' && action === 'replan'))
      this.beforeFailure ??= { calls: [...this.calls], ended: [...this.ended] };
    if (type === 'step_ended') this.ended.push(step_id);
  }

  claim({ name, claim, wants }) {
    const before = this.lines.get(name) ?? [];
    const line = wants ? [...before, claim] : before.filter((each) => each !== claim);
    this.lines.set(name, line);
    if (line.length > 0 && line[0] !== before[0])
      this.granted.push({ name, claim: line[0], says: 'granted', holder: 'run' });
  }

  chanceFor(text) {
    return new Random(parseInt(fnv1a(`${this.seed} ${text}`).slice(-8), 16));
  }

  decide({ id, kind, step_id }) {
    const approval = { decision: this.chanceFor(step_id).chance(this.trouble) ? 'reject' : 'approve' };
    return { request_id: id, by: 'ops', ...(decisions[kind] ?? approval) };
  }

  reply({ type, call, calls, stretch }) {
    if (type === 'call') return { type: 'called', result: this.make(call) };
    if (type === 'batch') return { type: 'batched', results: calls.map((each) => this.make(each)) };
    return type === 'stretch' ? { type: 'stretched', report: this.work(stretch) } : viaJson(replies[type]);
  }

  work(stretch) {
    this.hasShared = true;
    const cursor = new StretchCursor(viaJson(stretch));
    const running = [];
    for (;;) {
      for (let next; (next = cursor.next());) running.push([next[0], this.make(next[1])]);
      if (running.length === 0) return viaJson(cursor.report().report);
      cursor.end(...running.shift());
    }
  }

  make({ stepId, tool, args, secrets, attempt, after }) {
    const text = withoutKeys([stepId, tool, args, secrets, attempt]);
    this.calls.push(text);
    if (after !== undefined) this.ahead.push(text);
    const { chance, pick, between } = this.chanceFor(text);
    if (chance(this.trouble))
      return { outcome: { kind: 'threw', error: { ...pick(errors), message: 'It broke.' } }, calls: 1, ms: 1 };
    const value = { n: chance(0.1) ? 0 : between(1, 2), list: [1, 2], serial: between(0, 1e6) };
    const output = args.agent ? { answer: value, stored: 'conversation' } : value;
    return { outcome: { kind: 'returned', output }, calls: 1, ms: 1 };
  }
}
