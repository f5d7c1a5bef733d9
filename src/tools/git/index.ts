import type { Config } from '../../config/index.js';
import { limits } from '../../limits.js';
import type { JsonObject } from '../../protocol.js';
import { fields, flag, list, name, text } from '../schemas.js';
import type { Tool, ToolContext } from '../tool.js';
import { undoToolOf } from '../undo.js';
import { changedFiles, diff, stage } from './changes.js';
import { commit, findCommit, log } from './commits.js';
import { createTag, deleteTag, push, type Switch, switchBack, switchTo } from './refs.js';
import { Repository } from './repository.js';

interface GitTool<Args> extends Pick<Tool, 'name' | 'description' | 'effect'> {
  required?: Record<string, JsonObject>;
  optional?: Record<string, JsonObject>;
  output?: Record<string, JsonObject>;
  run(repo: Repository, args: Args, ctx: ToolContext): Promise<unknown>;
  reconcile?(repo: Repository, ctx: ToolContext): Promise<{ done: true; output: unknown } | { done: false }>;
}

const repoPath = { ...name('The folder of the repository, relative to the workspace.'), default: '.' };
const files = list(
  { type: 'string', minLength: 1 },
  'Files or folders to stage, relative to repo_path; "." is everything. Patterns are not expanded.',
);
const textOrNull = { type: ['string', 'null'] };

const statusTool: GitTool<object> = {
  name: 'git.status',
  description: 'Give the current branch, and the files under repo_path that are changed, staged, deleted or new.',
  effect: 'read',
  output: {
    branch: { ...textOrNull, description: 'Null when HEAD is detached.' },
    has_changes: flag('Whether "files" holds any.'),
    files: list({ type: 'string' }, 'Paths relative to repo_path.'),
  },
  async run(repo) {
    const files = await changedFiles(repo);
    return { branch: await repo.branch(), has_changes: files.length > 0, files };
  },
};

const diffTool: GitTool<object> = {
  name: 'git.diff',
  description: 'Show the changes under repo_path since the last commit, staged or not. A new file shows once staged.',
  effect: 'read',
  output: { diff: text('A unified diff, empty if nothing changed.') },
  run: async (repo) => ({ diff: await diff(repo) }),
};

const logEntry = fields({
  sha: text('Its full id.'),
  message: text('Its whole message.'),
  author: text("The author's name."),
  date: text('When it was written, in ISO 8601.'),
});

const logTool: GitTool<{ limit?: number }> = {
  name: 'git.log',
  description: 'List the latest commits of the current branch.',
  effect: 'read',
  optional: {
    limit: {
      type: 'integer',
      description: 'The most commits to list.',
      minimum: 1,
      maximum: limits.commits.most,
      default: limits.commits.usual,
    },
  },
  output: { commits: list(logEntry, 'Newest first.') },
  run: async (repo, { limit = limits.commits.usual }) => ({ commits: await log(repo, limit) }),
};

function registerUndo(tool: string, repo: Repository, args: JsonObject, ctx: ToolContext): void {
  ctx.undoWith(undoToolOf(tool), { ...args, repo_path: repo.workspace.relative(repo.top) });
}

function switchTools(tool: string, description: string, create: boolean): GitTool<object>[] {
  const forth: GitTool<{ branch_name: string }> = {
    name: tool,
    description,
    required: { branch_name: name('The name of the branch, such as release/1.2.') },
    output: { branch: text('The branch that is now checked out.') },
    async run(repo, { branch_name }, ctx) {
      registerUndo(tool, repo, await switchTo(repo, branch_name, create), ctx);
      return { branch: branch_name };
    },
  };
  const back: GitTool<Switch> = {
    name: undoToolOf(tool),
    effect: 'idempotent',
    required: { branch: textOrNull, commit: textOrNull, made: textOrNull },
    async run(repo, args, ctx) {
      const tip = await switchBack(repo, args);
      if (tip !== null) ctx.log('Deleted a branch', { branch: args.made, sha: tip });
    },
  };
  return [forth, back];
}

const tagTool: GitTool<{ tag_name: string; message?: string }> = {
  name: 'git.tag',
  description: 'Tag the current commit. Fails if the tag exists. Undo deletes it here, not from a remote.',
  required: { tag_name: name('The name of the tag, such as v1.2.0.') },
  optional: { message: text('With a message, the tag is annotated.') },
  output: { tag: text('The name of the tag.') },
  async run(repo, { tag_name: tag, message }, ctx) {
    registerUndo('git.tag', repo, { tag, object: await createTag(repo, tag, message) }, ctx);
    return { tag };
  },
};

const untagTool: GitTool<{ tag: string; object: string }> = {
  name: undoToolOf('git.tag'),
  effect: 'idempotent',
  required: { tag: name('The tag to delete.'), object: name('What it must still name.') },
  run: (repo, { tag, object }) => deleteTag(repo, tag, object),
};

const addTool: GitTool<{ files: string[] }> = {
  name: 'git.add',
  description: 'Stage changed, new and deleted files. Protected and ignored files in a folder are left out. No undo.',
  required: { files },
  output: { files: list({ type: 'string' }, 'The files whose changes were staged, relative to repo_path.') },
  run: async (repo, { files }) => ({ files: await stage(repo, files) }),
};

const commitTool: GitTool<{ message: string; files?: string[] }> = {
  name: 'git.commit',
  description: 'Stage "files", then commit all that is staged. Fails if there is nothing to commit. No undo.',
  required: { message: name('The commit message.') },
  optional: { files },
  output: { sha: text('The full id of the commit.') },
  run: async (repo, { message, files = [] }, ctx) => ({ sha: await commit(repo, message, files, ctx.idempotencyKey) }),
  async reconcile(repo, ctx) {
    const sha = await findCommit(repo, ctx.idempotencyKey);
    return sha === null ? { done: false } : { done: true, output: { sha } };
  },
};

const pushTool: GitTool<{ branch?: string; remote?: string; tags?: boolean }> = {
  name: 'git.push',
  description: 'Push a branch to the branch of the same name on a remote, never by force. No undo.',
  optional: {
    branch: name('The local branch. The default is the current one.'),
    remote: { ...name('The name of a remote that the repository has, not a URL.'), default: 'origin' },
    tags: { ...flag('True pushes all tags too.'), default: false },
  },
  output: { branch: text('The branch that was pushed.'), remote: text('The remote that has it.') },
  async run(repo, { branch, remote = 'origin', tags = false }) {
    return { branch: await push(repo, branch, remote, tags), remote };
  },
};

const definitions: GitTool<object>[] = [
  statusTool,
  diffTool,
  logTool,
  ...switchTools(
    'git.create_branch',
    'Create a branch at the current commit and switch to it. Fails if it exists. Undo switches back and deletes it here, with its commits.',
    true,
  ),
  ...switchTools('git.checkout', 'Switch to a branch that exists here or on one remote. Undo switches back.', false),
  tagTool,
  untagTool,
  addTool,
  commitTool,
  pushTool,
];

function toTool(config: Config, definition: GitTool<object>): Tool<{ repo_path?: string }> {
  const { name, description, effect = 'write', required = {}, optional, output } = definition;
  const open = ({ repo_path = '.' }: { repo_path?: string }, ctx: ToolContext): Promise<Repository> =>
    Repository.open(config, repo_path, effect === 'read' ? 'read' : 'change', ctx.signal);
  const reconcile = definition.reconcile?.bind(definition);
  return {
    name,
    description,
    effect,
    input: fields(required, { ...optional, repo_path: repoPath }),
    output: output && fields(output),
    run: async (args, ctx) => definition.run(await open(args, ctx), args, ctx),
    reconcile: reconcile && (async (args, ctx) => reconcile(await open(args, ctx), ctx)),
  };
}

export function gitTools(config: Config): Tool[] {
  return definitions.map((definition) => toTool(config, definition));
}
