// No planner or agent moves a call out from under a gate, and where a person had to approve what the planner wrote,
// they approve each later plan of it. This is part of promise 3, and works on the plans as they were written.
import { lineOf } from './addresses.js';

const calleeOf = (step) => step.tool ?? ['llm', 'code'].find((kind) => kind in step);
const isGoal = ({ plan }) => plan?.goal !== undefined && plan.steps === undefined;

/** An address without its indexes. An agent's call stands under the name of what it calls. */
function placeOf(address, { stepAt }) {
  const named = (_, at) => {
    const { tool, plan } = stepAt(address.slice(0, address.indexOf(']', at) + 1)) ?? {};
    return `/${tool ?? plan}`;
  };
  return address.replace(/\/call\[\d+\]/g, named).replace(/\[\d+\]/g, '');
}

export class KeptGates {
  /** What has stood under a gate, its own or a sub-plan's, in any plan so far. */
  gated = new Set();
  hasGatedGoal = false;
  /** The versions of the steps that a person's last plan lists. */
  personal = new Set();
  isMachineWritten = false;
  /** Until then every step is a person's, even one that is still running after they took it out. */
  wasEverMachineWritten = false;
  /** By address without indexes: whether the plan that last listed the step must have kept a gate for it. */
  kept = new Map();
  /** By address: the same, as of when the step started. */
  due = new Map();
  /** Steps that the planner has written for goals since the last revision. Their gates bind from the next. */
  written = [];

  constructor(plan, named) {
    this.named = named;
    this.adopt(plan, false, false);
  }

  /** Each step at any depth, with its address and the steps around it. */
  *walk(steps = [], prefix = '', around = []) {
    for (const step of steps) {
      yield { step, address: prefix + step.id, around };
      const inner = typeof step.plan === 'string' ? this.named[step.plan] : step.plan;
      yield* this.walk(inner?.steps, `${prefix}${step.id}/`, [...around, step]);
      const { tools = [], plans = [] } = step.agent ?? {};
      const offered = [...tools.map((tool) => ({ id: tool, tool })), ...plans.map((plan) => ({ id: plan, plan }))];
      yield* this.walk(offered, `${prefix}${step.id}/`, [...around, step]);
    }
  }

  remember(places) {
    for (const { step, around } of places) {
      if ([step, ...around].some(({ approval }) => approval)) this.gated.add(calleeOf(step));
      if (step.approval && isGoal(step)) this.hasGatedGoal = true;
    }
  }

  /** `isApproved`: a person has seen this very plan, and let it run. */
  adopt({ steps = [] }, isMachineWritten, isApproved) {
    const places = [...this.walk(steps)];
    this.isMachineWritten = isMachineWritten;
    this.wasEverMachineWritten ||= isMachineWritten;
    if (!isMachineWritten) this.personal = new Set(steps.map(({ description }) => description));
    this.remember(places);
    for (const place of places) {
      const isPersonal = this.personal.has((place.around[0] ?? place.step).description);
      this.kept.set(place.address, !isPersonal && !isApproved && this.hadGate(place));
    }
  }

  /** A named plan is a person's text, so a condition on a gate in it stands. */
  hadGate({ step, around }) {
    const hasOwnCondition = step.approval?.when && around.some(({ plan }) => typeof plan === 'string');
    return calleeOf(step) !== undefined && this.gated.has(calleeOf(step)) && !hasOwnCondition;
  }

  adoptWritten(address, { steps }, { stepAt, rows }) {
    const around = lineOf(address).map(stepAt).reverse();
    const places = [...this.walk(steps, `${placeOf(address, { stepAt })}/`, around)];
    // What the planner writes inside a person's own gate is as gated as the person wished.
    const isPersonal = !this.wasEverMachineWritten || this.personal.has(rows.get(lineOf(address).at(-1)).description);
    const isInsideOwnGate = isPersonal && around.some(({ approval }) => approval);
    for (const place of places) this.kept.set(place.address, !isInsideOwnGate && this.hadGate(place));
    this.written.push(...places);
  }

  *watch(moment) {
    const { cause, answered, events, rows, isCurrent } = moment;
    const written = cause.planned?.revised?.plan.source;
    const owner = written && answered.context.plan === null ? answered.context.plan_id : undefined;
    if (written && !owner) this.proposed = cause.planned.revised;
    if (owner && rows.get(owner).status !== 'cancelled') this.adoptWritten(owner, written, moment);
    const isApproved = events.some(
      ({ type, accepted, decision, step_id }) =>
        type === 'decision' && accepted && decision === 'approve' && step_id === null,
    );
    for (const { type, by, step_id } of events) {
      if (type === 'step_started') this.due.set(step_id, isCurrent && this.kept.get(placeOf(step_id, moment)));
      if (type !== 'revision') continue;
      const { plan, done } = by === 'planner' ? this.proposed : (cause.result ?? cause.revised);
      if (by === 'planner' && isCurrent && this.hasGatedGoal && !done && !isApproved)
        yield "The planner's new plan took effect, and nobody approved it.";
      const isSame = cause.type === 'resumed' && !cause.corrected;
      this.remember(this.written.splice(0));
      const isMachineWritten = isSame
        ? this.isMachineWritten
        : ['agent', 'planner'].includes(by) || cause.agent === true;
      this.adopt(plan.source, isMachineWritten, isApproved);
      // A step that is asked about an earlier write comes to its gate only afterwards, and a person may have lifted that.
      for (const { step_id, kind } of moment.report.requests)
        if (kind === 'escalation' && !this.kept.get(placeOf(step_id, moment))) this.due.delete(step_id);
    }
    // A step that is read ahead has yet to start.
    for (const { stepId } of moment.ahead) this.due.set(stepId, this.kept.get(placeOf(stepId, moment)));
  }

  /** Whether the approval of a step around this one showed it. `approvedAs` gives such a step as it was approved. */
  isShownBy(address, approvedAs, { rows }) {
    const { description, tool } = rows.get(address);
    return lineOf(address)
      .slice(1)
      .flatMap((each) => approvedAs(each) ?? [])
      .some(
        (shown) =>
          isGoal(shown) ||
          [...this.walk([shown])].some(({ step }) =>
            description ? step.description === description : step.id === tool,
          ),
      );
  }
}
