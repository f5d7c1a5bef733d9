import { inTurns, urgent } from '../../protocol/step-picks.js';
import { hasEnded, type StepStatus, type Watch } from '../../protocol.js';
import { paint, statusStyles } from '../terminal/color.js';
import { count, counted, duration } from '../terminal/text.js';
import { fit, fitMiddle, widthOf, wrap } from '../terminal/width.js';
import { tally } from '../views/tally.js';
import type { Board, Row } from './board.js';

export interface Scene {
  board: Board;
  watch: Pick<Watch, 'status' | 'progress'>;
  /** When the watch came. Clocks run on from there. */
  seenAt: number;
}

export interface Size {
  columns: number;
  rows: number;
}

const marks: Record<StepStatus, string> = {
  pending: '·',
  in_progress: '▸',
  awaiting_approval: '?',
  awaiting_input: '?',
  needs_escalation: '!',
  completed: '✓',
  failed: '✗',
  rejected: '✗',
  skipped: '-',
  cancelled: '-',
};
const barCells = 20;
const timeCells = 7;

/** One picture of a run, within the size. Its cost does not grow with the plan. */
export function frameLines(scene: Scene, { columns, rows }: Size, now: number): string[] {
  const { board, watch } = scene;
  const started = board.size - board.withStatus('pending').size;
  const excused = board.excused();
  // Instances count towards the total before any event names them.
  const counts = tally(
    (status) => (status === 'pending' ? watch.progress.total - started : board.withStatus(status).size),
    (status) => [...excused].filter((row) => row.status === status).length,
  );
  const footer = [...wrap(counts, columns).map((line) => paint('dim', line)), progressLine(scene, columns, now)];
  const room = Math.max(0, rows - footer.length);
  const shown = board.size <= room ? board.inOrder() : mostUrgent(board, excused, room - 1);
  const hidden = Math.max(board.size, watch.progress.total) - shown.length;
  const more = hidden > 0 && shown.length > 0 && shown.length < room;
  return [
    ...rowLines(shown, excused, columns, now),
    ...(more ? [paint('dim', fit(`… and ${counted(hidden, 'more step')}`, columns))] : []),
    ...footer,
  ].slice(-rows);
}

export function progressLine({ watch: { status, progress }, seenAt }: Scene, columns: number, now: number): string {
  const { phase, done, total, percent, elapsed_ms, remaining_ms } = progress;
  const since = hasEnded(status) ? 0 : now - seenAt;
  const left = status === 'running' && remaining_ms !== null ? remaining_ms - since : 0;
  const text = [
    `${percent}%`,
    `${count(done)}/${count(total)}`,
    status === 'running' && phase !== 'executing' ? phase : status,
    duration(elapsed_ms + since),
    ...(left > 0 ? [`about ${duration(Math.ceil(left / 1000) * 1000)} left`] : []),
  ].join('  ');
  const cells = Math.min(barCells, columns - text.length - 1);
  if (cells <= 0) return fit(text, columns);
  const filled = Math.floor((cells * Math.min(100, percent)) / 100);
  return `${paint(statusStyles[status], '█'.repeat(filled))}${paint('dim', '░'.repeat(cells - filled))} ${text}`;
}

function* withoutExcused(rows: Iterable<Row>, excused: Set<Row>): Iterable<Row> {
  for (const row of rows) if (!excused.has(row)) yield row;
}

function mostUrgent(board: Board, excused: Set<Row>, most: number): Row[] {
  const statuses: StepStatus[] = [...urgent, 'rejected'];
  const chosen = inTurns(
    statuses.map((status) => withoutExcused(board.withStatus(status), excused)),
    most,
  );
  return statuses.flatMap((status) => chosen.filter((row) => row.status === status));
}

function rowLines(rows: Row[], excused: Set<Row>, columns: number, now: number): string[] {
  const ids = rows.map((row) => fitMiddle(row.id, Math.floor(columns * 0.4)));
  const idCells = Math.max(0, ...ids.map(widthOf));
  const statusCells = Math.max('in_progress'.length, ...rows.map((row) => row.status.length));
  return rows.map((row, index) => {
    const { status, startedAt, finishedAt, note, action, part } = row;
    const id = ids[index] ?? '';
    const time = startedAt === null ? '' : duration((finishedAt ?? now) - startedAt);
    const cells = [id + ' '.repeat(idCells - widthOf(id)), status.padEnd(statusCells), time.padStart(timeCells)];
    const detail = part?.role === 'call' ? [action, note].filter(Boolean).join(': ') : (note ?? action);
    const text = fit([...cells, detail].join('  '), columns - 2).trimEnd();
    if (excused.has(row)) return paint('dim', `↩ ${text}`);
    return `${paint(statusStyles[status], marks[status])} ${status === 'pending' ? paint('dim', text) : text}`;
  });
}
