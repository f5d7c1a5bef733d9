import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { dplan, type Project } from './project.js';

export const lacksTmux = !process.env.CI && spawnSync('tmux', ['-V']).status !== 0;
if (lacksTmux) console.warn('tmux was not found, so the live view and the prompts are not tested on a terminal.');

const patience = { timeout: 30_000, interval: 50 };
let servers = 0;

/** A shell on a terminal of 80 by 40, in a tmux server of its own. */
export class Terminal {
  private readonly socket: string;

  constructor(private readonly project: Project) {
    this.socket = path.join(project.dir, `tmux${++servers}`);
    this.tmux('-f', '/dev/null', 'new-session', '-d', '-x', '80', '-y', '40', '-c', project.dir, 'bash --norc');
  }

  /** Runs the command at the foot of the screen, then prints its exit code and whether the terminal is as it was. */
  start(words: string, env = '') {
    const script = `seq 40; before=$(stty -g); ${env} '${process.execPath}' '${dplan}' ${words}; code=$?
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

  resize(columns: number, rows: number) {
    this.tmux('resize-window', '-x', String(columns), '-y', String(rows));
  }

  /** The screen with what has scrolled off it. */
  text() {
    return this.tmux('capture-pane', '-p', '-S', '-');
  }

  async shows(wanted: string | RegExp) {
    await vi.waitFor(() => expect(this.text()).toMatch(wanted), patience);
  }

  /** Waits for a menu with the label, moves to it and presses Enter. */
  async choose(label: string) {
    await this.shows(new RegExp(`[●○] ${label}`));
    const choices = this.text().match(/[●○] .*/g) ?? [];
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
