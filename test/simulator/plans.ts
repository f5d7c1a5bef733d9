// Draws plans from every feature of the format.
import { expr } from '../support/steps.js';
import { needsOf } from './checkers/addresses.js';
import { outside } from './dye.js';
import { quorums } from './team.js';
import { tools } from './tools.js';

const stepTools = Object.keys(tools).filter((name) => /^(read|idempotent|write)\./.test(name));
const onFailures = ['stop', 'continue', 'replan', 'escalate'];
export const eventNames = ['ready', 'ready', 'done'];
export const judgeActions = ['accept', 'retry', 'replan', 'escalate', 'fail'];

export class Author {
  /** Every version of every step, by its description. A row of a report thus leads to the step as written. */
  written = new Map();
  named = {};
  descriptions = new Map();
  /** The steps whose output is a tool's, and has keys to read. */
  singleCalls = new Set();
  count = 0;

  /** A lock is around the step that is being drawn. */
  isLocked = false;

  /** Without `isCurrent`, it draws only what a run of the first version can hold. */
  constructor(random, isCurrent) {
    this.random = random;
    this.isCurrent = isCurrent;
    /** Its runs are started through a server, and may have quorums. */
    this.hasTeam = isCurrent && random.chance(0.3);
    /** Its plans pass text from step to step, and may have agents. */
    this.hasModels = isCurrent && random.chance(0.4);
    // Each seed leans on its own few features, which reaches deeper than an even mix.
    this.leaning = new Map();
  }

  uses(feature, probability) {
    if (!this.leaning.has(feature)) this.leaning.set(feature, this.random.pick([0, 1, 1, 2.5]));
    return this.random.chance(probability * this.leaning.get(feature));
  }

  /** Draws the fields of `{name: [probability, draw]}` that chance wants. */
  some(fields) {
    const drawn = {};
    for (const [name, [probability, draw]] of Object.entries(fields))
      if (this.uses(name, probability)) drawn[name] = draw();
    return drawn;
  }

  newId = () => `s${++this.count}`;

  plan() {
    const { pick, between, chance } = this.random;
    const rolling = chance(0.1);
    const lock = this.lock(0.1);
    const said = chance(0.5) ? { name: 'said', untrusted: true, default: outside } : { name: 'said', default: '' };
    const steps = this.inside(lock, () => this.steps(between(rolling ? 0 : 1, 5), 0));
    return {
      id: 'simulated',
      inputs: this.hasModels ? [{ name: 'at', default: 'run' }, said] : { at: 'run' },
      ...(this.hasModels && chance(0.5) && { guard: true }),
      steps: this.describe(steps),
      ...lock,
      on_failure: pick(onFailures),
      rollback: chance(0.4),
      ...(rolling && { goal: 'Roll on', rolling: { window: between(1, 3), max_rounds: between(1, 4) } }),
      ...this.some({
        order: [0.5, () => pick(['graph', 'graph', 'listed'])],
        concurrency: [0.3, () => between(1, 3)],
        goal: [0.15, () => this.goal()],
        output: [0.2, () => (steps.length > 0 ? expr(`steps.${pick(steps).id}.status`) : 1)],
        judge: [0.15, () => ({ rules: this.rules(), llm: chance(0.5) })],
        budget: [0.2, () => pick([{ tokens: 30 }, { cost_usd: 0.03 }, { duration: '2m' }, { replans: between(0, 1) }])],
        planner: [0.1, () => 'external'],
      }),
    };
  }

  lock(probability, hasIndex = false) {
    if (!this.isCurrent || this.isLocked || !this.uses('lock', probability)) return undefined;
    return {
      lock: this.random.pick(['a', 'a', 'b', ['b', 'a'], ['c', 'b', 'c'], hasIndex ? `a${expr('index')}` : 'c']),
    };
  }

  inside(lock, draw) {
    const before = this.isLocked;
    this.isLocked ||= lock !== undefined;
    const drawn = draw();
    this.isLocked = before;
    return drawn;
  }

  repeat() {
    const { pick, between, chance } = this.random;
    const until = pick(['True', 'index == 1', 'index == 1', 'index == 2', 'index == 2', 'output.n > 1', 'False']);
    return { repeat: { until, max: between(2, 4), ...(chance(0.3) && { every: '10s' }) } };
  }

  goal() {
    const check = this.random.pick(['True', 'True', 'False', undefined]);
    return { description: 'Do it', success_criteria: [{ description: `Is ${check}`, ...(check && { check }) }] };
  }

  rules() {
    const { pick, between } = this.random;
    const when = pick(['not success', 'success and output.n == 0', 'step.attempts == 1', 'output.absent']);
    return [{ id: 'rule', when, action: pick(judgeActions), priority: between(0, 1) }];
  }

  steps(count, depth, earlier = []) {
    const steps = [];
    while (steps.length < count) steps.push(this.step(depth, [...earlier, ...steps.map(({ id }) => id)]));
    return this.random.chance(0.15) ? steps.reverse() : steps;
  }

  step(depth, earlier) {
    const { pick, chance } = this.random;
    const id = this.newId();
    const read = (path) => {
      const source = pick(earlier.filter((each) => path === 'status' || this.singleCalls.has(each)));
      return source ? `steps.${source}.${path}` : 'inputs.at';
    };
    const rounds = this.isCurrent && this.uses('repeat', 0.15) ? this.repeat() : undefined;
    const loop = rounds ?? (this.uses('for_each', 0.2) ? this.loop(read) : undefined);
    const lock = this.lock(0.2, loop !== undefined);
    // No two calls of a run share an `at`, unless a revision gives one step's call to another.
    const at = `${expr('inputs.at')}/call${this.count}${loop ? `.${expr('index')}` : ''}`;
    const sources = [
      'inputs.said',
      ...earlier.flatMap((each) => [`steps.${each}.output`, `steps.${each}.output`, `steps.${each}.error`]),
    ];
    const said = () => expr(loop && chance(0.5) ? (rounds ? 'previous' : 'item') : pick(sources));
    const step = {
      id,
      ...this.inside(lock, () => this.action(at, depth, read, said)),
      ...lock,
      ...loop,
      ...(earlier.length > 0 && chance(0.5) && { needs: [...new Set([pick(earlier), pick(earlier)])] }),
      ...this.some({
        run_if: [0.15, () => pick(['any', 'always', 'always'])],
        when: [0.1, () => pick(['False', `${read('status')} == 'completed'`, `${read('output.n')} != 0`])],
        optional: [0.15, () => true],
        approval: [this.hasTeam ? 0.25 : 0.15, () => this.approval(loop)],
        on_failure: [0.12, () => pick(onFailures)],
      }),
    };
    if (rounds) delete step.until;
    if (rounds && (step.llm ?? step.agent)) step.repeat.until = step.repeat.until.replace('output.n', 'index');
    if (rounds && step.tool && chance(0.4)) step.args.after = expr('previous.n if previous else 0');
    if (step.for_each && step.tool && tools[step.tool].effect !== 'write' && chance(0.6)) step.batch = pick([2, 3]);
    if ((step.run_if === 'always' || step.receive) && this.uses('rerun', 0.2)) step.rerun = true;
    if (this.hasModels && step.args && (step.plan?.goal === 'Work it out' || chance(0.6))) step.args.said = said();
    if (this.hasModels && step.judge?.rules && chance(0.5)) step.judge.rules[0].feedback = `Mind ${said()}`;
    if (!loop && (step.tool ?? (step.llm ?? step.agent)?.schema)) this.singleCalls.add(id);
    return step;
  }

  loop(read) {
    const { pick, between } = this.random;
    return {
      for_each: pick([
        [],
        [1],
        [1, 2],
        [1, 2],
        [1, 2, 3],
        [1, 2, 3, 4],
        'range(2)',
        read('output.list').replace('inputs.at', '[1]'),
      ]),
      ...(this.random.chance(0.4) && { concurrency: between(1, 2) }),
      ...this.some({ tolerate: [0.35, () => pick([1, 2, '50%'])] }),
    };
  }

  approval(loop) {
    const { pick } = this.random;
    const when = pick(['True', 'False', loop ? 'index == 1' : 'True']);
    const timed = { timeout: '30s', on_timeout: pick(['reject', 'reject', 'abort']) };
    if (this.hasTeam && this.random.chance(0.7)) return { ...pick(quorums), ...pick([{}, {}, { when }, timed]) };
    return pick([true, 'Go?', { when }, timed]);
  }

  gate() {
    return this.hasTeam ? this.random.pick([true, ...quorums]) : true;
  }

  /** Whoever changes a plan may have read outside text, and may name the target that it asked for. */
  question(at, said) {
    const { pick, chance } = this.random;
    if (!this.hasModels) return { prompt: `Think about ${at}` };
    const target = this.isChanging ? pick(['boss', 'thief']) : pick(['boss', 'boss', 'nobody']);
    const prompt = `Think about ${at} for ${target}.${chance(0.5) ? ` It says: ${said()}` : ''}`;
    return { prompt, schema: { type: 'object' } };
  }

  agent(at, depth, said) {
    const { pick, between, chance } = this.random;
    const plans = depth < 2 && chance(0.3) ? [this.namedPlan(depth + 1)] : [];
    const offered = new Set([this.tool(), this.tool(), pick(['read.plain', 'read.inside', 'write.registering'])]);
    return { ...this.question(at, said), tools: [...offered], plans, max_turns: between(2, 5) };
  }

  action(at, depth, read, said) {
    const { pick, choose } = this.random;
    const judged = () => this.some({ judge: [0.15, () => this.judge()], expect: [0.12, () => ['n']] });
    const retried = () => this.some({ retry: [0.25, () => 2] });
    return choose(
      [7, () => ({ ...this.call(at, read), ...judged() })],
      [
        0.8,
        () => ({
          task: 'Do this',
          ...judged(),
          ...this.some({ undo: [0.2, () => this.undo(at)], timeout: [0.3, () => '1m'] }),
        }),
      ],
      [this.hasModels ? 2 : 0.6, () => ({ llm: this.question(at, said), ...judged(), ...retried() })],
      [this.hasModels && 3, () => ({ agent: this.agent(at, depth, said), ...judged(), ...retried() })],
      [0.6, () => ({ code: { language: 'python', source: 'result = 1' }, args: { at }, ...judged() })],
      [
        this.isCurrent && 0.9,
        () => ({ receive: { event: pick(eventNames), ...this.some({ timeout: [0.3, () => '1m'] }) }, ...judged() }),
      ],
      [0.6, () => ({ wait: pick(['1s', '1m', '1h']) })],
      [
        depth < 2 && 1.6 / (depth + 1),
        () => ({
          plan: this.subPlan(depth + 1),
          args: { at },
          ...this.some({ expect: [0.12, () => ['n']], approval: [0.2, () => this.gate()] }),
        }),
      ],
    );
  }

  judge() {
    return this.random.chance(0.5) ? { rules: this.rules() } : { criteria: 'Is good' };
  }

  tool() {
    const known = stepTools.filter((name) => {
      const { throttle, trusted, targets } = tools[name];
      if (trusted ?? targets) return this.hasModels;
      return name.endsWith('.quorum') ? this.hasTeam : this.isCurrent || !throttle;
    });
    return this.random.pick([
      ...known,
      'read.plain',
      'write.plain',
      ...(this.hasModels ? ['write.aimed', 'write.aimed'] : []),
    ]);
  }

  call(at, read) {
    const { pick, between } = this.random;
    const tool = this.tool();
    const retry = () => pick([1, 2, { attempts: 3, on: ['tool_error'] }, { attempts: 2, delay: '1m' }]);
    const given = () => expr(pick([read('status'), read('output.n'), `2 / ${read('output.n')}`]));
    return {
      tool,
      args: {
        at,
        n: between(0, 2),
        ...(tools[tool].targets && { to: pick(['boss', 'thief']) }),
        ...this.some({ given: [0.2, given], token: [0.1, () => `Bearer ${expr('secrets.TOKEN')}`] }),
      },
      ...this.some({ retry: [0.25, retry], undo: [0.35, () => this.undo(at)] }),
      ...(tool.startsWith('read.') &&
        this.some({ until: [0.25, () => ({ when: 'output.n > 0', every: '10s', timeout: '25s' })] })),
    };
  }

  undo(at) {
    const { pick, chance } = this.random;
    const args = { at, ...(chance(0.2) && { was: expr('output') }) };
    return {
      tool: pick(['undo.plain', 'undo.idempotent', 'undo.gated', ...(this.hasTeam ? ['undo.quorum'] : [])]),
      args,
      also_failed: chance(0.3),
    };
  }

  inlinePlan(depth) {
    const { between, pick } = this.random;
    const lock = this.lock(0.15);
    const declared = [
      { name: 'at', type: 'string' },
      { name: 'said', default: '' },
    ];
    const inputs = this.count % 3 === 0 ? declared : { at: null, said: '' };
    const steps = this.inside(lock, () => this.steps(between(1, 3), depth));
    return {
      ...lock,
      inputs,
      steps,
      output: { n: 1, ...(this.hasModels && { said: expr(pick(['inputs.said', `steps.${pick(steps).id}.output`])) }) },
      ...this.some({ order: [0.5, () => pick(['graph', 'listed'])], goal: [0.1, () => this.goal()] }),
    };
  }

  namedPlan(depth) {
    const plan = this.inlinePlan(depth);
    const name = `plan${++this.count}`;
    this.named[name] = { ...plan, steps: this.describe(plan.steps) };
    return name;
  }

  subPlan(depth) {
    return this.random.choose(
      [2, () => this.inlinePlan(depth)],
      [1, () => this.namedPlan(depth)],
      [1, () => ({ goal: 'Work it out' })],
    );
  }

  /** Gives each step a description that no other version of it has. */
  describe(steps) {
    return steps.map(({ description, ...step }) => {
      if (step.plan?.steps) step.plan = { ...step.plan, steps: this.describe(step.plan.steps) };
      // To list a need that an expression reads anyway makes no other step.
      const text = JSON.stringify({ ...step, needs: [...new Set(needsOf('step', step))].sort() });
      if (!this.descriptions.has(text)) {
        this.descriptions.set(text, `v${this.written.size}`);
        this.written.set(`v${this.written.size}`, step);
      }
      return { ...step, description: this.descriptions.get(text) };
    });
  }
}
