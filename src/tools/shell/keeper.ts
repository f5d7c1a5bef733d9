/** A small process that ends a command's whole tree. It stands apart from the worker, to act if that is killed. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { limits } from '../../limits.js';

// It reads the command's id, then waits. A second line lets the command be; the end of its input does not.
// /proc reveals children that left the process group. They are stopped as they are found, so that none can fork away.
// TERM comes before KILL, since git must remove its lock files.
const script = `
read -r root || exit
read -r _ && exit
kill -s STOP -- "-$root"
tree=" $root "
while [ "$tree" != "$seen" ]; do
  seen=$tree
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    pid=\${stat%% *}
    set -- \${stat##*) }
    case $tree in
      *" $pid "*) ;;
      *" $2 "* | *" $4 "*) kill -s STOP "$pid"; tree="$tree$pid " ;;
    esac
  done
done
kill -s TERM -- "-$root" $tree
kill -s CONT -- "-$root" $tree
sleep ${limits.commands.stopGraceMs / 1000}
kill -s KILL -- "-$root" $tree
`;

export interface Keeper {
  /** `pid` must lead its own session. */
  watch(pid: number): void;
  release(): void;
  endTree(): Promise<void>;
}

export async function startKeeper(): Promise<Keeper> {
  const env = { PATH: `${process.env.PATH ?? ''}:/usr/bin:/bin` };
  const keeper = spawn('/bin/sh', ['-c', script], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = new Promise((resolve) => keeper.once('exit', resolve));
  await once(keeper, 'spawn');
  // A keeper that someone killed has nothing more to be told.
  keeper.stdin.on('error', () => undefined);
  return {
    watch: (pid) => void keeper.stdin.write(`${pid}\n`),
    release: () => void keeper.stdin.end('\n'),
    async endTree() {
      keeper.stdin.end();
      await exited;
    },
  };
}
