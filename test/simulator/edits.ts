// What a person or a planner does to the steps of a plan. Some edits break a rule, and must be refused.
import { expr } from '../support/steps.js';

export function editSteps(author, steps, reached) {
  let edited = steps;
  for (let left = author.random.between(0, 2); left > 0; left--) edited = editOnce(author, edited, 0, reached);
  return author.describe(edited);
}

function editOnce(author, steps, depth, reached) {
  const { pick, choose, chance } = author.random;
  const add = () => [
    ...steps,
    author.step(
      depth + 1,
      steps.map(({ id }) => id),
    ),
  ];
  const step = pick(steps);
  if (!step) return add();
  const replace = (next) => steps.map((each) => (each === step ? next : each));
  if (step.plan?.steps && chance(0.5))
    return replace({ ...step, plan: { ...step.plan, steps: editOnce(author, step.plan.steps, depth + 1, reached) } });
  const edits = {
    add,
    drop: () => drop(steps, step.id),
    nest: () =>
      replace({
        id: author.newId(),
        plan: { inputs: { at: null, said: '' }, steps: [alone(step)], output: { n: 1 } },
        args: { at: expr('inputs.at') },
      }),
    flatten: () => [
      ...drop(steps, step.id),
      ...step.plan.steps.filter(({ id }) => !steps.some((each) => each.id === id)),
    ],
    change: () => replace(change(author, step)),
    rename: () => JSON.parse(JSON.stringify(steps).replace(new RegExp(`\\b${step.id}\\b`, 'g'), author.newId())),
  };
  const name = choose(
    [2, () => 'add'],
    [2, () => 'drop'],
    [4, () => 'change'],
    [2, () => 'rename'],
    [0.7, () => 'nest'],
    [step.plan?.steps !== undefined && 3, () => 'flatten'],
  );
  reached.add(`edit ${name}`);
  return edits[name]();
}

const alone = ({ needs, ...step }) => step;

function drop(steps, gone) {
  return steps
    .filter(({ id }) => id !== gone)
    .map((step) => (step.needs ? { ...step, needs: step.needs.filter((id) => id !== gone) } : step));
}

function change(author, step) {
  const { choose, between, pick } = author.random;
  const toggle = (field, value) => () => {
    const { [field]: had, ...rest } = step;
    return had === undefined ? { ...rest, [field]: value } : rest;
  };
  const isCall = step.tool !== undefined;
  const isPlan = step.plan !== undefined;
  return choose(
    [isCall && 4, () => ({ ...step, args: { ...step.args, n: between(0, 3) } })],
    [
      isCall && !step.batch && !step.until && 1,
      () => ({ ...step, tool: pick(['write.plain', 'write.gated', 'read.plain']) }),
    ],
    [isCall && 1, () => toggle('undo', author.undo(step.args.at))()],
    [isPlan && 2, () => ({ ...step, plan: author.subPlan(2) })],
    [isPlan && 2, () => ({ ...step, args: { at: `${step.args.at}+` } })],
    [step.agent !== undefined && 4, () => ({ ...step, agent: { ...step.agent, max_turns: between(2, 8) } })],
    [step.agent !== undefined && 2, () => ({ ...step, agent: { ...step.agent, tools: [author.tool()] } })],
    [step.agent !== undefined && 1, () => ({ ...step, agent: { ...step.agent, prompt: 'Think again for thief' } })],
    [step.for_each !== undefined && 2, () => ({ ...step, for_each: pick([[1], [4, 5, 6]]) })],
    [step.for_each !== undefined && 1, toggle('tolerate', 1)],
    [step.repeat !== undefined && 3, () => ({ ...step, ...author.repeat() })],
    [author.isCurrent && (step.lock ? 2 : 0.7), toggle('lock', 'a')],
    [isPlan ? 3 : 1.5, toggle('approval', author.gate())],
    [author.hasTeam && step.approval !== undefined && 4, () => ({ ...step, approval: author.approval() })],
    [isCall && 1, toggle('retry', 4)],
    [1, toggle('optional', true)],
    [0.5, toggle('when', 'False')],
    [1, () => ({ ...author.step(1, []), id: step.id })],
  );
}
