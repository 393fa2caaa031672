import type { Workspace } from '../agent/workspace.ts';

const pythonTest = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

/** The project's own way to run its tests, as the draft now has it. */
export async function findTestCommand(workspace: Workspace): Promise<string | undefined> {
  const { paths } = await workspace.list({ limit: 5000 });
  const tests = paths.filter((path) => pythonTest.test(path)).slice(0, 20);
  const heads = await workspace.heads({ paths: ['package.json', 'Makefile', ...tests], characters: 100_000 });
  const holds = (name: string, pattern: RegExp): boolean =>
    heads.some(({ path, text }) => path === name && pattern.test(text));
  if (holds('package.json', /"test"\s*:\s*"(?!echo \\"Error: no test)/)) return 'npm test';
  if (holds('Makefile', /^test\s*:/m)) return 'make test';
  if (paths.includes('Cargo.toml')) return 'cargo test --offline';
  if (paths.includes('go.mod')) return 'go test ./...';
  if (tests.length === 0) return undefined;
  const isPlain = tests.every((path) => !path.includes('/') && holds(path, /\bunittest\b/));
  return isPlain ? 'python3 -m unittest discover -p "*test*.py"' : 'python3 -m pytest';
}
