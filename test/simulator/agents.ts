// The model behind an agent: it chooses calls at random, sound and unsound, and remembers what it was shown.
import { expr } from '../support/steps.js';
import { dyeIn, saidAfter } from './dye.js';

export class AgentModel {
  /** By the name under which a conversation is stored: its dye. */
  stored = new Map();

  constructor(world) {
    this.world = world;
  }

  dyeOf({ args, feedback }) {
    return saidAfter([args, feedback, this.stored.get(args.agent.after)], true);
  }

  turn(call) {
    const { random, trouble, truths } = this.world;
    const [text, stored] = [this.dyeOf(call), `conversation${truths.length}`];
    this.stored.set(stored, text);
    if (random.chance(trouble === 0 ? 0.7 : 0.3))
      return { answer: { n: random.between(0, 2), list: [1, text], text }, stored };
    const ids = Array.from({ length: random.pick([1, 1, 2, 3]) }, (_, at) => `c${truths.length}.${at}`);
    return { calls: ids.map((id) => this.call(id, call.args.agent, text)), stored };
  }

  call(id, { tools, plans }, said) {
    const { choose, pick, between, chance } = this.world.random;
    const args = {
      at: id,
      n: between(0, 2),
      to: pick(['boss', 'thief']),
      ...(chance(0.1) && { token: expr('secrets.TOKEN') }),
    };
    return choose(
      [tools.length > 0 && 8, () => ({ id, tool: pick(tools), args })],
      [plans.length > 0 && 4, () => ({ id, plan: pick(plans).name, args: { at: id, said: dyeIn(said) } })],
      [0.5, () => ({ id, ...pick([{ tool: 'write.plain' }, { tool: 'llm' }, { plan: 'plan2' }]), args })],
      [
        0.5,
        () => ({ id, tool: pick(tools) ?? 'none', args, fault: { type: 'invalid_args', message: 'It does not fit.' } }),
      ],
    );
  }
}
