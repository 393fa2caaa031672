import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { repository } from '../support/stack.ts';

const eslint = new ESLint({ cwd: repository, overrideConfig: ts.configs.disableTypeChecked });

test.each([
  ['services/router', "import '@orchestrator/gateway';", false],
  ['services/router', "await import('@orchestrator/fs-writer');", false],
  ['services/router', "export * from '../../gateway/src/index.ts';", false],
  ['services/common', "import '@orchestrator/router';", false],
  ['proto', "import '@orchestrator/common';", false],
  ['web', "import '@orchestrator/common/disk';", false],
  ['services/router', "import '@orchestrator/common/database';", true],
  ['services/cli', "import '@orchestrator/router';", true],
])('in %s, the linter judges `%s` allowed: %s', async (project, code, allowed) => {
  const [result] = await eslint.lintText(code, { filePath: join(repository, project, 'src', 'probe.ts') });
  expect(result!.messages.map(({ ruleId }) => ruleId)).toEqual(allowed ? [] : ['no-restricted-syntax']);
});
