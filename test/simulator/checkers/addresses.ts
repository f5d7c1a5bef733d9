// Reads the addresses of steps, such as `a[2]/b`, and the needs of steps as written.

export const isAgents = (address) => /\/(turn|call)\[\d+\]$/.test(address);

export function parentOf(address) {
  return /^(.+?)(\/(turn|call)\[\d+\]|\[\d+\]|\/\w+)$/.exec(address)?.[1];
}

/** The address, and then those around it. */
export function lineOf(address) {
  return address === undefined ? [] : [address, ...lineOf(parentOf(address))];
}

export const isInstance = (address) => address.endsWith(']') && !isAgents(address);

export const isLoop = (step) => (step.for_each ?? step.repeat) !== undefined;

export function needsOf(address, { plan, needs = [], ...fields }) {
  const read = [...JSON.stringify(fields).matchAll(/steps\.(\w+)/g)].map(([, id]) => id);
  return isInstance(address) ? [] : [...needs, ...read].map((id) => address.replace(/\w+$/, id));
}

/** For an agent's call: the row of the turn that chose it, and what that chose. */
export function choiceOf(address, rows) {
  const siblings = [...rows.values()].filter(({ id }) => isAgents(id) && parentOf(id) === parentOf(address));
  const place = siblings.findIndex(({ id }) => id === address);
  const turnPlace = siblings.findLastIndex(({ kind }, at) => at < place && kind === 'llm');
  return { turn: siblings[turnPlace], chosen: siblings[turnPlace].output.calls[place - turnPlace - 1] };
}

/** A turn or a call, as if the plan had written it. */
export function agentsStep(address, rows) {
  if (!rows.has(address) || !isAgents(address)) return undefined;
  if (rows.get(address).kind === 'llm') return { llm: {} };
  const { id, fault, ...call } = choiceOf(address, rows).chosen;
  return { ...call, optional: true };
}

/** Follows which steps need which, to tell what a resume asks to have redone. */
export class Redo {
  steps = new Map();
  undone = new Set();
  /** Set at a resume: tests for the addresses in rounds that it drops, since an earlier round was undone. */
  isDropped;

  /** Gives a test for the addresses that this moment asks to have redone. */
  watch({ cause, events, rows, stepAt }) {
    const undone = cause.type === 'resumed' ? [...this.undone] : [];
    const dropped = new Set(undone.flatMap((address) => this.roundsAfter(address)));
    this.isDropped = dropped.size > 0 ? (address) => lineOf(address).some((each) => dropped.has(each)) : undefined;
    for (const { type, step_id, status } of events) {
      if (type === 'undo_ended' && status === 'completed') this.undone.add(step_id);
    }
    for (const address of this.undone) if (!rows.get(address)?.undo) this.undone.delete(address);
    const from = cause.from === undefined ? undefined : this.from(cause.from);
    const rerun = cause.type === 'resumed' ? this.rerun(rows, stepAt) : [];
    const isRerun = (address) => lineOf(address).some((each) => rerun.includes(each));
    const asked = (from ?? rerun.length > 0) ? (address) => from?.(address) || isRerun(address) : undefined;
    if (events.some(({ type }) => type === 'revision') || this.steps.size !== rows.size)
      this.steps = new Map([...rows.keys()].map((address) => [address, stepAt(address)]));
    return asked;
  }

  /** Steps with `rerun` that a resume has started afresh. */
  rerun(rows, stepAt) {
    const pending = [...rows.values()].filter(({ status }) => status === 'pending').map(({ id }) => id);
    return pending.filter((id) => stepAt(id).rerun && !isInstance(id));
  }

  /** The rounds behind each round that the address is in. */
  roundsAfter(address) {
    const indexOf = (round) => Number(/(\d+)\]$/.exec(round)[1]);
    return lineOf(address)
      .filter((each) => isInstance(each) && this.steps.get(parentOf(each))?.repeat)
      .flatMap((round) =>
        [...this.steps.keys()].filter((each) => parentOf(each) === parentOf(round) && indexOf(each) > indexOf(round)),
      );
  }

  from(start) {
    const around = new Set(lineOf(start).slice(1));
    const all = [...this.steps.keys()];
    const laterInAgent = lineOf(start)
      .filter(isAgents)
      .flatMap((each) => all.slice(all.indexOf(each) + 1).filter((later) => parentOf(later) === parentOf(each)));
    const redone = new Set([start, ...this.roundsAfter(start), ...laterInAgent]);
    for (let size = 0; size !== redone.size;) {
      size = redone.size;
      for (const [address, step] of this.steps)
        if (needsOf(address, step).some((need) => redone.has(need) || around.has(need))) redone.add(address);
    }
    return (address) => around.has(address) || lineOf(address).some((each) => redone.has(each));
  }
}
