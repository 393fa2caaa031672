import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import svelte from 'eslint-plugin-svelte';
import ts from 'typescript-eslint';

const services = ['gateway', 'router', 'engine-manager', 'model-downloader', 'fs-writer'];

/** Which of the other projects each may import. Services meet only on the bus. */
const mayImport = {
  proto: [],
  web: ['proto'],
  'services/common': ['proto'],
  'services/cli': ['proto', 'common', ...services],
  ...Object.fromEntries(services.map((service) => [`services/${service}`, ['proto', 'common']])),
};

const boundaries = Object.entries(mayImport).map(([project, allowed]) => {
  const otherPackage = `^@orchestrator.(?!(${allowed.join('|')})([^a-z-]|$))`;
  // A project's own files are never reached through a `src` folder.
  const otherFolder = '^[.][.].(.*[^a-z])?src[^a-z]';
  const selector = `:matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration)[source.value=/${otherPackage}|${otherFolder}/]`;
  const message = `${project} may import ${allowed.join(', ') || 'no other project'}, and by package name only.`;
  return defineConfig({
    files: [`${project}/**/*.{ts,svelte}`],
    rules: { 'no-restricted-syntax': ['error', { selector, message }] },
  });
});

export default defineConfig(
  globalIgnores(['dist', '**/generated', '.cache', '.dev', '.nx', '.orchestrator', 'workspace']),
  js.configs.recommended,
  ts.configs.strictTypeChecked,
  svelte.configs.recommended,
  {
    languageOptions: { parserOptions: { projectService: true, extraFileExtensions: ['.svelte'] } },
    rules: {
      eqeqeq: 'error',
      // The type checker does this better.
      'no-undef': 'off',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
      // Nest declares its option bags as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ['**/*.js', '**/*.spec.ts', 'test/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  {
    files: ['**/*.spec.ts', 'test/**'],
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  boundaries,
);
