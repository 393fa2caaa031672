const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'esnext',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  modulePathIgnorePatterns: ['<rootDir>/\\.(cache|dev|nx|orchestrator)/', '<rootDir>/workspace/'],
};

export default {
  testTimeout: 60_000,
  maxWorkers: 2,
  testSequencer: './test/support/slowest-first.js',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{proto,services,web}/**/*.spec.ts'] },
    { ...shared, displayName: 'stack', testMatch: ['<rootDir>/test/stack/*.spec.ts'] },
    { ...shared, displayName: 'real', testMatch: ['<rootDir>/test/real/*.spec.ts'] },
  ],
};
