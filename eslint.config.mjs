import stylistic from '@stylistic/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import importX from 'eslint-plugin-import-x';
import typescript from 'typescript-eslint';

const CONTRACT = ['lib/contract'];
const LIB_TEMPLATE = [...CONTRACT, 'lib/config/yaml', 'lib/private/template'];
const LAMBDA_MODEL = [...CONTRACT, 'lambda/model'];
const LAMBDA_SERVICES = [...LAMBDA_MODEL, 'lambda/planner', 'lambda/aws', 'lambda/store', 'lambda/reporting'];

/** For each directory, the paths of this project that it may import besides itself. docs/architecture.md explains the layers. */
const ALLOWED_IMPORTS = {
  'lib': [],
  'lib/contract': [],
  'lib/config': CONTRACT,
  'lib/config/yaml': CONTRACT,
  'lib/private/template': LIB_TEMPLATE,
  'lib/private/model': LIB_TEMPLATE,
  'lib/private/resources': [...LIB_TEMPLATE, 'lib/private/model'],
  'lambda': CONTRACT,
  'lambda/model': CONTRACT,
  'lambda/planner': LAMBDA_MODEL,
  'lambda/aws': LAMBDA_MODEL,
  'lambda/store': LAMBDA_MODEL,
  'lambda/reporting': [...LAMBDA_MODEL, 'lib/config/yaml'],
  'lambda/controller': [...LAMBDA_SERVICES, 'lib/config/yaml'],
  'lambda/workflows': [...LAMBDA_SERVICES, 'lambda/controller'],
  'lambda/queries': [...LAMBDA_SERVICES, 'lambda/controller'],
  'lambda/runtime': [...LAMBDA_SERVICES, 'lambda/controller', 'lambda/workflows'],
  'cli': ['lambda/api.ts', 'lib/index.ts', 'lib/contract', 'lib/config', 'simulator/index.ts'],
  'cli/import': ['cli', 'lambda/api.ts', ...LIB_TEMPLATE],
  'simulator': ['lib/config/yaml'],
};

/** Fails an import of a project file that `ALLOWED_IMPORTS` does not list for the importing file's directory. */
const layersRule = {
  create(context) {
    const toProjectPath = (path) => path.slice(import.meta.dirname.length + 1);
    const isWithin = (path, parent) => [path, `${path}.ts`, `${path}/index.ts`].includes(parent) || path === `${parent}.ts` || path.startsWith(`${parent}/`);
    const importer = toProjectPath(context.filename);
    const layer = Object.keys(ALLOWED_IMPORTS).findLast((directory) => isWithin(importer, directory));

    function checkImport({ source, importKind }) {
      if (!layer || !source?.value?.startsWith('.')) return;
      const imported = toProjectPath(new URL(source.value.replace(/\.js$/, ''), `file://${context.filename}`).pathname).replace(/\/$/, '');
      const isPublicType = importKind === 'type' && layer.startsWith('lib/private/') && /^lib\/[^/]+$/.test(imported);
      const isOtherWorkflow = /^lambda\/workflows\/[^/]+$/.test(imported) && layer === 'lambda/workflows';
      if (isOtherWorkflow || !(isPublicType || [layer, ...ALLOWED_IMPORTS[layer]].some((allowed) => isWithin(imported, allowed)))) {
        context.report({ node: source, message: `${layer} must not import ${imported}. See "Import rules" in docs/architecture.md.` });
      }
    }
    return { 'ImportDeclaration, ImportExpression, TSImportType, ExportAllDeclaration, ExportNamedDeclaration': checkImport };
  },
};

function restrictPackages(files, packages) {
  return { files, rules: { 'no-restricted-imports': ['error', { patterns: packages }] } };
}

export default defineConfig(
  globalIgnores(['**/*.js', '**/*.d.ts', '**/cdk.out/', '**/*.snapshot/', '.cache/', 'assets/', 'dist*/']),
  {
    files: ['**/*.ts', '**/*.mjs'],
    languageOptions: { parser: typescript.parser },
    plugins: { '@stylistic': stylistic, '@typescript-eslint': typescript.plugin, 'import-x': importX, 'project': { rules: { layers: layersRule } } },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createTypeScriptImportResolver({ project: 'tsconfig.tools.json' })],
    },
    rules: {
      'project/layers': 'error',
      'import-x/no-duplicates': 'error',
      'import-x/no-extraneous-dependencies': 'error',
      'import-x/no-unresolved': 'error',
      'import-x/order': ['error', { groups: ['builtin', 'external'], alphabetize: { order: 'asc', caseInsensitive: true } }],
      '@typescript-eslint/member-ordering': ['error', { default: ['static-field', 'static-method', 'field', 'constructor', 'method'] }],
      '@typescript-eslint/no-require-imports': 'error',
      '@typescript-eslint/no-shadow': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'curly': ['error', 'multi-line', 'consistent'],
      'dot-notation': 'error',
      'no-bitwise': 'error',
      '@stylistic/array-bracket-newline': ['error', 'consistent'],
      '@stylistic/array-bracket-spacing': ['error', 'never'],
      '@stylistic/brace-style': ['error', '1tbs', { allowSingleLine: true }],
      '@stylistic/comma-dangle': ['error', 'always-multiline'],
      '@stylistic/comma-spacing': 'error',
      '@stylistic/indent': ['error', 2],
      '@stylistic/key-spacing': 'error',
      '@stylistic/keyword-spacing': 'error',
      '@stylistic/max-len': ['error', { code: 150, ignoreUrls: true, ignoreStrings: true, ignoreTemplateLiterals: true, ignoreRegExpLiterals: true }],
      '@stylistic/member-delimiter-style': 'error',
      '@stylistic/no-multi-spaces': 'error',
      '@stylistic/no-multiple-empty-lines': 'error',
      '@stylistic/no-trailing-spaces': 'error',
      '@stylistic/object-curly-newline': ['error', { multiline: true, consistent: true }],
      '@stylistic/object-curly-spacing': ['error', 'always'],
      '@stylistic/object-property-newline': ['error', { allowAllPropertiesOnSameLine: true }],
      '@stylistic/quote-props': ['error', 'consistent-as-needed'],
      '@stylistic/quotes': ['error', 'single', { avoidEscape: true }],
      '@stylistic/semi': ['error', 'always'],
      '@stylistic/space-before-blocks': 'error',
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['.projenrc.ts'],
    languageOptions: { parserOptions: { project: ['tsconfig.tools.json', 'test/tsconfig.json', 'integ/tsconfig.json'] } },
    rules: { '@typescript-eslint/no-floating-promises': 'error', '@typescript-eslint/return-await': 'error' },
  },
  { files: ['lib/**'], rules: { 'import-x/no-extraneous-dependencies': ['error', { devDependencies: false }] } },
  { files: ['integ/**'], rules: { 'import-x/no-extraneous-dependencies': ['error', { packageDir: ['.', 'integ'] }] } },
  // These files resolve their imports only in the project that the packaging test creates.
  { files: ['integ/consumer/**'], rules: { 'import-x/no-unresolved': 'off' } },
  restrictPackages(['lib/contract/**', 'lib/config/**'], ['aws-cdk-lib', 'constructs']),
  restrictPackages(['lambda/model/**', 'lambda/planner/**'], ['@aws-sdk/*', 'node:timers*']),
  { files: ['lambda/planner/**'], rules: { 'no-restricted-globals': ['error', 'Date', 'setTimeout', 'performance'] } },
);
