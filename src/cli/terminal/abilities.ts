import { spawnSync } from 'node:child_process';

/** Whether standard output is a terminal that this process may redraw. */
export function canDraw(): boolean {
  return process.stdout.isTTY && process.env.TERM !== 'dumb' && !isInBackground();
}

/** A background job would draw over the shell, and be stopped once it touched the keyboard. */
function isInBackground(): boolean {
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], { encoding: 'utf8' });
  return status === 0 && !stdout.includes('+');
}
