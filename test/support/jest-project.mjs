import { join } from 'node:path';

/** The settings that every jest project of test/ and integ/ has in common. */
export const baseProject = {
  testMatch: ['**/*.test.ts'],
  clearMocks: true,
  setupFiles: [join(import.meta.dirname, 'environment.ts')],
  // Dynamic imports name the compiled file, as Node's module resolution requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.[jt]s$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2024', transform: { useDefineForClassFields: true } } }],
  },
  // jest runs CommonJS, so the packages that are published only as ES modules are transformed too.
  transformIgnorePatterns: ['/node_modules/(?!(commander|fast-check|p-limit|pure-rand|yocto-queue)/)', '/(assets|dist-lib|dist-tools)/.*\\.js$'],
};
