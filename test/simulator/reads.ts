// Draws plans that lean on long runs of plain reads, with a step of any other sort here and there.
import { expr } from '../support/steps.js';
import { Author } from './plans.js';

export class Reader extends Author {
  isReading = true;

  constructor(random) {
    super(random, true);
    this.hasTeam = false;
    this.hasModels &&= random.chance(0.4);
    this.plainness = random.pick([0.7, 0.85, 1]);
  }

  plan() {
    const { chance, pick } = this.random;
    const { judge, ...plan } = super.plan();
    const order = pick(['graph', 'listed']);
    // Somebody may approve this write at any moment, and so while reads are made ahead.
    if (order === 'graph' && chance(0.3))
      plan.steps.push(...this.describe([{ id: this.newId(), tool: 'write.gated', args: { at: 'beside', n: 1 } }]));
    // A rule of the plan's judge keeps every call from sharing.
    return { ...plan, order, ...(judge && chance(0.2) && { judge }) };
  }

  steps(count, depth, earlier) {
    const { between, chance } = this.random;
    const steps = super.steps(depth === 0 ? between(4, 7) : count, depth, earlier);
    if (chance(0.2)) steps.unshift(...steps.splice(between(0, steps.length - 1), 1));
    return steps;
  }

  step(depth, earlier) {
    const { pick, between, chance } = this.random;
    if (!chance(this.plainness)) return super.step(depth, earlier);
    const id = this.newId();
    const sources = earlier.filter((each) => this.singleCalls.has(each));
    const source = sources.length > 0 && `steps.${chance(0.7) ? sources.at(-1) : pick(sources)}`;
    const loop = depth === 0 && chance(0.2) && this.longLoop(source);
    const at = `${expr('inputs.at')}/call${this.count}${loop ? `.${expr('index')}` : ''}`;
    const conditions = source ? [`${source}.status == 'completed'`, `${source}.output.n != 0`] : ['True'];
    const isPlan = loop && chance(0.3);
    if (!loop) this.singleCalls.add(id);
    return {
      id,
      ...(isPlan ? { plan: this.inlinePlan(depth + 1), args: { at } } : this.read(at, source, loop)),
      ...loop,
      ...(isPlan && { for_each: pick([[1, 2], 'range(3)']) }),
      ...(earlier.length > 0 && chance(0.7) && { needs: [pick([earlier[0], pick(earlier)])] }),
      ...this.some({
        when: [0.15, () => (chance(0.1) ? 'False' : pick(conditions))],
        optional: [0.15, () => true],
        run_if: [0.05, () => pick(['any', 'always'])],
      }),
      ...(!isPlan && this.some({ retry: [0.15, () => between(1, 3)], expect: [0.05, () => ['n']] })),
      ...(!isPlan && chance(0.06) && this.blemish(loop)),
    };
  }

  /** The one thing that keeps a read of a quick tool from sharing. */
  blemish(loop) {
    return this.random.pick([
      { judge: this.judge() },
      { approval: this.approval(loop) },
      { until: { when: 'output.n > 0', every: '10s', timeout: '25s' } },
      this.lock(1),
    ]);
  }

  longLoop(source) {
    const { pick, between, chance } = this.random;
    return {
      for_each: pick([[1, 2, 3], 'range(4)', 'range(6)', source ? `${source}.output.list` : [1, 2]]),
      ...(chance(0.6) && { concurrency: between(1, 3) }),
      ...this.some({ tolerate: [0.35, () => pick([1, '50%'])] }),
    };
  }

  read(at, source, loop) {
    const { pick, between, chance } = this.random;
    const given = [`${source}.output.n`, `${source}.output`, `${source}.status`, `2 / ${source}.output.n`];
    return {
      tool: chance(0.9) ? 'read.plain' : 'read.inside',
      args: {
        at,
        n: between(0, 2),
        ...(loop && chance(0.5) && { item: expr('item') }),
        ...(source && chance(0.5) && { given: expr(pick(given)) }),
        ...this.some({
          key: [0.2, () => expr('step.idempotency_key')],
          token: [0.1, () => `Bearer ${expr('secrets.TOKEN')}`],
        }),
      },
    };
  }
}
