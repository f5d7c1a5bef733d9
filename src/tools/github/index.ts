import type { Config } from '../../config/index.js';
import type { JsonObject } from '../../protocol.js';
import type { Tool, ToolContext } from '../tool.js';
import type { Github } from './api.js';
import type * as Operations from './operations.js';

/** An object in which all that is not `optional` is required, and nothing else is allowed. */
function object(properties: JsonObject, optional: string[] = []): JsonObject {
  const required = Object.keys(properties).filter((name) => !optional.includes(name));
  return { type: 'object', properties, required, additionalProperties: false };
}

function text(description: string): JsonObject {
  return { type: 'string', minLength: 1, description };
}

const string = { type: 'string' };
const integer = { type: 'integer' };
// Dots alone would be a step upward in the URL.
const repo = { ...text('The repository, as owner/name.'), pattern: '^[\\w-]+/(?!\\.+$)[\\w.-]+$' };
const ref = { ...text('A commit, branch or tag.'), pattern: '[^.]' };
const prNumber = { type: 'integer', minimum: 1, description: 'The number of the pull request.' };
const verdict = { enum: ['success', 'failure', 'pending'] };

type Operation<Result> = (github: Github, args: never, ctx: ToolContext) => Promise<Result>;

export function githubTools(config: Config): Tool<never>[] {
  /** Octokit is loaded by the first call, since every command reads these definitions. */
  function lazy<Result>(pick: (all: typeof Operations) => Operation<Result>) {
    return async (args: never, ctx: ToolContext): Promise<Result> => {
      const [{ Github }, operations] = await Promise.all([import('./api.js'), import('./operations.js')]);
      return pick(operations)(new Github(config.github, ctx.signal), args, ctx);
    };
  }
  return [
    {
      name: 'github.list_prs',
      description: 'List all the pull requests of a repository, newest first.',
      effect: 'read',
      input: object(
        { repo, state: { enum: ['open', 'closed', 'all'], default: 'open', description: 'Which ones to list.' } },
        ['state'],
      ),
      output: object({
        prs: { type: 'array', items: object({ number: integer, title: string, url: string, state: string }) },
      }),
      run: lazy((all) => all.listPrs),
    },
    {
      name: 'github.get_checks',
      description:
        'Get the check runs and statuses of a commit. The status is failure if any failed, pending if any is unfinished or there is none yet, and otherwise success. Wait for it with `until`.',
      effect: 'read',
      input: object({ repo, ref }),
      output: object({
        status: verdict,
        checks: { type: 'array', items: object({ name: string, status: verdict, url: { type: ['string', 'null'] } }) },
      }),
      run: lazy((all) => all.getChecks),
    },
    {
      name: 'github.create_pr',
      description: 'Open a pull request from a branch that has been pushed. Its undo closes it.',
      effect: 'write',
      input: object(
        {
          repo,
          title: text('The title.'),
          body: { ...string, description: 'The description, in Markdown.' },
          head: text('The branch with the changes, or owner:branch for one in a fork.'),
          base: text("The branch to merge into. The repository's default branch unless given."),
        },
        ['body', 'base'],
      ),
      output: object({ number: integer, url: string }),
      run: lazy((all) => all.createPr),
      reconcile: lazy((all) => all.reconcilePr),
    },
    {
      name: 'github.comment_pr',
      description: 'Comment on a pull request. Its undo deletes the comment.',
      effect: 'write',
      input: object({ repo, pr_number: prNumber, body: text('The comment, in Markdown.') }),
      output: object({ id: integer, url: string }),
      run: lazy((all) => all.commentPr),
      reconcile: lazy((all) => all.reconcileComment),
    },
    {
      name: 'github.close_pr',
      description: 'Close a pull request without merging it. It fails for one that has been merged.',
      effect: 'idempotent',
      input: object({ repo, pr_number: prNumber }),
      output: object({ number: integer, url: string }),
      run: lazy((all) => all.closePr),
    },
    {
      name: 'github.delete_comment',
      description: 'Delete a comment on a pull request, unless it is gone already.',
      effect: 'idempotent',
      input: object({ repo, comment_id: { ...integer, minimum: 1, description: 'The id that comment_pr gave.' } }),
      output: object({ id: integer }),
      run: lazy((all) => all.deleteComment),
    },
  ];
}
