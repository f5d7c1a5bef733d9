/** Branches and tags: making them, switching, pushing, and taking them back. */
import { ToolError } from '../tool.js';
import type { Repository } from './repository.js';

/** What reverses a switch: the branch or commit to go back to, and the branch that the switch made. */
export type Switch = {
  branch: string | null;
  commit: string | null;
  made: string | null;
};

// By default git overwrites an ignored file, such as .env, with the other branch's.
const switching = ['switch', '--quiet', '--no-overwrite-ignore'];

export async function switchTo(repo: Repository, name: string, create: boolean): Promise<Switch> {
  const existed = (await repo.resolve(await repo.ref('branch', name))) !== null;
  if (create && existed)
    throw new ToolError(`The branch ${JSON.stringify(name)} exists. Switch to it with git.checkout.`);
  const before = { branch: await repo.branch(), commit: await repo.resolve('HEAD') };
  await repo.git([...switching, create ? '--create' : '--', name]);
  return { ...before, made: existed || before.branch === name ? null : name };
}

/** Returns the last commit of the branch that it deleted, from which its work can be had again. */
export async function switchBack(repo: Repository, { branch, commit, made }: Switch): Promise<string | null> {
  if (branch === null) await repo.git([...switching, '--detach', '--', commit ?? 'HEAD']);
  else if (commit === null) await repo.git(['symbolic-ref', 'HEAD', await repo.ref('branch', branch)]);
  else await repo.git([...switching, '--no-guess', '--', branch]);
  if (made === null) return null;
  const tip = await repo.resolve(await repo.ref('branch', made));
  if (tip !== null) await repo.git(['branch', '--delete', '--force', '--', made]);
  return tip;
}

/** Returns the object that the tag names. */
export async function createTag(repo: Repository, name: string, message: string | undefined): Promise<string> {
  const ref = await repo.ref('tag', name);
  const annotation = message ? ['--annotate', '--cleanup=whitespace', '--file=-'] : ['--no-sign'];
  await repo.git(['tag', ...annotation, '--', name], { stdin: message });
  return (await repo.git(['rev-parse', '--verify', ref])).trim();
}

/** Git refuses if the tag has come to name another object. */
export async function deleteTag(repo: Repository, name: string, object: string): Promise<void> {
  const ref = await repo.ref('tag', name);
  if ((await repo.resolve(ref)) !== null) await repo.git(['update-ref', '-d', '--', ref, object]);
}

/** Only a configured remote will do, so that a plan cannot send the repository to an address of its own. */
export async function push(
  repo: Repository,
  given: string | undefined,
  remote: string,
  tags: boolean,
): Promise<string> {
  const branch = given ?? (await repo.branch());
  if (branch === null) throw new ToolError('HEAD is on no branch. Name the one to push in "branch".');
  const ref = await repo.ref('branch', branch);
  const remotes = (await repo.git(['remote'])).split('\n').filter(Boolean);
  if (!remotes.includes(remote)) {
    const known = remotes.length > 0 ? `Use one of: ${remotes.join(', ')}.` : 'Add one with git remote add.';
    throw new ToolError(`The repository has no remote named ${JSON.stringify(remote)}. ${known}`);
  }
  await repo.git(['push', '--quiet', ...(tags ? ['--tags'] : ['--no-follow-tags']), '--', remote, `${ref}:${ref}`]);
  return branch;
}
