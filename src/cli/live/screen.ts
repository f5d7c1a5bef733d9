import { clearScreenDown, moveCursor } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { createLogUpdate } from 'log-update';
import { limits } from '../../limits.js';
import { divertProgress } from '../progress.js';
import { swallowKeys } from '../terminal/keyboard.js';
import { print } from '../terminal/output.js';
import { screenWidth, wrap } from '../terminal/width.js';
import type { Size } from './frame.js';

/** The last lines of the terminal, redrawn while it is shown. */
export class Screen {
  // A hidden cursor would stay hidden if the process were killed.
  private readonly log = createLogUpdate(process.stdout, { showCursor: true });
  private drawn: string[] = [];
  private held: string[] = [];
  private release: (() => void) | null = null;

  constructor(
    private readonly frame: (size: Size) => string[],
    private readonly onCtrlC: () => void,
  ) {}

  show(): void {
    if (this.release) return;
    const timer = setInterval(() => this.draw(), limits.liveFrameMs);
    const releaseKeys = swallowKeys(this.onCtrlC);
    const releaseProgress = divertProgress((lines) => this.keep(lines));
    const onResize = (): void => this.erase();
    process.stdout.on('resize', onResize);
    this.release = (): void => {
      clearInterval(timer);
      releaseKeys();
      releaseProgress();
      process.stdout.off('resize', onResize);
    };
  }

  /** Erases the frame, and leaves the terminal to others. */
  hide(): void {
    this.release?.();
    this.release = null;
    this.erase();
  }

  /** Lines that stay, above the frame. While it is hidden they wait. */
  keep(lines: string[]): void {
    this.held = this.held.concat(lines);
  }

  /** Prints the frame for good. */
  leave(): void {
    this.hide();
    print([...this.held.splice(0), ...this.frame(size())]);
  }

  private draw(): void {
    const lines = this.frame(size());
    // log-update patches a frame in place, which goes wrong when its height changes.
    if (lines.length !== this.drawn.length || this.held.length > 0) this.erase();
    print(this.held.splice(0));
    if (lines.length > 0) withoutWrapping(() => this.log(lines.join('\n')));
    this.drawn = lines;
  }

  private erase(): void {
    if (this.drawn.length === 0) return;
    // A window that was narrowed has wrapped the lines, and log-update knows only of the rows that it wrote.
    const rows = this.drawn.flatMap((line) => wrap(stripVTControlCharacters(line), screenWidth())).length;
    this.log.clear();
    moveCursor(process.stdout, 0, this.drawn.length - rows);
    clearScreenDown(process.stdout);
    this.drawn = [];
  }
}

/**
 * A window is narrowed before the process is told. A frame that is drawn meanwhile must be cut at the margin, since
 * nobody would know of the rows that it added by wrapping. It is one write, so that a kill cannot leave wrapping off.
 */
function withoutWrapping(write: () => void): void {
  process.stdout.cork();
  process.stdout.write('\x1b[?7l');
  write();
  process.stdout.write('\x1b[?7h');
  process.stdout.uncork();
}

function size(): Size {
  const rows = Math.min(limits.liveRows, (process.stdout.rows || Infinity) - 2);
  return { columns: screenWidth() - 1, rows: Math.max(1, rows) };
}
