/** Written from the tools' schemas by `npx vitest run built-in-args --update`. */
export interface BuiltInArgs {
  'filesystem.read_file': { path: string; encoding?: string };
  'filesystem.read_table': {
    path: string;
    encoding?: string;
    delimiter?: string;
    skip_rows?: number;
    skip_last_rows?: number;
    header?: string[];
    numbers?: string[];
    decimal?: '.' | ',';
  };
  'filesystem.list_directory': { path?: string };
  'filesystem.write_file': { path: string; content: string; encoding?: 'utf8' | 'base64' };
  'filesystem.write_table': {
    path: string;
    rows: Record<string, unknown>[];
    columns?: string[];
    delimiter?: ',' | ';' | '\t' | '|';
    decimal?: '.' | ',';
  };
  'filesystem.create_file': { path: string; is_dir?: boolean };
  'filesystem.delete_file': { path: string };
  'git.status': { repo_path?: string };
  'git.diff': { encoding?: 'utf8' | 'base64'; repo_path?: string };
  'git.log': { limit?: number; repo_path?: string };
  'git.create_branch': { branch_name: string; repo_path?: string };
  'git.checkout': { branch_name: string; repo_path?: string };
  'git.tag': { tag_name: string; message?: string; repo_path?: string };
  'git.add': { files: string[]; repo_path?: string };
  'git.commit': { message: string; files?: string[]; repo_path?: string };
  'git.push': { branch?: string; remote?: string; tags?: boolean; repo_path?: string };
  'github.list_prs': { repo: string; state?: 'open' | 'closed' | 'all' };
  'github.get_checks': { repo: string; ref: string };
  'github.create_pr': { repo: string; title: string; head: string; body?: string; base?: string };
  'github.comment_pr': { repo: string; pr_number: number; body: string };
  'shell.execute_command': {
    command?: string;
    argv?: string[];
    cwd?: string;
    env?: Record<string, string>;
    stdin?: string;
    encoding?: 'utf8' | 'base64';
  };
  'http.get': {
    url: string;
    query?: Record<string, string | number | boolean | (string | number | boolean)[] | null>;
    headers?: Record<string, string | number | boolean>;
    encoding?: string;
    ok_status?: number[];
    save_to?: string;
  };
  'http.request': {
    method: string;
    url: string;
    query?: Record<string, string | number | boolean | (string | number | boolean)[] | null>;
    headers?: Record<string, string | number | boolean>;
    encoding?: string;
    ok_status?: number[];
    body?: unknown;
    body_encoding?: 'base64';
  };
  'system.get_info': Record<string, never>;
  'system.get_status': Record<string, never>;
}
