import { paint, type Style } from './color.js';
import { safe } from './text.js';
import { fit, fitMiddle, screenWidth, widthOf } from './width.js';

interface Column<Row> {
  title: string;
  text: (row: Row) => string;
  style?: (row: Row) => Style;
  /** The width it may be cut to when the table is too wide. Without one it is never cut. */
  least?: number;
  /** Cut in the middle, where the end tells rows apart. */
  keepsEnd?: boolean;
}

const gap = '  ';

/** Lays rows out to the screen's width, cutting the rightmost columns first. Leaves out a column that is empty. */
export function table<Row>(rows: Row[], columns: Column<Row>[]): string[] {
  const screen = screenWidth();
  const laid = columns
    .map((column) => {
      const cells = rows.map((row) =>
        column.least && !column.keepsEnd ? fit(column.text(row), screen) : safe(column.text(row)),
      );
      return {
        ...column,
        cells,
        width: cells.reduce((most, cell) => Math.max(most, widthOf(cell)), column.title.length),
      };
    })
    .filter(({ cells }) => cells.some(Boolean));

  let excess = laid.reduce((sum, { width }) => sum + width + gap.length, -gap.length) - screen;
  for (const column of laid.toReversed()) {
    const cut = Math.max(0, Math.min(excess, column.width - (column.least ?? column.width)));
    column.width -= cut;
    excess -= cut;
  }

  const header = laid.map(({ title, width }) => title.padEnd(width)).join(gap);
  const lines = rows.map((row, index) =>
    laid
      .map(({ cells, width, style, keepsEnd }) =>
        cell(cells[index] ?? '', width, keepsEnd ? fitMiddle : fit, style?.(row)),
      )
      .join(gap),
  );
  return [paint('dim', header.trimEnd()), ...lines.map((line) => line.trimEnd())];
}

function cell(text: string, width: number, shorten: typeof fit, style: Style | undefined): string {
  const shown = widthOf(text) > width ? shorten(text, width) : text;
  return (style ? paint(style, shown) : shown) + ' '.repeat(width - widthOf(shown));
}
