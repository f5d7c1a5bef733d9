/** Draws a plan as a Mermaid flowchart. `-->` stands for a need and for nothing else. */
import { limits } from '../../limits.js';
import type { CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import { describeAction } from '../../plan/explain/index.js';
import { checkPlan, PlanError } from '../../plan/index.js';
import { explainLoop } from '../../plan/loops.js';
import { counted } from '../../protocol/amounts.js';
import { type AgentPart, partNamed } from '../../protocol/step-tree/agents.js';
import { isJsonObject, type JsonObject, type StepReport, type StepStatus } from '../../protocol.js';
import { fit } from '../terminal/width.js';

/** Where the instances of a step differ, the status that comes first here is shown. */
const fills: Record<StepStatus, string> = {
  failed: '#fecaca',
  rejected: '#fbcfe8',
  needs_escalation: '#fed7aa',
  awaiting_approval: '#fef08a',
  awaiting_input: '#fef08a',
  in_progress: '#bfdbfe',
  cancelled: '#d1d5db',
  pending: '#ffffff',
  completed: '#bbf7d0',
  skipped: '#e5e7eb',
};
const precedence = Object.keys(fills);

export function planDiagram(plan: CompiledPlan): string[] {
  return new Diagram(new Map(), new Map()).draw(plan, []);
}

/** The plan may read steps that were kept from earlier revisions, which only the report lists. */
export function runDiagram(plan: JsonObject, steps: StepReport[]): string[] {
  const listed = new Set([plan.steps].flat().map((step) => isJsonObject(step) && step.id));
  const kept = steps.filter(({ id }) => !/[[/]/.test(id) && !listed.has(id));
  const { checked, diagnostics } = checkPlan(plan, { kept: kept.map(({ id }) => id) });
  if (!checked) throw new PlanError(diagnostics);
  const statuses = new Map<string, StepStatus>();
  // A loop's own status stands for its instances, and an agent's for its turns and calls.
  for (const { id, status } of steps.filter((step) => !step.id.endsWith(']'))) {
    const drawn = drawnAs(id);
    const earlier = statuses.get(drawn);
    if (!earlier || precedence.indexOf(status) < precedence.indexOf(earlier)) statuses.set(drawn, status);
  }
  return new Diagram(statuses, conversationsIn(steps)).draw(checked.root, kept);
}

/** How long each agent's conversation is, over all its instances. */
function conversationsIn(steps: StepReport[]): Map<string, string> {
  const agents = new Set(steps.filter(({ kind }) => kind === 'agent').map(({ id }) => id));
  const amounts = new Map<string, Record<AgentPart['role'], number>>();
  for (const { id, superseded } of steps) {
    const part = partNamed(id);
    if (!part || superseded || !agents.has(part.agent)) continue;
    const amount = amounts.get(drawnAs(part.agent)) ?? { turn: 0, call: 0 };
    amount[part.role]++;
    amounts.set(drawnAs(part.agent), amount);
  }
  return new Map(
    [...amounts].map(([id, { turn, call }]) => [id, `${counted(turn, 'turn')}, ${counted(call, 'call')}`]),
  );
}

function drawnAs(id: string): string {
  return id.replace(/\[\d+\]/g, '');
}

class Diagram {
  private readonly lines = ['flowchart TD'];
  private readonly nodes = new Map<string, string>();

  constructor(
    private readonly statuses: ReadonlyMap<string, StepStatus>,
    private readonly conversations: ReadonlyMap<string, string>,
  ) {}

  draw(plan: CompiledPlan, kept: StepReport[]): string[] {
    for (const { id, tool, kind, description, superseded } of kept) {
      this.addNode(id, [id, description, tool ?? kind, superseded ? 'superseded' : 'kept']);
    }
    this.addPlan(plan, '');
    const used = new Set<string | undefined>([...this.nodes.keys()].map((id) => this.statuses.get(id)));
    const classes = Object.entries(fills).filter(([status]) => used.has(status));
    return [...this.lines, ...classes.map(([status, fill]) => `  classDef ${status} fill:${fill},color:#111827`)];
  }

  /** A step's own id could be a reserved word. */
  private nodeOf(id: string): string {
    const node = this.nodes.get(id) ?? `n${this.nodes.size}`;
    this.nodes.set(id, node);
    return node;
  }

  private addNode(id: string, texts: (string | null | undefined)[]): void {
    const status = this.statuses.get(id);
    const label = [...texts, this.conversations.get(id), status]
      .flatMap((text) => (text ? escaped(text) : []))
      .join('<br/>');
    this.lines.push(`  ${this.nodeOf(id)}["${label}"]${status ? `:::${status}` : ''}`);
  }

  private addPlan({ steps, order }: CompiledPlan, prefix: string): void {
    for (const step of steps) this.addStep(step, prefix + step.id);
    const link = (from: string, arrow: string, to: string): number =>
      this.lines.push(`  ${this.nodeOf(prefix + from)} ${arrow} ${this.nodeOf(prefix + to)}`);
    const inLine = order === 'listed' && runsAsListed(steps);
    for (const [index, { id, needs }] of steps.entries()) {
      for (const need of needs) link(need, '-->', id);
      const before = steps[index - 1];
      if (inLine && before && !needs.includes(before.id)) link(before.id, '-.->', id);
    }
  }

  private addStep(step: CompiledStep, id: string): void {
    const { action, description, id: name } = step;
    const loop = explainLoop(step);
    this.addNode(id, [name, description, describeAction(action) + (loop ? `, ${loop.label}` : '')]);
    if (!('inline' in action) || action.inline.steps.length === 0) return;
    const node = this.nodeOf(id);
    this.lines.push(`  subgraph ${node}_steps["${escaped(id)}"]`);
    this.addPlan(action.inline, `${id}/`);
    this.lines.push('  end', `  ${node} -.- ${node}_steps`);
  }
}

/** A step that needs a later one gives up its place in the line. */
function runsAsListed(steps: CompiledStep[]): boolean {
  const positions = new Map(steps.map(({ id }, index) => [id, index]));
  return steps.every(({ needs }, index) => needs.every((need) => (positions.get(need) ?? -1) < index));
}

/** Mermaid reads Markdown, HTML, icons and even `direction TB` inside quotes, so all but plain words become entities. */
function escaped(text: string): string {
  return fit(text.replace(/\s+/g, ' '), limits.diagramLabelCharacters).replace(
    /(?<=direction) |(?<![\p{L}\p{N}])[-_.]|[-_](?![\p{L}\p{N}])|[^\p{L}\p{M}\p{N} ,()/…_.-]/gu,
    (character) => `#${character.codePointAt(0) ?? 0};`,
  );
}
