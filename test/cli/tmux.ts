import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { dplan, type Project } from './project.js';

export const lacksTmux = !process.env.CI && spawnSync('tmux', ['-V']).status !== 0;
if (lacksTmux) console.warn('tmux was not found, so the live view and the prompts are not tested on a terminal.');

const patience = { timeout: 60_000, interval: 50 };
const [columns, rows] = [80, 40];
let servers = 0;

function stty(device: string, ...args: string[]) {
  const input = fs.openSync(device, fs.constants.O_RDONLY | fs.constants.O_NOCTTY);
  try {
    return execFileSync('stty', args, { stdio: [input], encoding: 'utf8' });
  } finally {
    fs.closeSync(input);
  }
}

/** A shell on a terminal, in a tmux server of its own. */
export class Terminal {
  private readonly socket: string;

  constructor(private readonly project: Project) {
    this.socket = path.join(project.dir, `tmux${++servers}`);
    const size = ['-x', String(columns), '-y', String(rows)];
    this.tmux('-f', '/dev/null', 'new-session', '-d', ...size, '-c', project.dir, 'bash --norc');
  }

  /** Runs the command at the foot of the screen, then prints its exit code and whether the terminal is as it was. */
  start(words: string, env = '') {
    const script = `seq ${rows}; before=$(stty -g); ${env} '${process.execPath}' '${dplan}' ${words}; code=$?
      [ "$before" = "$(stty -g)" ] && echo "exit $code, restored"`;
    this.type(`clear; bash ${this.project.write(`${path.basename(this.socket)}.sh`, script)}`);
  }

  press(...keys: string[]) {
    this.tmux('send-keys', ...keys);
  }

  type(line: string) {
    this.press('-l', '--', line);
    this.press('Enter');
  }

  /** A terminal rewraps its lines before the command learns of the new width. Here it learns after `meanwhile`. */
  async narrow(width: number, meanwhile: () => Promise<unknown>) {
    const device = this.tmux('display-message', '-p', '#{pane_tty}').trim();
    const command = Number(execFileSync('pgrep', ['-n', '-t', path.relative('/dev', device)], { encoding: 'utf8' }));
    process.kill(command, 'SIGSTOP');
    try {
      this.tmux('resize-window', '-x', String(width));
      await vi.waitFor(() => expect(stty(device, 'size')).toBe(`${rows} ${width}\n`), patience);
      stty(device, 'cols', String(columns));
    } finally {
      process.kill(command, 'SIGCONT');
    }
    await meanwhile();
    stty(device, 'cols', String(width));
  }

  /** The screen with what has scrolled off it. */
  text() {
    return this.tmux('capture-pane', '-p', '-S', '-');
  }

  /** Gives the text that matched, since another reading may catch the screen in the middle of a redraw. */
  shows(wanted: string | RegExp) {
    return vi.waitFor(() => {
      const text = this.text();
      expect(text).toMatch(wanted);
      return text;
    }, patience);
  }

  /** Waits for a menu with the label, moves to it and presses Enter. */
  async choose(label: string) {
    const choices = (await this.shows(new RegExp(`[●○] ${label}`))).match(/[●○] .*/g) ?? [];
    const steps = choices.findIndex((choice) => choice.slice(2).startsWith(label));
    this.press(...Array<string>(steps).fill('Down'), 'Enter');
  }

  close() {
    this.tmux('kill-server');
  }

  private tmux(...args: string[]) {
    const env = { ...this.project.env, LANG: 'C.UTF-8', HISTFILE: '/dev/null' };
    return execFileSync('tmux', ['-u', '-S', this.socket, ...args], { env, encoding: 'utf8' });
  }
}
