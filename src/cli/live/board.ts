import { type AgentPart, hasGoneWrong, partNamed } from '../../protocol/step-tree/agents.js';
import { requestKinds, type RunEvent, type StepReport, type StepStatus } from '../../protocol.js';
import { dollars, duration } from '../terminal/text.js';
import { errorText } from '../views/value.js';

export interface Row {
  readonly id: string;
  /** What the step runs, where that is known. */
  action: string;
  /** Set for an agent's turn or call. */
  readonly part: AgentPart | undefined;
  status: StepStatus;
  /** Why it has that status. */
  note: string | null;
  startedAt: number | null;
  finishedAt: number | null;
}

type Described = Pick<StepReport, 'id' | 'kind' | 'tool' | 'usage'>;

function actionOf({ kind, tool, usage }: Described): string {
  return [tool ?? kind, usage?.cost_usd && dollars(usage.cost_usd)].filter(Boolean).join('  ');
}

/** Each step's state: a report, with events folded in. Events that the report has seen already lead back to it. */
export class Board {
  private readonly rows = new Map<string, Row>();
  private readonly byStatus = new Map<StepStatus, Set<Row>>();
  private readonly wrongCalls = new Set<Row>();
  /** No event says what an agent's call calls, or what its turn cost. */
  readonly undescribed = new Set<string>();

  constructor(steps: StepReport[] = []) {
    for (const step of steps.filter(({ superseded }) => !superseded)) {
      this.set(step.id, step.status, {
        action: actionOf(step),
        note: step.error ? errorText(step.error) : step.skip_reason,
        startedAt: step.started_at === null ? null : Date.parse(step.started_at),
        finishedAt: step.finished_at === null ? null : Date.parse(step.finished_at),
      });
    }
  }

  get size(): number {
    return this.rows.size;
  }

  withStatus(status: StepStatus): ReadonlySet<Row> {
    return this.byStatus.get(status) ?? new Set();
  }

  /** The calls whose failure or rejection only goes back to their agent's model. */
  excused(): Set<Row> {
    const hasEndedAgent = ({ part, note }: Row): boolean => {
      const agent = this.rows.get(part?.agent ?? '');
      return agent?.status === 'failed' && note !== null && !!agent.note?.endsWith(note.slice(note.indexOf(': ')));
    };
    return new Set([...this.wrongCalls].filter((row) => hasGoneWrong(row.status) && !hasEndedAgent(row)));
  }

  /** The latest agents with undescribed steps, and the steps around them. */
  agentsToDescribe(most: number): string[] {
    const holders = new Set<string>();
    for (const id of [...this.undescribed].slice(-most))
      for (let row = this.parentOf(id); row; row = this.parentOf(row.id)) holders.add(row.id);
    return [...holders];
  }

  describe(steps: Described[]): void {
    for (const step of steps) {
      const row = this.rows.get(step.id);
      if (row) row.action = actionOf(step);
      this.undescribed.delete(step.id);
    }
  }

  /** Listed order, in which instances and sub-steps follow their parent. */
  inOrder(): Row[] {
    const children = new Map<Row | undefined, Row[]>();
    for (const row of this.rows.values()) {
      const parent = this.parentOf(row.id);
      children.set(parent, [...(children.get(parent) ?? []), row]);
    }
    const under = (parent?: Row): Row[] => (children.get(parent) ?? []).flatMap((row) => [row, ...under(row)]);
    return under();
  }

  apply(event: RunEvent): void {
    const at = Date.parse(event.at);
    if (event.type === 'step_started') {
      this.set(event.step_id, 'in_progress', { startedAt: at, finishedAt: null });
    } else if (event.type === 'step_retrying') {
      const cause = event.error ? ` after ${errorText(event.error)}` : ` after ${duration(event.delay_ms)}`;
      this.set(event.step_id, 'in_progress', { note: `attempt ${event.attempts + 1}${cause}` });
    } else if (event.type === 'step_ended') {
      const note = event.error ? errorText(event.error) : event.skip_reason;
      this.set(event.step_id, event.status, { note: note ?? null, finishedAt: at });
    } else if (event.type === 'request_opened' && event.step_id !== null) {
      this.set(event.step_id, requestKinds[event.kind].status, { note: event.message });
    } else if ((event.type === 'lock_waiting' || event.type === 'lock_taken') && event.step_id !== null) {
      const note = event.type === 'lock_waiting' ? `waits for the lock ${event.lock}` : null;
      if (this.rows.get(event.step_id)?.finishedAt === null) this.set(event.step_id, 'in_progress', { note });
    } else if (event.type === 'request_closed' && event.step_id !== null) {
      if (this.rows.get(event.step_id)?.finishedAt === null) this.set(event.step_id, 'in_progress', {});
    }
    if (event.type !== 'step_started' && event.type !== 'step_ended') return;
    const row = this.rows.get(event.step_id);
    if (row?.part && (row.action === '' || row.part.role === 'turn')) this.undescribed.add(row.id);
  }

  private parentOf(id: string): Row | undefined {
    const parentId = id.replace(/\[\d+\]$|\/[^/]*$/, '');
    return parentId === id ? undefined : (this.rows.get(parentId) ?? this.parentOf(parentId));
  }

  private set(id: string, status: StepStatus, changes: Partial<Row>): void {
    const row = this.rows.get(id) ?? this.add(id);
    this.byStatus.get(row.status)?.delete(row);
    Object.assign(row, { status, note: null }, changes);
    this.byStatus.set(status, (this.byStatus.get(status) ?? new Set<Row>()).add(row));
    if (row.part?.role === 'call' && hasGoneWrong(status)) this.wrongCalls.add(row);
  }

  private add(id: string): Row {
    // An instance runs what its parent names.
    const loop = this.rows.get(id.replace(/\[\d+\]$/, ''));
    const part = loop ? undefined : partNamed(id);
    const row: Row = {
      id,
      action: loop?.action ?? '',
      part,
      status: 'pending',
      note: null,
      startedAt: null,
      finishedAt: null,
    };
    this.rows.set(id, row);
    return row;
  }
}
